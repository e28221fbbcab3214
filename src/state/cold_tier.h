#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "state/cold_store.h"
#include "weir/detail/codec/hash.h"
#include "weir/detail/memory/pages.h"
#include "weir/time.h"

namespace weir::detail {

/// When to fetch which cold keys, in one time domain. An appointment may have been overtaken, which costs a look.
class ColdWakes {
 public:
  explicit ColdWakes(std::shared_ptr<ColdSpace> space) : space_(std::move(space)) {}

  /// `flush` must follow before the next `take`.
  void add(Time time, std::string_view key);
  void flush();

  std::optional<Time> next() const { return next_; }

  /// The keys of the first few that are at or before `limit`.
  std::vector<std::string> take(Time limit, std::size_t most);

 private:
  std::shared_ptr<ColdSpace> space_;
  std::optional<ColdStore> store_;
  Changes unwritten_;
  std::optional<Time> next_;
  std::string next_key_;
};

/// A Bloom filter of a fixed size, which spares most new keys a look into the store. Overfull, it only spares fewer.
class HashFilter {
 public:
  HashFilter(MemoryBudget& budget, std::size_t bytes);

  void add(std::uint64_t hash) { words_[word_of(hash)] |= bits_of(hash); }
  bool may_have(std::uint64_t hash) const { return (~words_[word_of(hash)] & bits_of(hash)) == 0; }

 private:
  /// A subtask's hashes share their highest bits.
  std::size_t word_of(std::uint64_t hash) const { return hash_range(hash << 16, words_.size()); }

  static std::uint64_t bits_of(std::uint64_t hash) {
    return std::uint64_t{1} << (hash & 63) | std::uint64_t{1} << (hash >> 6 & 63) |
           std::uint64_t{1} << (hash >> 12 & 63);
  }

  PageVector<std::uint64_t> words_;
  Reservation memory_;
};

/// The part of one subtask's keyed state that is on disk.
struct ColdTier {
  explicit ColdTier(StateSpace& states);

  /// Shows the next `count` entries of an endless round, or fewer where it starts over.
  void review(std::size_t count, const OnChange& use);

  ColdStore entries;
  HashFilter ever_evicted;
  std::array<ColdWakes, 2> wakes;
  std::uint64_t reviewed_to = 0;
};

}  // namespace weir::detail
