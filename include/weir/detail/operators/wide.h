#pragma once

#include <concepts>
#include <type_traits>

#include "weir/detail/codec/shape.h"

namespace weir::detail {

/// Whether a function of a `T` is likely to do arithmetic that wider vectors speed up.
template <class T>
consteval bool is_numeric() {
  if constexpr (!is_encodable<T> || !std::is_trivially_destructible_v<T> || std::floating_point<T>) {
    return std::floating_point<T>;
  } else {
    return []<class... Parts>(TypeList<Parts...>) { return (is_numeric<Parts>() || ...); }(typename Shape<T>::Parts{});
  }
}

#if defined(__x86_64__) && defined(__OPTIMIZE__) && !defined(__clang__)

/// Without FMA, which would round differently from one machine to the next.
[[gnu::target("avx2"), gnu::optimize("O3"), gnu::flatten]] void run_with_avx2(auto& loop) { loop(); }

/// Runs a loop around a user's function of a `T`. If that is numeric, both are compiled again for wider vectors.
template <class T>
void run_wide_for(auto loop) {
  if constexpr (is_numeric<T>()) {
    if (__builtin_cpu_supports("avx2")) return run_with_avx2(loop);
  }
  loop();
}

#else

template <class>
void run_wide_for(auto loop) {
  loop();
}

#endif

}  // namespace weir::detail
