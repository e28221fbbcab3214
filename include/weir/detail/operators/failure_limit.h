#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "weir/detail/runtime/operator.h"

namespace weir::detail {

/// The side output of the records that failed.
inline constexpr std::string_view failures_tag = "failures";

/// Watches the share of one task's records whose function throws.
class FailureLimit {
 public:
  explicit FailureLimit(double most) : most_(most) {}

  void count_record() { ++records_; }

  /// Call it in a handler. Returns the exception's message, or throws if it is no fault of the record or is one too
  /// many.
  std::string excuse(Operator& owner);

 private:
  double most_;
  double records_ = 0;
  double failures_ = 0;
};

}  // namespace weir::detail
