#pragma once

#include <algorithm>
#include <iterator>
#include <memory>
#include <utility>
#include <vector>

#include "weir/codec.h"

namespace weir {
namespace detail {

/// The items after a gap, last first. It is null for nearly every key.
template <class T>
struct Parked {
  Parked() = default;
  std::unique_ptr<std::vector<T>> items;
};

/// A sorted sequence that takes runs of insertions far from its end, as when one reader is well behind another. What
/// lies past such a place is parked until it is needed, instead of being moved up for each.
template <class T>
struct GapVector {
  using Place = std::vector<T>::iterator;

  std::vector<T> items{};
  Parked<T> parked{};

  /// Brings parked items back for as long as the next `is_needed`.
  std::vector<T>& reveal(auto is_needed) {
    if (!parked.items) [[likely]] {
      return items;
    }
    std::vector<T>& rest = *parked.items;
    for (; !rest.empty() && is_needed(rest.back()); rest.pop_back()) items.push_back(std::move(rest.back()));
    if (rest.empty()) parked.items.reset();
    return items;
  }

  std::vector<T>& all() {
    return reveal([](const T&) { return true; });
  }

  /// No parked item may belong before it.
  T& insert(Place place, T item) { return *items.insert(park_if_many(place), std::move(item)); }

  /// Makes it cheap to insert or erase just before `from`, and returns that place.
  Place park_if_many(Place from) {
    constexpr std::ptrdiff_t few = 64;
    if (items.end() - from <= few) return from;
    if (!parked.items) parked.items = std::make_unique<std::vector<T>>();
    std::move(items.rbegin(), std::reverse_iterator(from), std::back_inserter(*parked.items));
    return items.erase(from, items.end());
  }
};

}  // namespace detail

template <class T>
struct Codec<detail::Parked<T>> {
  static const std::vector<T>& to(const detail::Parked<T>& parked) {
    static const std::vector<T> none;
    return parked.items ? *parked.items : none;
  }

  static detail::Parked<T> from(std::vector<T> items) {
    detail::Parked<T> parked;
    if (!items.empty()) parked.items = std::make_unique<std::vector<T>>(std::move(items));
    return parked;
  }
};

}  // namespace weir
