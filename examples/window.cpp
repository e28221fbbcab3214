// Counts each auction's bids, and finds the highest, over ten seconds and every two.
#include <weir/weir.h>

using namespace std::chrono_literals;

namespace {

struct Bid {
  long auction;
  long bidder;
  long price;
  long ts;
};

struct Activity {
  long bids = 0;
  long highest = std::numeric_limits<long>::min();
};

}  // namespace

int main(int argc, char** argv) {
  std::string input;
  std::string output;
  const weir::Program program{
      "Writes window_end,auction,count,max price for each sliding window.",
      {weir::required_flag("--input", input, "CSV rows of auction,bidder,price,ts, out of order by under 2 s"),
       weir::required_flag("--output", output, "A new folder for the windows")}};

  return weir::main(argc, argv, program, [&](weir::Context& ctx) {
    ctx.csv_stream<Bid>(input)
        .with_event_time([](const Bid& bid) { return weir::from_millis(bid.ts); }, 2s, weir::Late::fail)
        .key_by(&Bid::auction)
        .window(weir::sliding(10s, 2s))
        .aggregate(
            Activity{},
            [](Activity all, const Bid& bid) { return Activity{all.bids + 1, std::max(all.highest, bid.price)}; },
            [](Activity a, Activity b) { return Activity{a.bids + b.bids, std::max(a.highest, b.highest)}; },
            [](long auction, weir::Window window, Activity all) {
              return std::tuple(weir::to_millis(window.end), auction, all.bids, all.highest);
            })
        .write_csv(output);
    ctx.execute("Sliding windows");
  });
}
