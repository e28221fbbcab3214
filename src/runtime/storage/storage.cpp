#include "runtime/storage/storage.h"

#include <utility>

#include "runtime/storage/block_set.h"

namespace weir::detail {

Storage::Storage(const Options& options)
    : budget_(options.memory, [this] { reclaim(); }),
      operator_limit_(options.memory / 4 / options.threads),
      states_(budget_, options.file_system, options.temp_dir),
      files_(options.file_system, options.clock, options.temp_dir) {}

void Storage::enlist(const std::shared_ptr<BlockSet>& set, std::uint64_t& ticket) {
  const std::scoped_lock lock(mutex_);
  resident_.erase(std::exchange(ticket, ++last_ticket_));
  resident_.emplace_hint(resident_.end(), ticket, set);
}

void Storage::delist(std::uint64_t& ticket) {
  const std::scoped_lock lock(mutex_);
  resident_.erase(std::exchange(ticket, 0));
}

void Storage::reclaim() {
  while (budget_.overdrawn()) {
    std::unique_lock lock(mutex_);
    if (resident_.empty()) return;
    // It stays listed until it has spilled, so that a second thread waits for the room instead of finding none.
    const std::shared_ptr<BlockSet> victim = resident_.begin()->second.lock();
    if (!victim) resident_.erase(resident_.begin());
    lock.unlock();
    if (victim) victim->spill();
  }
}

MemoryBudget& budget_of(Storage& storage) { return storage.budget(); }
std::size_t operator_limit(Storage& storage) { return storage.operator_limit(); }
std::shared_ptr<Storage> keep_alive(Storage& storage) { return storage.shared_from_this(); }

WorkingMemory::WorkingMemory(Storage& storage, std::string_view purpose)
    : storage_(storage), reservation_(storage.budget(), purpose), limit_(storage.operator_limit()) {}

void WorkingMemory::release() {
  const bool held_any = reservation_.bytes() > 0;
  reservation_.record(0);
  if (held_any) storage_.tidy_heap();
}

bool WorkingMemory::fits(std::size_t bytes) {
  // However full the budget is, spilling in crumbs would not help.
  const bool small = bytes <= limit_ / 8;
  return bytes <= limit_ && (reservation_.settle(bytes) || small);
}

}  // namespace weir::detail
