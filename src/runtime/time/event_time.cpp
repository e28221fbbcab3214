#include "weir/detail/operators/event_time.h"

#include <algorithm>

#include "base/errors.h"
#include "weir/detail/runtime/meter.h"
#include "weir/detail/runtime/watermarks.h"

namespace weir::detail {
namespace {

class Assigner final : public Operator {
 public:
  Assigner(const Placement& placement, Stamper stamper, Duration max_delay, const EventTimeOptions& options)
      : Operator(placement),
        stamp_(std::move(stamper)),
        max_delay_(max_delay.count()),
        watermarks_(*this, placement.source, options),
        follows_source_(placement.source) {}

  void push(int, Batch& batch) override {
    if (batch.size() == 0) return;
    stamp_(batch, *this);
    const Time newest = newest_of(batch.times);
    watermarks_.announce(batch.size());
    upstream_idle_ = false;
    outlet().emit(batch);
    // One less, or records with the same timestamp would be late for having come in the next batch.
    watermarks_.raise(saturate(WideTime{newest} - max_delay_ - 1));
  }

  /// Its own watermarks replace those from upstream, but it has nothing to tell of a quiet input.
  void progress(Progress progress) override {
    if (follows_source_ || !progress.idle) return;
    watermarks_.publish();
    upstream_idle_ = true;
    outlet().advance({watermarks_.of(0), true});
  }

  Time tick(Time now) override { return upstream_idle_ ? latest : watermarks_.tick(now); }

  void finish() override { watermarks_.publish(); }

  /// Rows keep their numbers.
  void trace(Origin&) override {}

 private:
  Time newest_of(std::span<const Time> times) {
    const Time newest = std::ranges::max(times);
    const Time horizon = watermarks_.horizon();
    if (newest <= horizon) return newest;
    meter()->future.add(std::ranges::count_if(times, [=](Time time) { return time > horizon; }));
    return std::ranges::fold_left(times, earliest,
                                  [=](Time most, Time time) { return time > horizon ? most : std::max(most, time); });
  }

  Stamper stamp_;
  Time max_delay_;
  Watermarks watermarks_;
  bool follows_source_;
  bool upstream_idle_ = false;
};

}  // namespace

void check(const EventTimeOptions& options) {
  if (options.idle_after && *options.idle_after <= Duration(0)) fail("idle_after must be positive");
  if (options.max_ahead && *options.max_ahead < Duration(0)) fail("max_ahead cannot be negative");
  if (options.max_drift && *options.max_drift < Duration(0)) fail("max_drift cannot be negative");
}

OperatorFactory event_time_assigner(Stamper stamper, Duration max_delay, const EventTimeOptions& options) {
  if (max_delay < Duration(0)) fail("the delay of event time cannot be negative");
  check(options);
  return factory<Assigner>(std::move(stamper), max_delay, options);
}

}  // namespace weir::detail
