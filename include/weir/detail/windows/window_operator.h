#pragma once

#include <memory>
#include <optional>
#include <string>

#include "weir/detail/operators/keyed_operator.h"
#include "weir/detail/windows/panes.h"
#include "weir/detail/windows/slices.h"

namespace weir::detail {

/// The one key of a stream that is windowed whole.
struct NoKey {};

template <class Kind, class Trigger>
struct WindowSettings {
  Kind kind;
  Trigger trigger{};
  Time lateness = 0;
  std::optional<std::string> late_tag{};
};

template <class Windows>
struct Numbered {
  Windows windows{};

  /// How many records the key has had.
  std::uint64_t records = 0;
};

template <class In, class Contents, class Kind, class Trigger>
using StoreFor = std::conditional_t<Contents::mergeable && std::same_as<Kind, Grid> && std::same_as<Trigger, Absent>,
                                    Slices<In, Contents>, Panes<In, Contents, Kind, Trigger>>;

/// Gives each record to a store of its key's windows, and the windows that fire to the user's function.
template <class Step, class Key, class In, class Out, class Contents, class Kind, class Trigger, class Given,
          class Store = StoreFor<In, Contents, Kind, Trigger>>
class WindowOperator final : public KeyedOperator<WindowOperator<Step, Key, In, Out, Contents, Kind, Trigger, Given>,
                                                  Key, Numbered<typename Store::State>, Out> {
 public:
  using Entry = WindowOperator::KeyedOperator::Entry;

  WindowOperator(const Placement& placement, const KeyFinderFactory<Key, In>& make_finder,
                 const WindowSettings<Kind, Trigger>& settings, const Contents::Recipe& recipe, const Given& given)
      : WindowOperator::KeyedOperator(
            placement, settings.kind.measure == Measure::processing_time ? Drive::clock : Drive::watermarks),
        settings_(settings),
        finder_(make_finder()),
        contents_(recipe, placement.info),
        store_(contents_, settings.kind, settings.lateness, settings.trigger),
        function_(given, placement.info) {}

  void push(int, Batch& batch) override {
    this->catch_up();
    this->for_each_record(batch, *finder_, [this](Entry& entry, In& record, Time stamp) {
      auto& [windows, records] = entry.second.state;
      const std::uint64_t number = records++;
      Host host{*this, entry, this->time()};
      Time time = stamp;
      if (measure() != Measure::event_time || stamp == earliest) [[unlikely]] {
        time = place_otherwise(stamp, number, host);
      }
      if (!store_.add(windows, record, time, number, host)) [[unlikely]] {
        if (later_by(time, settings_.lateness) <= host.watermark()) set_aside(record, time);
      }
      if (measure() == Measure::count) store_.wake(windows, time, TimeDomain::event, host);
    });
  }

  void on_wake(Entry& entry, Time time, TimeDomain domain) {
    Host host{*this, entry, this->time()};
    store_.wake(entry.second.state.windows, time, domain, host);
  }

  static void prefetch_from(const Numbered<typename Store::State>& state) { Store::prefetch(state.windows); }

  bool is_spent(Numbered<typename Store::State>& state) const {
    if constexpr (std::same_as<Kind, Grid>) {
      if (measure() == Measure::count && state.records % settings_.kind.slide() != 0) return false;
    }
    return store_.is_spent(state.windows);
  }

 private:
  /// What a store may ask of the operator, for one key.
  struct Host {
    WindowOperator& owner;
    Entry& entry;
    Time reached;

    Time watermark() const { return reached; }
    Time now() const { return owner.task().now(); }

    /// A count window is woken by each record instead.
    void wake_at(Time time, TimeDomain domain = TimeDomain::event) const {
      if (owner.measure() != Measure::count || domain == TimeDomain::processing) owner.wake_at(entry, time, domain);
    }

    Window window_of(Span span, Firing firing) const {
      if (owner.measure() == Measure::count) span = {earliest, latest};
      return {from_millis(span.start), from_millis(later_by(span.last, 1)), firing};
    }

    void fire(Span span, Firing firing, Contents::Total& total) const {
      const Window window = window_of(span, firing);
      owner.out_.set_time(owner.measure() == Measure::count ? latest : span.last);
      owner.contents_.show(total, [&](const auto& value) {
        if constexpr (std::same_as<Key, NoKey>) {
          Step::apply(*owner.function_, owner.out_, window, value);
        } else {
          Step::apply(*owner.function_, owner.out_, std::as_const(entry.first), window, value);
        }
      });
    }
  };

  Measure measure() const { return settings_.kind.measure; }

  /// The time of a record for windows that do not go by its timestamp.
  Time place_otherwise(Time stamp, std::uint64_t number, Host& host) const {
    if (measure() == Measure::event_time) refuse_unstamped();
    if (measure() == Measure::processing_time) return host.reached + 1;
    if (measure() == Measure::nothing) return stamp;
    host.reached = static_cast<Time>(number) - 1;
    return static_cast<Time>(number);
  }

  void set_aside(In& record, Time time) {
    this->note_late(time, settings_.late_tag.has_value());
    this->out_.set_time(time);
    if (settings_.late_tag) this->out_.template add_to_side<In>(*settings_.late_tag, std::move(record));
  }

  void close() override {
    contents_.close();
    function_.close();
  }

  WindowSettings<Kind, Trigger> settings_;
  std::unique_ptr<KeyFinder<Key, In>> finder_;
  Contents contents_;
  Store store_;
  UserFunction<Given> function_;
};

}  // namespace weir::detail
