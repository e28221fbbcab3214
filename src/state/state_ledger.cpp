#include "weir/detail/state/keyed_state.h"

namespace weir::detail {

void StateLedger::expect(std::size_t entries, std::size_t count) {
  uses_ += count;
  if (tracking_) dirty_.resize((entries + count) / 64 + 1);
}

std::vector<std::uint32_t> StateLedger::take_dirty(SnapshotScope scope, std::size_t entries) {
  std::vector<std::uint32_t> numbers;
  if (scope == SnapshotScope::all || !tracking_) {
    for (std::uint32_t number = 0; number < entries; ++number) numbers.push_back(number);
  } else {
    for (std::size_t word = 0; word < dirty_.size(); ++word) {
      for (auto bits = dirty_[word]; bits; bits &= bits - 1) numbers.push_back(64 * word + std::countr_zero(bits));
    }
  }
  tracking_ = true;
  dirty_.assign(entries / 64 + 1, 0);
  return numbers;
}

bool StateLedger::sweep_due(std::size_t entries) const {
  return entries >= 2 * survivors_ + 1024 || uses_ >= 64 * entries + 65'536;
}

void StateLedger::swept(const Renumbering& numbers, std::size_t entries) {
  uses_ = 0;
  survivors_ = entries;
  if (!tracking_ || numbers.empty()) return;
  const StateLedger before = *this;
  dirty_.assign(entries / 64 + 1, 0);
  for (std::size_t old = 0; old < numbers.size(); ++old) {
    if (before.is_dirty(old)) mark(numbers[old]);
  }
}

}  // namespace weir::detail
