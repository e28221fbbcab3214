#include "runtime/embedded/blocking_exchange.h"

#include <algorithm>

namespace weir::detail {

bool BlockingExchange::has(int producer) {
  std::optional<StoredPartition>& sets = producers_[producer];
  if (sets && std::ranges::any_of(*sets, &BlockSet::damaged)) sets.reset();
  if (!sets && kept_) sets = kept_->find(producer);
  return sets.has_value();
}

void BlockingExchange::put(int producer, StoredPartition sets) {
  if (kept_) kept_->put(producer, sets);
  producers_[producer] = std::move(sets);
}

void BlockingExchange::seal() {
  pieces_.clear();
  for (const std::optional<StoredPartition>& sets : producers_) {
    for (const auto& set : sets.value()) {
      for (const auto& [target, records] : set->sizes()) pieces_.push_back({target, records, set.get()});
    }
  }
  std::ranges::stable_sort(pieces_, {}, &Piece::target);
}

std::span<const BlockingExchange::Piece> BlockingExchange::pieces(int begin, int end) const {
  return {std::ranges::lower_bound(pieces_, begin, {}, &Piece::target),
          std::ranges::lower_bound(pieces_, end, {}, &Piece::target)};
}

std::size_t BlockingExchange::records(int begin, int end) const {
  std::size_t total = 0;
  for (const Piece& piece : pieces(begin, end)) total += piece.records;
  return total;
}

void BlockingExchange::release() {
  pieces_ = std::vector<Piece>();
  std::ranges::fill(producers_, std::nullopt);
}

}  // namespace weir::detail
