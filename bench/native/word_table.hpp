#pragma once

#include <sys/mman.h>

#include <cstring>
#include <span>
#include <string_view>

#include "machine.hpp"

namespace bench {

inline constexpr u64 hash_multiplier = 0xbf58476d1ce4e5b9;

/// A word of up to 12 bytes, held in the entry and padded with zeros.
struct ShortWord {
  static constexpr u32 longest = 12;

  u64 hash() const { return (head ^ (head >> 29) ^ (tail * golden_ratio)) * hash_multiplier; }
  bool same_word(const ShortWord& other) const { return ((head ^ other.head) | (tail ^ other.tail)) == 0; }

  std::string_view word() const {
    const auto* bytes = reinterpret_cast<const char*>(this);
    return {bytes, strnlen(bytes, longest)};
  }

  u64 head;
  u32 tail;
  u32 count;
};

/// A word of more than 12 bytes, held elsewhere.
struct LongWord {
  LongWord(const char* start, u32 length) : text(start), digest(length), size(length) {
    for (u32 i = 0; i + 8 < size; i += 8) digest = (digest ^ (digest >> 32) ^ load_8_bytes(text + i)) * golden_ratio;
    digest = (digest ^ (digest >> 32) ^ load_8_bytes(text + size - 8)) * hash_multiplier;
  }

  u64 hash() const { return digest; }
  bool same_word(const LongWord& other) const { return digest == other.digest && word() == other.word(); }
  std::string_view word() const { return {text, size}; }

  const char* text;
  u64 digest;
  u32 size;
  u32 count = 0;
};

/// Open addressing on huge pages. A count of zero marks an empty slot.
/// Copies share their slots, which are left for the end of the process to free.
template <class Entry>
class WordTable {
 public:
  explicit WordTable(int bits) : shift_(64 - bits), mask_((u64{1} << bits) - 1) {
    slots_ = reinterpret_cast<Entry*>(map_aligned(sizeof(Entry) << bits, PROT_READ | PROT_WRITE));
    madvise(slots_, sizeof(Entry) << bits, MADV_HUGEPAGE);
  }

  std::span<Entry> slots() const { return {slots_, mask_ + 1}; }

  /// Where the search for `key` starts.
  u64 home(const Entry& key) const { return key.hash() >> shift_; }

  const Entry& at(u64 index) const { return slots_[index]; }

  /// The slot of `key`, or the empty one where it belongs.
  Entry& find(const Entry& key, u64 index) const {
    while (!slots_[index].same_word(key) && slots_[index].count != 0) index = (index + 1) & mask_;
    return slots_[index];
  }

  Entry& find(const Entry& key) const { return find(key, home(key)); }

  /// Fills an empty slot that `find` returned.
  void occupy(Entry& slot, const Entry& entry) {
    slot = entry;
    ++used_;
  }

  /// Makes room for `more` new words. This may move every entry.
  void reserve(u64 more) {
    while (used_ + more > mask_ * 5 / 8) grow();
  }

 private:
  void grow() {
    WordTable larger(64 - shift_ + 1);
    for (const Entry& entry : slots()) {
      if (entry.count != 0) larger.occupy(larger.find(entry), entry);
    }
    munmap(slots_, slots().size_bytes());
    *this = larger;
  }

  Entry* slots_;
  int shift_;
  u64 mask_;
  u64 used_ = 0;
};

}  // namespace bench
