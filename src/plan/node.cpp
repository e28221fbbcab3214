#include "plan/node.h"

#include <vector>

namespace weir::plan {

void bury(const void* node, void (*destroy)(const void*)) noexcept {
  using Queue = std::vector<std::pair<const void*, void (*)(const void*)>>;
  thread_local Queue* waiting = nullptr;
  if (waiting) {
    waiting->emplace_back(node, destroy);
    return;
  }
  Queue queue;
  waiting = &queue;
  destroy(node);
  while (!queue.empty()) {
    const auto [next, destroy_next] = queue.back();
    queue.pop_back();
    destroy_next(next);
  }
  waiting = nullptr;
}

}  // namespace weir::plan
