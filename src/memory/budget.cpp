#include "weir/detail/memory/budget.h"

#include "base/errors.h"

namespace weir::detail {

bool Reservation::try_resize(std::size_t bytes) noexcept {
  if (bytes == bytes_) return true;
  std::size_t used = budget_->used();
  do {
    if (bytes > bytes_ && bytes - bytes_ > budget_->limit_ - used) return false;
  } while (!budget_->used_.compare_exchange_weak(used, used - bytes_ + bytes, std::memory_order_relaxed));
  bytes_ = bytes;
  return true;
}

void Reservation::resize(std::size_t bytes) {
  if (try_resize(bytes)) return;
  fail("the memory budget of ", spell_bytes(budget_->limit()), " has no room for ", spell_bytes(bytes), " of ",
       purpose_, "; raise it with --memory");
}

}  // namespace weir::detail
