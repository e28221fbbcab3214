#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/listing.h"

namespace weir::detail {

/// What a checkpoint keeps of an input file, to know it again.
struct InputFact {
  /// Below the source's path, so that the input may move.
  std::string name;
  std::uint64_t size = 0;
  std::int64_t modified = 0;

  /// Of all its bytes, or else of a few samples.
  std::uint64_t digest = 0;
  bool digest_is_whole = false;
};

/// Encoded, one for each file.
std::vector<std::string> gather_facts(FileSystem& files, const Listing& listing);

/// For each fact, the place of its file in the listing, if it is still there.
std::vector<std::optional<std::uint64_t>> find_files(std::span<const std::string> facts, const Listing& listing);

/// Throws if a file has changed, or if one that is `unfinished` is gone. If `forced`, a new time alone is no change.
void check_facts(FileSystem& files, std::span<const std::string> facts, std::span<const std::uint64_t> unfinished,
                 const Listing& listing, bool forced);

}  // namespace weir::detail
