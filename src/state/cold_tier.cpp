#include "state/cold_tier.h"

#include <algorithm>
#include <utility>

namespace weir::detail {
namespace {

/// Times take the place of hashes, with the sign flipped so that they keep their order.
std::uint64_t rank_of(Time time) { return static_cast<std::uint64_t>(time ^ earliest); }
Time time_of(std::uint64_t rank) { return static_cast<Time>(rank) ^ earliest; }

}  // namespace

void ColdWakes::add(Time time, std::string_view key) {
  unwritten_.add({rank_of(time), key});
  if (next_ && std::pair(*next_, std::string_view(next_key_)) <= std::pair(time, key)) return;
  next_ = time;
  next_key_ = key;
}

void ColdWakes::flush() {
  if (unwritten_.empty()) return;
  if (!store_) store_.emplace(space_);
  store_->write(unwritten_);
  unwritten_ = {};
}

std::vector<std::string> ColdWakes::take(Time limit, std::size_t most) {
  const std::size_t few = std::min<std::size_t>(most, 1024);
  std::vector<std::string> keys;
  store_->scan(rank_of(*std::exchange(next_, std::nullopt)), next_key_, [&](const Change& wake) {
    if (keys.size() == few || time_of(wake.hash) > limit) {
      next_ = time_of(wake.hash);
      next_key_ = wake.key;
      return false;
    }
    unwritten_.add({wake.hash, keys.emplace_back(wake.key), Change::Op::erase});
    return true;
  });
  if (unwritten_.bytes() >= 1 << 20) flush();
  return keys;
}

HashFilter::HashFilter(MemoryBudget& budget, std::size_t bytes)
    : words_(std::max<std::size_t>(bytes / sizeof(std::uint64_t), 1)), memory_(budget, "the filter of cold state") {
  memory_.settle(bytes);
}

ColdTier::ColdTier(StateSpace& states)
    : entries(cold_space_of(states)),
      ever_evicted(states.budget, states.filter_limit() / states.holders),
      wakes{ColdWakes(cold_space_of(states)), ColdWakes(cold_space_of(states))} {}

void ColdTier::review(std::size_t count, const OnChange& use) {
  entries.scan(std::exchange(reviewed_to, 0), "", [&](const Change& entry) {
    count == 0 ? void(reviewed_to = entry.hash) : use(entry);
    return count-- > 0;
  });
}

}  // namespace weir::detail
