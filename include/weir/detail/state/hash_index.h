#pragma once

#include <cstdint>
#include <vector>

#include "weir/detail/memory/pages.h"

namespace weir::detail {

inline constexpr std::uint32_t removed_entry = UINT32_MAX;

/// The new number of each entry from 0, or `removed_entry`. It is empty if none has changed.
using Renumbering = std::vector<std::uint32_t>;

/// Maps hashes to entry numbers by linear probing, at most half full. It knows nothing of keys.
class HashIndex {
 public:
  /// The hash's low bits are kept, so the index grows without looking at a key. Entries count from 1; 0 is empty.
  struct Slot {
    std::uint32_t hash;
    std::uint32_t entry;
  };

  HashIndex() : slots_(mask_ + 1) {}

  void prefetch(std::uint32_t hash) const { __builtin_prefetch(&slots_[hash & mask_]); }

  /// The entry that most likely has this hash, or 0. It never branches, so it is cheap to ask ahead of time.
  std::uint32_t guess(std::uint32_t hash) const {
    const std::size_t displaced = slots_[hash & mask_].hash != hash;
    return slots_[(hash + displaced) & mask_].entry;
  }

  /// The first entry with this hash that `is_it` accepts, or 0.
  template <class Accept>
  std::uint32_t find(std::uint32_t hash, Accept is_it) const {
    for (std::size_t at = hash & mask_;; at = (at + 1) & mask_) {
      const Slot slot = slots_[at];
      if (slot.entry == 0 || (slot.hash == hash && is_it(slot.entry))) return slot.entry;
    }
  }

  /// Adds the next entry number.
  void add(std::uint32_t hash) {
    if (size_ > mask_ / 2) [[unlikely]] {
      grow();
    }
    place({hash, static_cast<std::uint32_t>(++size_)});
  }

  void clear();
  void renumber(const Renumbering& numbers, std::size_t left);

  std::size_t bytes() const { return slots_.size() * sizeof(Slot); }

 private:
  void place(Slot slot) {
    std::size_t at = slot.hash & mask_;
    while (slots_[at].entry != 0) at = (at + 1) & mask_;
    slots_[at] = slot;
  }
  void grow();
  PageVector<Slot> replace_slots(std::size_t capacity);

  std::size_t mask_ = 15;
  std::size_t size_ = 0;
  PageVector<Slot> slots_;
};

}  // namespace weir::detail
