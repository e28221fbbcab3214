#include "runtime/metrics.h"

#include <algorithm>

#include "base/errors.h"

namespace weir {

const OperatorMetrics& JobMetrics::operator[](std::string_view name) const {
  for (const OperatorMetrics& each : operators) {
    if (each.name == name || each.name == detail::concat("Source: ", name) ||
        each.name == detail::concat("Sink: ", name))
      return each;
  }
  detail::fail("the job has no operator named ", name, ", only ",
               detail::join(operators, ", ", [](const auto& each) { return each.name; }));
}

namespace detail {

OperatorMetrics read_meters(std::span<const Meter> subtasks) {
  OperatorMetrics sum;
  for (const Meter& meter : subtasks) {
    sum.records_in += meter.records_in.value();
    sum.records_out += meter.records_out.value();
    sum.late_records += meter.late.value();
    sum.failed_records += meter.failed.value();
    sum.future_records += meter.future.value();
    sum.largest_jump = std::max(sum.largest_jump, Duration(meter.largest_jump));
  }
  const Meter& slowest = *std::ranges::min_element(subtasks, {}, [](const Meter& meter) {
    const Time watermark = meter.watermark;
    return std::pair(watermark == latest ? 2 : int{meter.idle}, watermark);
  });
  if (const Time watermark = slowest.watermark; watermark != earliest) sum.watermark = from_millis(watermark);
  sum.idle = slowest.idle;
  const std::scoped_lock lock(slowest.mutex);
  if (sum.watermark != Timestamp::max()) sum.held_back_by = slowest.slowest_split;
  return sum;
}

}  // namespace detail
}  // namespace weir
