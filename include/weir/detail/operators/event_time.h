#pragma once

#include <functional>
#include <span>

#include "weir/detail/operators/user_function.h"
#include "weir/detail/runtime/batch_of.h"
#include "weir/detail/runtime/logic.h"

namespace weir::detail {

/// Fills in the timestamps of a batch. Each task has its own copy. `caller` takes the blame if it throws.
using Stamper = std::function<void(Batch& batch, Operator& caller)>;

template <class T, class Selector>
Stamper stamper(Selector selector) {
  constexpr bool fits = requires(const T& record) {
    { std::chrono::floor<Duration>(std::invoke(selector, record)) } -> std::same_as<Timestamp>;
  };
  static_assert(fits,
                "with_event_time needs a member pointer or a function that gives a std::chrono::sys_time; for a number "
                "of milliseconds, call weir::from_millis");
  if constexpr (fits) {
    return [selector = std::move(selector)](Batch& batch, Operator& caller) mutable {
      const std::span<const T> records = BatchOf<T>::from(batch).records();
      batch.times.resize(records.size());
      caller.for_each_row(records.size(), [&, times = batch.times.data()](std::size_t row) {
        times[row] = to_millis(std::chrono::floor<Duration>(std::invoke(selector, records[row])));
      });
    };
  } else {
    return {};
  }
}

/// Stamps records, and keeps the watermark of each split just over `max_delay` behind its latest timestamp.
OperatorFactory event_time_assigner(Stamper stamper, Duration max_delay, const EventTimeOptions& options);

void check(const EventTimeOptions& options);

}  // namespace weir::detail
