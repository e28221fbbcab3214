#pragma once

#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

#include "weir/detail/codec/shape.h"

namespace weir::detail {

template <class T>
struct ItemOf {
  using type = T::value_type;
};
template <class T>
  requires requires { typename T::mapped_type; }
struct ItemOf<T> {
  using type = std::pair<typename T::key_type, typename T::mapped_type>;
};

template <class T>
struct CollectionShape {
  using Item = ItemOf<T>::type;
  using Stored = Shape<typename T::value_type>;  // a map's pair has a const key
  using Parts = TypeList<Item>;
  static constexpr bool allocates = true;

  [[gnu::cold]] static Schema schema() {
    if constexpr (requires { typename T::mapped_type; }) {
      return {.kind = Schema::Kind::map, .parts = Shape<Item>::schema().parts};
    } else {
      const auto meaning = std::same_as<Item, std::byte> ? Schema::Meaning::bytes : Schema::Meaning::plain;
      return {.kind = Schema::Kind::list, .parts = {Shape<Item>::schema()}, .meaning = meaning};
    }
  }

  static void encode(const T& items, ByteWriter& out) {
    out.write_size(items.size());
    for (const auto& item : in_order(items)) Stored::encode(item, out);
  }

  static T decode(ByteReader& in) {
    T items;
    std::size_t count = in.read_count();
    if constexpr (requires { items.reserve(count); }) items.reserve(count);
    for (; count > 0; --count) items.insert(items.end(), Shape<Item>::decode(in));
    return items;
  }

  static std::uint64_t hash(const T& items, std::uint64_t seed) {
    seed = hash_word(items.size(), seed);
    for (const auto& item : in_order(items)) seed = Stored::hash(item, seed);
    return seed;
  }

  static bool equal(const T& a, const T& b) { return a.size() == b.size() && compare(a, b) == 0; }

  static std::weak_ordering compare(const T& a, const T& b) {
    const auto& left = in_order(a);
    const auto& right = in_order(b);
    return std::lexicographical_compare_three_way(left.begin(), left.end(), right.begin(), right.end(),
                                                  [](const auto& x, const auto& y) { return Stored::compare(x, y); });
  }

  static std::size_t heap_bytes(const T& items) {
    std::size_t bytes = 0;
    if constexpr (requires { items.capacity(); }) {
      bytes = allocation(items.capacity() * sizeof(Item));
    } else {
      constexpr std::size_t links = 4 * sizeof(void*);
      bytes = items.size() * allocation(sizeof(Item) + links);
    }
    if constexpr (may_own_memory<Item>()) {
      for (const auto& item : items) bytes += Stored::heap_bytes(item);
    }
    return bytes;
  }

 private:
  /// Equal unordered containers may iterate differently, so their items are sorted first.
  static decltype(auto) in_order(const T& items) {
    if constexpr (requires { typename T::hasher; }) {
      std::vector<std::reference_wrapper<const typename T::value_type>> sorted(items.begin(), items.end());
      std::ranges::sort(sorted, [](const auto& x, const auto& y) { return Stored::compare(x, y) < 0; });
      return sorted;
    } else {
      return items;
    }
  }
};

template <class T>
struct Shape<T, Form::collection> : CollectionShape<T> {};

}  // namespace weir::detail
