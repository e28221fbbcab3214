#pragma once

#include <memory>
#include <string>

namespace weir::detail {
class Router;
}

namespace weir::plan {

/// How records travel along an edge. These are Flink's partitioners; a `Dataset`'s shuffle by key is `hash`.
enum class Partitioning { forward, rebalance, rescale, shuffle, broadcast, global, hash };

enum class Chaining { allowed, starts_chain, never };

/// Which partition of a `Dataset` holds each key.
struct Partitioner {
  enum class Kind { hash, range, custom };

  int partitions;
  Kind kind = Kind::hash;

  /// Of a range partitioner: its direction and bounds, encoded.
  std::shared_ptr<const std::string> bounds{};

  /// Null for `hash`.
  std::shared_ptr<const detail::Router> router{};

  /// Whether they are known to place every key alike. A custom one equals only its own copies.
  bool operator==(const Partitioner& other) const {
    if (kind != other.kind || partitions != other.partitions) return false;
    return router == other.router || (kind == Kind::range && *bounds == *other.bounds);
  }
};

}  // namespace weir::plan
