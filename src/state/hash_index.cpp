#include "weir/detail/state/hash_index.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "base/errors.h"

namespace weir::detail {

void HashIndex::clear() {
  std::ranges::fill(slots_, Slot{});
  size_ = 0;
}

void HashIndex::grow() {
  if (mask_ == UINT32_MAX) fail("one task holds over ", size_ - 1, " keys; raise the parallelism");
  // Small tables grow faster, since all that they save is the rehashing.
  const std::size_t capacity = slots_.size() * (slots_.size() < 16'384 ? 4 : 2);
  for (const Slot slot : replace_slots(capacity)) {
    if (slot.entry != 0) place(slot);
  }
}

void HashIndex::renumber(const Renumbering& numbers, std::size_t left) {
  const std::size_t expected = std::min(2 * left, std::exchange(size_, left));
  // With room to grow until the next sweep, which comes sooner if it took few.
  for (const Slot slot : replace_slots(std::min(slots_.size(), std::bit_ceil(2 * expected + 4096)))) {
    if (slot.entry != 0 && numbers[slot.entry - 1] != removed_entry) place({slot.hash, numbers[slot.entry - 1] + 1});
  }
}

PageVector<HashIndex::Slot> HashIndex::replace_slots(std::size_t capacity) {
  mask_ = capacity - 1;
  return std::exchange(slots_, PageVector<Slot>(capacity));
}

}  // namespace weir::detail
