#include "weir/detail/state/hash_index.h"

#include <algorithm>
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
  const PageVector<Slot> old = std::exchange(slots_, PageVector<Slot>(capacity));
  mask_ = capacity - 1;
  for (const Slot slot : old) {
    if (slot.entry != 0) place(slot);
  }
}

}  // namespace weir::detail
