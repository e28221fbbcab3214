#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>

#include "state/changes.h"
#include "state/state_space.h"

namespace rocksdb {
class DB;
}

namespace weir::detail {

/// What the cold stores of a context share, while there are any: temporary files, and one cache.
std::shared_ptr<ColdSpace> cold_space_of(StateSpace& states);

/// A map on disk, in the order of `Change::place`, that lasts as long as this object. It is a RocksDB database.
class ColdStore {
 public:
  explicit ColdStore(std::shared_ptr<ColdSpace> space);
  ~ColdStore();

  /// Takes puts and erasures.
  void write(Changes& changes);

  /// Calls `found(index, value)` for those of the `wanted` keys that it has.
  void find(std::span<const Change> wanted, const std::function<void(std::size_t, std::string_view)>& found);

  /// Goes through the entries from a place on, for as long as `use` returns true.
  void scan(std::uint64_t hash, std::string_view key, const std::function<bool(const Change&)>& use);

 private:
  void await_compaction();

  std::shared_ptr<ColdSpace> space_;
  std::string folder_;
  std::unique_ptr<rocksdb::DB> db_;
};

}  // namespace weir::detail
