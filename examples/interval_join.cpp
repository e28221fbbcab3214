// Finds the bids that meet an auction's reserve within ten seconds of its opening.
#include <weir/weir.h>

using namespace std::chrono_literals;

namespace {

struct Bid {
  long auction;
  long bidder;
  long price;
  long ts;
};

struct Auction {
  long auction;
  long seller;
  long category;
  long reserve;
  long opened;
};

using Row = std::array<long, 5>;

}  // namespace

int main(int argc, char** argv) {
  std::string bids_path;
  std::string auctions_path;
  std::string output;
  const weir::Program program{
      "Writes auction,category,bidder,price,ts for each such bid. Inputs may be out of order by under 2 s.",
      {weir::required_flag("--input", bids_path, "CSV rows of auction,bidder,price,ts"),
       weir::required_flag("--input2", auctions_path, "CSV rows of auction,seller,category,reserve,opened"),
       weir::required_flag("--output", output, "A new folder for the bids")}};

  return weir::main(argc, argv, program, [&](weir::Context& ctx) {
    auto bids = ctx.csv_stream<Bid>(bids_path).with_event_time([](const Bid& bid) { return weir::from_millis(bid.ts); },
                                                               2s, weir::Late::fail);
    ctx.csv_stream<Auction>(auctions_path)
        .with_event_time([](const Auction& auction) { return weir::from_millis(auction.opened); }, 2s, weir::Late::fail)
        .key_by(&Auction::auction)
        .interval_join(bids.key_by(&Bid::auction), 0s, 10s)
        .process([](const Auction& auction, const Bid& bid, weir::Emitter<Row>& out) {
          if (bid.price >= auction.reserve) out({bid.auction, auction.category, bid.bidder, bid.price, bid.ts});
        })
        .write_csv(output);
    ctx.execute("Interval join");
  });
}
