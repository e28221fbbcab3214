#include "weir/detail/operators/failure_limit.h"

#include <algorithm>
#include <new>

#include "base/errors.h"
#include "weir/detail/runtime/meter.h"

namespace weir::detail {

std::string FailureLimit::excuse(Operator& owner) {
  // The first records are judged as if there had been this many, and earlier ones than the last million fade.
  constexpr double fewest = 1000;
  constexpr double most_remembered = 1e6;
  try {
    throw;
  } catch (const Cancelled&) {
    throw;
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const TransientError&) {
    if (owner.task().batch) throw;
  } catch (...) {  // NOLINT(bugprone-empty-catch): all others are the record's
  }
  if (records_ > most_remembered) failures_ *= most_remembered / std::exchange(records_, most_remembered);
  std::string message = describe(std::current_exception());
  if (++failures_ > most_ * std::max(records_, fewest)) {
    std::throw_with_nested(Error(concat(static_cast<long>(failures_), " of the last ",
                                        counted(static_cast<std::size_t>(records_), "record"),
                                        " failed, which is more than catching allows; the latest: ", message)));
  }
  if (owner.meter()) owner.meter()->failed.add(1);
  return message;
}

}  // namespace weir::detail
