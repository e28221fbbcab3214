#include "memory/radix_sort.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <vector>
#include "weir/detail/memory/pages.h"

namespace weir::detail {
namespace {

constexpr std::size_t small = 24;

/// Next to free for items that are nearly in order.
void insertion_sort(std::span<SortItem> items) {
  for (std::size_t next = 1; next < items.size(); ++next) {
    if (items[next - 1].rank <= items[next].rank) continue;
    const SortItem item = items[next];
    std::size_t at = next;
    for (; at > 0 && items[at - 1].rank > item.rank; --at) items[at] = items[at - 1];
    items[at] = item;
  }
}

/// Deals the items into buckets that cut the range of their ranks evenly, so that bits which all share cost nothing.
/// With about a bucket per item, hashes are all but sorted in one pass. Leaves small buckets for `insertion_sort`.
/// Each level takes at least five bits of the ranks, which bounds the recursion.
void deal(std::span<SortItem> items, SortItem* scratch) {
  // The counts of a larger pass, and the places that it writes to, would not stay in the cache.
  constexpr std::size_t most_for_one_pass = 1 << 18;
  const auto [least, most] = std::ranges::minmax(items, {}, &SortItem::rank);
  if (least.rank == most.rank) return;
  const int bits = items.size() > most_for_one_pass ? 8 : std::min(std::bit_width(items.size()), 16);
  const int shift = std::max(std::bit_width(most.rank - least.rank) - bits, 0);
  const auto bucket_of = [shift, base = least.rank](const SortItem& item) { return (item.rank - base) >> shift; };

  std::vector<std::uint32_t> ends(bucket_of(most) + 1);
  for (const SortItem& item : items) ++ends[bucket_of(item)];
  const bool any_large = std::ranges::max(ends) > small;
  std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), 0U);
  for (const SortItem& item : items) scratch[ends[bucket_of(item)]++] = item;
  std::copy_n(scratch, items.size(), items.begin());
  if (!any_large) return;
  for (std::size_t begin = 0; const std::size_t end : ends) {
    if (end - begin > small) deal(items.subspan(begin, end - begin), scratch);
    begin = end;
  }
}

}  // namespace

void radix_sort(std::span<SortItem> items) {
  if (std::ranges::is_sorted(items, {}, &SortItem::rank)) return;
  if (items.size() > small) {
    PageVector<SortItem> scratch(items.size());
    deal(items, scratch.data());
  }
  insertion_sort(items);
}

}  // namespace weir::detail
