#include <algorithm>
#include <cstdint>

#include "datasets.hpp"
#include "random.hpp"

namespace bench {
namespace {

constexpr std::uint64_t start_ms = 1'700'000'000'000;
constexpr std::uint64_t disorder_ms = 2000;
constexpr std::uint64_t bids_per_ms = 10;
constexpr std::uint64_t bids_per_auction = 100;
constexpr std::uint64_t bids_per_bidder = 50;
constexpr std::uint64_t active_auctions = 3000;
constexpr std::uint64_t active_bidders = 50'000;
constexpr std::uint64_t first_id = 1000;

std::uint64_t bid_count(const Settings& settings) { return settings.scaled(20e6); }

/// The time of an event that happens along with the bid of this index.
std::uint64_t draw_time(std::uint64_t bid, Random& random) {
  return start_ms + bid / bids_per_ms - random.below(disorder_ms);
}

}  // namespace

void write_bids(const Settings& settings, LineWriter& out) {
  Random random(settings.seed, Sequence::bids);
  const std::uint64_t bids = bid_count(settings);
  for (std::uint64_t bid = 0; bid < bids; ++bid) {
    // The newest auctions and bidders are the busiest.
    const std::uint64_t newest_auction = bid / bids_per_auction;
    const std::uint64_t newest_bidder = active_bidders + bid / bids_per_bidder;
    const std::uint64_t auction = newest_auction - random.skewed(std::min(active_auctions, newest_auction + 1), 2);
    const std::uint64_t bidder = newest_bidder - random.skewed(active_bidders, 2);
    const std::uint64_t price = 1 + random.below(1'000'000);
    const std::uint64_t time = draw_time(bid, random);
    out.number(first_id + auction).put(',').number(first_id + bidder).put(',');
    out.number(price).put(',').number(time).end_line();
  }
}

void write_auctions(const Settings& settings, LineWriter& out) {
  Random random(settings.seed, Sequence::auctions);
  const std::uint64_t auctions = (bid_count(settings) + bids_per_auction - 1) / bids_per_auction;
  for (std::uint64_t auction = 0; auction < auctions; ++auction) {
    const std::uint64_t seller = first_id + random.below(100'000);
    const std::uint64_t category = random.below(20);
    const std::uint64_t reserve = 960'001 + random.below(40'000);
    const std::uint64_t opened = draw_time(auction * bids_per_auction, random);
    out.number(first_id + auction).put(',').number(seller).put(',').number(category).put(',');
    out.number(reserve).put(',').number(opened).end_line();
  }
}

}  // namespace bench
