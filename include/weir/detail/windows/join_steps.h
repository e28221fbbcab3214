#pragma once

#include <utility>
#include <variant>
#include <vector>

#include "weir/detail/runtime/output_buffer.h"
#include "weir/windows.h"

/// Steps for a window of two streams' records, which hand the sides to an `Inner` step.
namespace weir::detail {

template <class Inner>
struct CoGroupStep {
  template <class First, class Second>
  static void apply(auto& function, auto& out, const auto& key, const Window& window,
                    const std::vector<std::variant<First, Second>>& records) {
    std::vector<First> firsts;
    std::vector<Second> seconds;
    for (const auto& record : records)
      record.index() == 0 ? firsts.push_back(std::get<0>(record)) : seconds.push_back(std::get<1>(record));
    Inner::apply(function, out, key, window, std::as_const(firsts), std::as_const(seconds));
  }
};

template <class Inner>
struct JoinStep {
  template <class First, class Second>
  static void apply(auto& function, auto& out, const auto&, const Window&,
                    const std::vector<std::variant<First, Second>>& records) {
    std::vector<const Second*> seconds;
    for (const auto& record : records) {
      if (const Second* second = std::get_if<1>(&record)) seconds.push_back(second);
    }
    for (const auto& record : records) {
      if (record.index() != 0) continue;
      for (const Second* second : seconds) {
        Inner::apply(function, out, std::get<0>(record), *second);
        out.check_in();
      }
    }
  }
};

}  // namespace weir::detail
