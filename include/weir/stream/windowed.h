#pragma once

#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "weir/detail/windows/join_steps.h"
#include "weir/stream/keyed.h"

namespace weir {

/// What `fold` and `aggregate` emit unless they are given a function for it.
template <class Key, class Value>
struct Windowed {
  Key key;
  Timestamp start;
  Timestamp end;
  Value value;
};

template <class Value>
struct Windowed<void, Value> {
  Timestamp start;
  Timestamp end;
  Value value;
};

namespace detail {

struct AsWindowed {
  template <class Key, class Value>
  Windowed<Key, Value> operator()(const Key& key, Window window, const Value& value) const {
    return {key, window.start, window.end, value};
  }

  template <class Value>
  Windowed<void, Value> operator()(Window window, const Value& value) const {
    return {window.start, window.end, value};
  }
};

struct AsItIs {
  const auto& operator()(const auto&, Window, const auto& value) const { return value; }
  const auto& operator()(Window, const auto& value) const { return value; }
};

}  // namespace detail

/// A stream cut into windows.
///
/// Each time a window fires, `finish(key, weir::Window, contents)` is called. It returns a record, or takes an
/// `Emitter<Out>&` last; state `Out` only if that is `auto&`. What it gives has the window's last instant as its
/// timestamp. After `window_all` it takes no key. Functions that fold return the new total, or take it by reference.
template <class Key, class T, class Kind, class Trigger>
class WindowedStream {
 public:
  using Site = detail::Site;

  WindowedStream(KeyedStream<Key, T> input, detail::WindowSettings<Kind, Trigger> settings)
      : input_(std::move(input)), settings_(std::move(settings)) {}

  /// Keeps a window for this long after the watermark has passed it, and fires it again for each record that it gets.
  [[nodiscard]] WindowedStream allowed_lateness(Duration lateness) const {
    if (lateness < Duration(0)) throw Error("the allowed lateness cannot be negative");
    if (settings_.kind.measure != detail::Measure::event_time)
      throw Error("only windows in event time can allow lateness");
    WindowedStream changed = *this;
    changed.settings_.lateness = lateness.count();
    return changed;
  }

  /// Sends the records that are too late for all their windows to a side output.
  [[nodiscard]] WindowedStream late_to(const OutputTag<T>& tag) const {
    WindowedStream changed = *this;
    changed.settings_.late_tag = tag.name;
    return changed;
  }

  /// See weir/triggers.h.
  template <Encodable Own>
  [[nodiscard]] WindowedStream<Key, T, Kind, Own> trigger(Own trigger) const {
    static_assert(detail::IsTrigger<Own, T>,
                  "a trigger has on_record(const T&, weir::TriggerContext&), on_end(weir::TriggerContext&) or both, "
                  "and may have on_timer(weir::Timer, weir::TriggerContext&); each returns a weir::Verdict");
    static_assert(
        !detail::is_instance<Kind, detail::Sessions> || requires { trigger.merge(trigger); },
        "a trigger for sessions needs merge(const Trigger&)");
    if (settings_.kind.measure == detail::Measure::count)
      throw Error("a count window has no trigger; use global_window for one of your own");
    return {input_, {settings_.kind, std::move(trigger), settings_.lateness, settings_.late_tag}};
  }

  /// Folds a window's records into the first, in their order of arrival.
  template <class Out = void, class Function, class Finish = detail::AsItIs>
  auto reduce(Function function, Finish finish = {}, Site site = Site::current()) const {
    return folded<Out>(detail::FoldRecipe{detail::Absent{}, std::move(function), detail::Absent{}}, std::move(finish),
                       site);
  }

  /// Likewise, in any order, so that windows that overlap share the work.
  template <class Out = void, class Function, class Finish = detail::AsItIs>
  auto reduce(Mergeable<Function> merge, Finish finish = {}, Site site = Site::current()) const {
    return folded<Out>(detail::FoldRecipe{detail::Absent{}, merge.function, merge.function}, std::move(finish), site);
  }

  /// Folds a window's records into a copy of `zero`, in their order of arrival.
  template <class Out = void, class Total, class Add, class Finish = detail::AsWindowed>
  auto fold(Total zero, Add add, Finish finish = {}, Site site = Site::current()) const {
    return folded<Out>(detail::FoldRecipe{std::move(zero), std::move(add), detail::Absent{}}, std::move(finish), site);
  }

  /// Folds parts of a window into copies of `zero`, and those together with `merge`. That must be associative and
  /// commutative, and `zero` must change nothing in it.
  template <class Out = void, class Total, class Add, class Merge, class Finish = detail::AsWindowed>
  auto aggregate(Total zero, Add add, Merge merge, Finish finish = {}, Site site = Site::current()) const {
    return folded<Out>(detail::FoldRecipe{std::move(zero), std::move(add), std::move(merge)}, std::move(finish), site);
  }

  /// Keeps the records, and gives them to `finish` as a `const std::vector<T>&`, in their order of arrival.
  template <class Out = void, class Finish>
  auto process(Finish finish, Site site = Site::current()) const {
    return apply<Plan<Out, Finish, std::vector<T>>, std::type_identity_t, detail::Keeping<T>>({}, std::move(finish),
                                                                                              site);
  }

  /// After `key_with`: `finish(key, window, firsts, seconds)`, with a vector for each stream, of which one may be
  /// empty.
  template <class Out = void, class Finish>
  auto co_group(Finish finish, Site site = Site::current()) const {
    using Sides =
        Plan<Out, Finish, std::vector<std::variant_alternative_t<0, T>>, std::vector<std::variant_alternative_t<1, T>>>;
    return apply<Sides, detail::CoGroupStep, detail::Keeping<T>>({}, std::move(finish), site);
  }

  /// After `key_with`: `function(first, second)` for every pair in a window.
  template <class Out = void, class Function>
  auto join(Function function, Site site = Site::current()) const {
    using Pairs = detail::Finishing<Out, Function, const std::variant_alternative_t<0, T>,
                                    const std::variant_alternative_t<1, T>>;
    return apply<Pairs, detail::JoinStep, detail::Keeping<T>>({}, std::move(function), site);
  }

 private:
  static constexpr bool keyed = !std::same_as<Key, detail::NoKey>;

  template <class Out, class Finish, class... Contents>
  using Plan = std::conditional_t<keyed, detail::Finishing<Out, Finish, const Key, const Window, const Contents...>,
                                  detail::Finishing<Out, Finish, const Window, const Contents...>>;

  template <class Out, class Zero, class Add, class Merge, class Finish>
  auto folded(detail::FoldRecipe<Zero, Add, Merge> recipe, Finish finish, Site site) const {
    using Fold = detail::Folding<T, Zero, Add, Merge>;
    using Total = Fold::Total;
    constexpr bool fits = detail::Folds<detail::Instance<Add>, Total, T> &&
                          (!Fold::mergeable || detail::Folds<detail::Instance<Merge>, Total, Total>);
    static_assert(fits, "a window folds with a function of a total and an element, and merges with one of two totals");
    using Contents = std::conditional_t<detail::is_instance<Kind, detail::Sessions> && !Fold::mergeable,
                                        detail::Replaying<T, Fold>, Fold>;
    if constexpr (fits && detail::require_encodable<Total>()) {
      return apply<Plan<Out, Finish, Total>, std::type_identity_t, Contents>(std::move(recipe), std::move(finish),
                                                                             site);
    } else {
      return Stream<detail::Nothing>(input_.node());
    }
  }

  template <class Planned, template <class> class Outer, class Contents, class Finish>
  auto apply(Contents::Recipe recipe, Finish finish, Site site) const {
    static_assert(Planned::valid,
                  "a window's last function takes the key (except after window_all), a weir::Window and the contents, "
                  "and returns an element or takes a weir::Emitter<T>& last");
    using Out = Planned::Out;
    detail::Logic logic{.type = detail::record_type<Out>(), .keyed_state = true};
    if constexpr (Planned::valid) {
      using Operator =
          detail::WindowOperator<Outer<typename Planned::Step>, Key, T, Out, Contents, Kind, Trigger, Finish>;
      logic.make = detail::factory<Operator>(input_.key_finder(), settings_, std::move(recipe), std::move(finish));
      logic.states = Operator::states(nullptr, settings_.kind.layout());
    }
    const plan::Needs needs{.one_subtask = !keyed,
                            .event_time = settings_.kind.measure == detail::Measure::event_time,
                            .late_tags = {settings_.late_tag}};
    return Stream<Out>(input_.node().apply("Window", site, std::move(logic), needs));
  }

  KeyedStream<Key, T> input_;
  detail::WindowSettings<Kind, Trigger> settings_;
};

}  // namespace weir
