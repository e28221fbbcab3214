#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <memory_resource>
#include <string_view>

#include "weir/detail/codec/bytes.h"
#include "weir/detail/memory/pages.h"
#include "weir/detail/memory/sort_item.h"

namespace weir::detail {

/// What became of one key. Changes are ordered by hash, and then by the key's bytes.
struct Change {
  enum class Op : std::uint8_t { put, erase, patch };

  std::uint64_t hash;
  std::string_view key;
  Op op = Op::put;
  std::string_view value{};

  std::pair<std::uint64_t, std::string_view> place() const { return {hash, key}; }
};

using OnChange = std::function<void(const Change&)>;

/// Changes on their way to disk. Of two for one key, the later stands, and it must not be a patch.
class Changes {
 public:
  /// One that is `in_checkpoint` already is only for the cold store.
  void add(const Change& change, bool in_checkpoint = false);

  bool empty() const { return items_.empty(); }
  bool has_news() const { return has_news_; }
  std::size_t bytes() const { return bytes_; }

  void for_each(const OnChange& use) { visit(use, true); }
  void for_each_new(const OnChange& use) { visit(use, false); }

 private:
  void sort();
  void visit(const OnChange& use, bool all);

  std::unique_ptr<std::pmr::monotonic_buffer_resource> memory_;
  PageVector<SortItem> items_;
  std::size_t bytes_ = 0;
  bool has_news_ = false;
  bool sorted_ = true;
};

}  // namespace weir::detail
