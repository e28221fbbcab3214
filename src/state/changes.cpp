#include "state/changes.h"

#include <algorithm>

#include "base/errors.h"
#include "memory/radix_sort.h"

namespace weir::detail {
namespace {

/// The key and the value follow it.
struct Head {
  std::uint32_t key_size;
  std::uint32_t value_size;
  Change::Op op;
  bool in_checkpoint;
};

/// Large buffers would leave holes in the heap.
class Pages final : public std::pmr::memory_resource {
  void* do_allocate(std::size_t bytes, std::size_t) override { return allocate_pages(bytes); }
  void do_deallocate(void* block, std::size_t bytes, std::size_t) override { free_pages(block, bytes); }
  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }
};

constinit Pages pages;

const Head& head_of(const SortItem& item) { return *static_cast<const Head*>(item.record); }

std::string_view key_of(const SortItem& item) {
  return {static_cast<const char*>(item.record) + sizeof(Head), head_of(item).key_size};
}

}  // namespace

void Changes::add(const Change& change, bool in_checkpoint) {
  constexpr std::size_t largest = 2UZ << 30;
  const std::size_t size = sizeof(Head) + change.key.size() + change.value.size();
  if (size > largest) fail("one key has ", spell_bytes(size), " of state, and the limit is ", spell_bytes(largest));
  if (!memory_) memory_ = std::make_unique<std::pmr::monotonic_buffer_resource>(&pages);
  char* record = static_cast<char*>(memory_->allocate(size, alignof(Head)));
  new (record) Head{static_cast<std::uint32_t>(change.key.size()), static_cast<std::uint32_t>(change.value.size()),
                    change.op, in_checkpoint};
  std::ranges::copy(change.value, std::ranges::copy(change.key, record + sizeof(Head)).out);
  items_.push_back({change.hash, record});
  bytes_ += size + sizeof(SortItem);
  has_news_ |= !in_checkpoint;
  sorted_ = false;
}

void Changes::sort() {
  radix_sort(items_);
  auto kept = items_.begin();
  for (auto first = items_.begin(); first != items_.end();) {
    const auto end =
        std::find_if(first + 1, items_.end(), [&](const SortItem& item) { return item.rank != first->rank; });
    if (end - first > 1) std::ranges::stable_sort(first, end, {}, key_of);
    for (; first != end; ++first) {
      if (first + 1 == end || key_of(first[0]) != key_of(first[1])) *kept++ = *first;
    }
  }
  items_.erase(kept, items_.end());
  sorted_ = true;
}

void Changes::visit(const OnChange& use, bool all) {
  constexpr std::size_t lead = 12;
  if (!sorted_) sort();
  for (std::size_t at = 0; at < items_.size(); ++at) {
    const auto* ahead = static_cast<const char*>(items_[std::min(at + lead, items_.size() - 1)].record);
    __builtin_prefetch(ahead);
    __builtin_prefetch(ahead + 63);
    const Head& head = head_of(items_[at]);
    const std::string_view key = key_of(items_[at]);
    if (all || !head.in_checkpoint) use({items_[at].rank, key, head.op, {key.data() + key.size(), head.value_size}});
  }
}

}  // namespace weir::detail
