#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "state/changes.h"
#include "weir/error.h"
#include "weir/file_system.h"
#include "weir/schema.h"

/// Immutable files of changes in order. docs/checkpoint-format.md has their layout.
namespace weir::detail {

/// Stored bytes are missing, or are not those that were written.
class Damaged : public Error {
 public:
  using Error::Error;
};

/// A manifest's reference to a segment in its folder.
struct Segment {
  std::string name;
  std::uint64_t bytes = 0;
  std::uint64_t changes = 0;
  std::uint64_t index_offset = 0;
  std::uint64_t index_checksum = 0;
};

struct Folder {
  FileSystem* files;
  std::string path;

  std::string operator/(std::string_view name) const { return path + '/' + std::string(name); }
};

/// Both ends included.
struct HashRange {
  std::uint64_t first = 0;
  std::uint64_t last = UINT64_MAX;
};

/// `fill` gives the changes, in order, to the function that it gets. The file is closed, but not synced.
Segment write_segment(const Folder& folder, std::string name, const std::function<void(const OnChange&)>& fill);

/// Reads all of it, and throws `Damaged` unless it is whole.
void verify(const Folder& folder, const Segment& segment);

/// Gives what the segments, oldest first, together say of each key in the range. If they are a `whole` table, that is
/// always a value. Patches are for values of `schema`.
void merge(const Folder& folder, std::span<const Segment> segments, const Schema& schema, bool whole, HashRange range,
           const OnChange& use);

}  // namespace weir::detail
