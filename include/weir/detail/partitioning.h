#pragma once

namespace weir::plan {

/// How records travel along an edge. These are Flink's partitioners; a `Dataset`'s shuffle is `hash`.
enum class Partitioning { forward, rebalance, rescale, shuffle, broadcast, global, hash };

enum class Chaining { allowed, starts_chain, never };

}  // namespace weir::plan
