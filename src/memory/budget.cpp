#include "weir/detail/memory/budget.h"

#include "base/errors.h"

namespace weir::detail {

void Reservation::record(std::size_t bytes) noexcept {
  if (bytes != bytes_) budget_->used_.fetch_add(bytes - bytes_, std::memory_order_relaxed);
  bytes_ = bytes;
}

bool Reservation::settle(std::size_t bytes) {
  const bool grows = bytes > bytes_;
  record(bytes);
  if (!grows || !budget_->overdrawn()) return true;
  budget_->reclaim_();
  return !budget_->overdrawn();
}

void Reservation::require(std::size_t bytes) {
  // Others overdraw for a moment before they spill, so only a holder that is large itself is to blame.
  if (settle(bytes) || (bytes < budget_->limit() / 2 && budget_->used() < budget_->limit() / 4 * 5)) return;
  fail("the memory budget of ", spell_bytes(budget_->limit()), " has no room for ", spell_bytes(bytes), " of ",
       purpose_, "; raise it with --memory");
}

}  // namespace weir::detail
