#pragma once

#include <cmath>
#include <cstdint>
#include <utility>

#include "weir/detail/operators/steps.h"

/// Steps that put keys on records, take them off, or change the values beside them. They pass text on in place, where a
/// `map` would build a pair, and so copy it.
namespace weir::detail {

struct KeyByStep {
  static constexpr bool one_to_one = true;

  template <class Function, class In>
  static consteval auto result() {
    static_assert(Accepts<Function, const In>,
                  "key_by and sort_by need a member pointer, or a function of a const element");
    if constexpr (Accepts<Function, const In>)
      return std::type_identity<std::pair<Owned<ResultOf<Function, const In>>, In>>{};
  }

  template <class Out, class In>
  static void apply(auto& function, OutputBuffer<Out>& out, In& record) {
    using Key = Out::first_type;
    // The key is made first, since it may look into the record that is about to move.
    call_then(
        function,
        [&]<class Made>(Made&& made) {
          out.add(std::pair<Key, In&&>(Key(std::forward<Made>(made)), std::move(record)));
        },
        std::as_const(record));
  }
};

struct MapValuesStep {
  static constexpr bool one_to_one = true;

  template <class Function, class In>
  static consteval auto result() {
    using Inner = decltype(MapStep::result<Function, typename In::second_type>());
    if constexpr (!std::is_void_v<Inner>)
      return std::type_identity<std::pair<typename In::first_type, typename Inner::type>>{};
  }

  template <class Out, class In>
  static void apply(auto& function, OutputBuffer<Out>& out, In& record) {
    using Key = In::first_type;
    call_then(
        function,
        [&]<class Made>(Made&& made) {
          out.add(std::pair<Key&&, Made&&>(std::move(record.first), std::forward<Made>(made)));
        },
        record.second);
  }
};

struct FlatMapValuesStep {
  static constexpr bool one_to_one = false;

  template <class Function, class In, class Value = In::second_type>
  static consteval auto result() {
    constexpr bool fits = requires { requires std::ranges::input_range<ResultOf<Function, Value>>; };
    static_assert(fits, "flat_map_values needs a function that takes one value and returns a range");
    if constexpr (fits) {
      return std::type_identity<
          std::pair<typename In::first_type, Owned<std::ranges::range_value_t<ResultOf<Function, Value>>>>>{};
    }
  }

  template <class Out, class In>
  static void apply(auto& function, OutputBuffer<Out>& out, In& record) {
    const auto add_all = [&](auto&& range) {
      for (auto&& value : range) {
        out.add(std::pair<const typename In::first_type&, decltype(value)>(record.first,
                                                                           std::forward<decltype(value)>(value)));
        out.check_in();
      }
    };
    call_then(function, add_all, record.second);
  }
};

/// Takes one half of a pair.
template <std::size_t half>
struct Take {
  template <class Pair>
  auto&& operator()(Pair&& pair) const {
    return std::get<half>(std::forward<Pair>(pair));
  }
};

/// Makes a record a key with no value.
struct AsKey {
  template <class T>
  std::pair<T&&, Nothing> operator()(T&& record) const {
    return {std::forward<T>(record), {}};
  }
};

/// Uniform numbers from 0 up to 1 that depend only on a seed, a partition and how many came before.
class Dice {
 public:
  Dice(std::uint64_t seed, int partition) : seed_(hash_word(partition, hash_word(seed, 0))) {}

  double roll() { return static_cast<double>(hash_word(rolls_++, seed_) >> 11) * 0x1p-53; }

  /// How many events of a Poisson process fall within `mean`.
  int poisson(double mean) {
    int events = 0;
    for (; (mean += std::log1p(-roll())) > 0; ++events) continue;
    return events;
  }

 private:
  std::uint64_t seed_;
  std::uint64_t rolls_ = 0;
};

}  // namespace weir::detail
