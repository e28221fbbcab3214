#pragma once

#include <memory>
#include <source_location>
#include <string>
#include <utility>

namespace weir::detail {
struct Logic;
}

namespace weir::plan {

/// What an RDD and a transformation have in common.
struct Node {
  int id = 0;
  std::string name{};
  std::source_location site{};

  /// What the node does, which is none of the planner's business.
  std::shared_ptr<const detail::Logic> logic{};
};

/// Deletes a node. One that dies while another is being deleted waits its turn, so no stack grows with the graph.
void bury(const void* node, void (*destroy)(const void*)) noexcept;

/// The only way to share a node.
template <class Kind>
std::shared_ptr<Kind> share(Kind node) {
  return {new Kind(std::move(node)),
          [](const Kind* dead) { bury(dead, [](const void* untyped) { delete static_cast<const Kind*>(untyped); }); }};
}

}  // namespace weir::plan
