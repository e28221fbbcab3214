// Finds each bidder's sessions: runs of bids with no gap over ten seconds.
#include <weir/weir.h>

using namespace std::chrono_literals;

namespace {

struct Bid {
  long auction;
  long bidder;
  long price;
  long ts;
};

}  // namespace

int main(int argc, char** argv) {
  std::string input;
  std::string output;
  const weir::Program program{
      "Writes bidder,start,end,count for each session.",
      {weir::required_flag("--input", input, "CSV rows of auction,bidder,price,ts, out of order by under 2 s"),
       weir::required_flag("--output", output, "A new folder for the sessions")}};

  return weir::main(argc, argv, program, [&](weir::Context& ctx) {
    ctx.csv_stream<Bid>(input)
        .with_event_time([](const Bid& bid) { return weir::from_millis(bid.ts); }, 2s, weir::Late::fail)
        .key_by(&Bid::bidder)
        .window(weir::sessions(10s))
        .aggregate(
            0L, [](long bids, const Bid&) { return bids + 1; }, std::plus{},
            [](long bidder, weir::Window window, long bids) {
              return std::tuple(bidder, weir::to_millis(window.start), weir::to_millis(window.end), bids);
            })
        .write_csv(output);
    ctx.execute("Sessions");
  });
}
