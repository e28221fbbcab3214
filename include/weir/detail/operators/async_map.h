#pragma once

#include <chrono>
#include <list>
#include <memory>

#include "weir/async.h"
#include "weir/detail/operators/user_function.h"
#include "weir/detail/runtime/output_buffer.h"

namespace weir::detail {

/// The untyped half of `AsyncMap`: keeps look-ups and watermarks in order, and bounds and times the look-ups.
class AsyncOperator : public Operator {
 public:
  AsyncOperator(const Placement& placement, AsyncOptions options) : Operator(placement), options_(options) {}

  void progress(Progress progress) final;
  Time tick(Time now) final;
  void finish() override;
  void snapshot(const Barrier& barrier) final;

 protected:
  /// Waits until there is room for it.
  void begin(std::shared_ptr<Lookup> lookup, Time time);

  /// Emits all that may go.
  void collect();

  /// For one that has had no answer in time, and will take none.
  virtual void time_out(Lookup& lookup, Time time) = 0;
  virtual void emit(Lookup& lookup, Time time) = 0;
  virtual void drain() = 0;
  virtual std::string encode_record(const Lookup& lookup) const = 0;

  [[noreturn]] void refuse_timeout() const;

 private:
  /// A look-up, or else a watermark.
  struct Pending {
    std::shared_ptr<Lookup> lookup{};
    Time time = earliest;
    std::chrono::steady_clock::time_point started{};
    Progress progress{};
  };

  Duration time_left(const Pending& pending) const;
  void wait_until_below(int count);

  AsyncOptions options_;
  std::list<Pending> pending_;
  int lookups_ = 0;
};

void check(const AsyncOptions& options);

/// Stands for an `on_timeout` function that was not given.
struct FailOnTimeout {};

template <class In, class Out, class Given, class OnTimeout>
class AsyncMap final : public AsyncOperator {
 public:
  AsyncMap(const Placement& placement, const Given& given, AsyncOptions options, const OnTimeout& on_timeout)
      : AsyncOperator(placement, options),
        function_(given, placement.info),
        on_timeout_(on_timeout, placement.info),
        out_(*this) {}

  void push(int, Batch& batch) override {
    const std::span<In> records = BatchOf<In>::from(batch).records();
    for (std::size_t row = 0; row < records.size(); ++row)
      ask(std::move(records[row]), batch.times.empty() ? earliest : batch.times[row]);
    collect();
  }

  void restore() override {
    for (const StatePiece& piece : journal()->share(StateKind::lookups)) ask(decode<In>(piece.bytes), piece.time);
  }

  void finish() override {
    AsyncOperator::finish();
    function_.close();
    on_timeout_.close();
  }

 private:
  /// The record lives as long as any copy of its reply.
  struct Asked : LookupOf<Out> {
    Asked(std::shared_ptr<Doorbell> bell, In&& record) : LookupOf<Out>(std::move(bell)), record(std::move(record)) {}
    In record;
  };

  static_assert(refuse_own_state<Given>());

  void ask(In&& record, Time time) {
    const auto lookup = std::make_shared<Asked>(task().bell, std::move(record));
    begin(lookup, time);
    std::invoke(*function_, std::as_const(lookup->record), Reply<Out>(lookup));
    out_.check_in();
  }

  std::string encode_record(const Lookup& lookup) const override {
    return encode(static_cast<const Asked&>(lookup).record);
  }

  void time_out([[maybe_unused]] Lookup& lookup, Time time) override {
    if constexpr (std::same_as<OnTimeout, FailOnTimeout>) {
      refuse_timeout();
    } else {
      std::optional<Out> value = std::invoke(*on_timeout_, std::as_const(static_cast<Asked&>(lookup).record));
      add(value, time);
    }
  }

  void emit(Lookup& lookup, Time time) override { add(static_cast<Asked&>(lookup).value, time); }
  void drain() override { out_.drain(); }

  void add(std::optional<Out>& value, Time time) {
    out_.set_time(time);
    if (value) out_.add(*std::move(value));
  }

  UserFunction<Given> function_;
  UserFunction<OnTimeout> on_timeout_;
  OutputBuffer<Out> out_;
};

}  // namespace weir::detail
