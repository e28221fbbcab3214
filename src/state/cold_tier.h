#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "state/cold_store.h"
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
  std::vector<std::string> take(Time limit);

 private:
  std::shared_ptr<ColdSpace> space_;
  std::optional<ColdStore> store_;
  Changes unwritten_;
  std::optional<Time> next_;
  std::string next_key_;
};

/// The part of one subtask's keyed state that is on disk.
struct ColdTier {
  explicit ColdTier(const std::shared_ptr<ColdSpace>& space)
      : entries(space), wakes{ColdWakes(space), ColdWakes(space)} {}

  /// Shows the next `count` entries of an endless round, or fewer where it starts over.
  void review(std::size_t count, const OnChange& use);

  ColdStore entries;
  std::array<ColdWakes, 2> wakes;
  std::uint64_t reviewed_to = 0;
};

}  // namespace weir::detail
