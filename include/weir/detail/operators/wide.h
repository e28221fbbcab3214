#pragma once

namespace weir::detail {

#ifdef __x86_64__

/// Without FMA, which would round differently from one machine to the next.
[[gnu::target("avx2"), gnu::flatten]] void run_with_avx2(auto& loop) { loop(); }

/// Runs a loop around a user's function. If `numeric`, both are compiled a second time for wider vectors.
template <bool numeric>
void run_wide_if(auto loop) {
  if constexpr (numeric) {
    if (__builtin_cpu_supports("avx2")) return run_with_avx2(loop);
  }
  loop();
}

#else

template <bool>
void run_wide_if(auto loop) {
  loop();
}

#endif

}  // namespace weir::detail
