#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <ranges>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "weir/codec.h"
#include "weir/detail/state/patches.h"
#include "weir/time.h"

/// A key's state is any type that Weir can encode. These may be its fields, and add a time to live: an
/// element goes once that much processing time has passed since it was written.
///
///     struct Account {
///       long total = 0;
///       weir::ListState<Payment> recent{1h};
///     };
namespace weir {

namespace detail {

/// Processing time, for the function that this thread is running.
inline thread_local Time state_clock = earliest;

/// Elsewhere, as in a seed, it is the system's time.
inline Time state_time() {
  return state_clock != earliest ? state_clock
                                 : to_millis(std::chrono::floor<Duration>(std::chrono::system_clock::now()));
}

template <class T>
struct Stamped {
  T value;
  Time written;
};

template <class State>
class StateUpkeep;

class StateField {
 public:
  StateField() = default;
  explicit StateField(Duration time_to_live) : time_to_live_(time_to_live.count()) {}

 private:
  template <class>
  friend class StateUpkeep;

  /// Read only from a value-initialised state, so that neither an assignment nor a restore can change it.
  Time time_to_live_ = latest;
};

}  // namespace detail

/// A value, or none.
template <class T>
class ValueState : public detail::StateField {
 public:
  using StateField::StateField;

  explicit operator bool() const { return !empty(); }
  bool empty() const { return !stored_; }

  /// Throws `std::bad_optional_access` if there is none.
  const T& operator*() const { return stored_.value().value; }
  const T* operator->() const { return &**this; }
  T value_or(T otherwise) const { return stored_ ? stored_->value : std::move(otherwise); }

  void set(T value) { stored_.emplace(std::move(value), detail::state_time()); }
  void clear() { stored_.reset(); }

 private:
  friend Codec<ValueState>;
  template <class>
  friend class detail::StateUpkeep;

  void expire(detail::Time written_by) {
    if (stored_ && stored_->written <= written_by) clear();
  }

  std::optional<detail::Stamped<T>> stored_;
};

/// Values in the order that they were added.
template <class T>
class ListState : public detail::StateField {
 public:
  using StateField::StateField;

  std::size_t size() const { return items_.size() - expired_; }
  bool empty() const { return size() == 0; }
  auto begin() const { return items_.begin() + static_cast<std::ptrdiff_t>(expired_); }
  auto end() const { return items_.end(); }
  const T& operator[](std::size_t index) const { return items_[expired_ + index]; }

  void add(T value) {
    items_.push_back(std::move(value));
    written_.push_back(detail::state_time());
  }

  void clear() { *this = {}; }

 private:
  friend Codec<ListState>;
  friend detail::Patches;
  template <class>
  friend class detail::StateUpkeep;

  void expire(detail::Time written_by) {
    for (; expired_ < written_.size() && written_[expired_] <= written_by; ++expired_) {
      if (log_ && log_->dropped < log_->saved) ++log_->dropped;
    }
    if (expired_ <= items_.size() / 2) return;
    items_.erase(items_.begin(), begin());
    written_.erase(written_.begin(), written_.begin() + static_cast<std::ptrdiff_t>(std::exchange(expired_, 0)));
  }

  struct Log {
    std::size_t saved;
    std::size_t dropped = 0;
  };

  void start_log() { log_.restart(size(), {size()}); }

  void write_patch(detail::ByteWriter& out) const {
    out.write_size(log_->dropped);
    detail::Shape<Stored>::encode(stored_from(log_->saved - log_->dropped), out);
  }

  using Stored = std::vector<detail::Stamped<T>>;

  Stored stored_from(std::size_t index) const {
    Stored stored;
    stored.reserve(size() - index);
    for (index += expired_; index < items_.size(); ++index) stored.emplace_back(items_[index], written_[index]);
    return stored;
  }

  detail::ChangeLog<Log> log_;
  std::vector<T> items_;
  std::vector<detail::Time> written_;
  std::size_t expired_ = 0;
};

/// Values by key, in the order of `weir::compare`.
template <class Key, class Value>
class MapState : public detail::StateField {
 public:
  using StateField::StateField;

  std::size_t size() const { return items_.size(); }
  bool empty() const { return items_.empty(); }
  bool contains(const Key& key) const { return items_.contains(key); }

  /// Null if there is none.
  const Value* find(const Key& key) const {
    const auto found = items_.find(key);
    return found == items_.end() ? nullptr : &found->second.value;
  }

  Value value_or(const Key& key, Value otherwise) const {
    const Value* found = find(key);
    return found ? *found : std::move(otherwise);
  }

  /// A range of pairs of a key and its value.
  auto entries() const {
    return std::views::transform(
        items_, [](const auto& item) { return std::pair<const Key&, const Value&>(item.first, item.second.value); });
  }

  void set(Key key, Value value) {
    const detail::Time now = detail::state_time();
    if (!by_age_.empty()) erase(key);
    if (!by_age_.empty()) by_age_.emplace(now, key);
    note(items_.insert_or_assign(std::move(key), detail::Stamped<Value>{std::move(value), now}).first->first);
  }

  void erase(const Key& key) {
    const auto found = items_.find(key);
    if (found == items_.end()) return;
    if (!by_age_.empty()) by_age_.erase({found->second.written, key});
    note(found->first);
    items_.erase(found);
  }

  /// Removes the entries for which `is_done(key, value)`.
  template <class IsDone>
  void erase_if(IsDone is_done) {
    for (auto next = items_.begin(); next != items_.end();) {
      if (const auto& [key, stored] = *next++; is_done(key, stored.value)) erase(key);
    }
  }

  void clear() { *this = {}; }

 private:
  friend Codec<MapState>;
  friend detail::Patches;
  template <class>
  friend class detail::StateUpkeep;

  void expire(detail::Time written_by) {
    if (by_age_.empty()) {
      for (const auto& [key, stored] : items_) by_age_.emplace(stored.written, key);
    }
    while (!by_age_.empty() && by_age_.begin()->first <= written_by) erase(Key(by_age_.begin()->second));
  }

  /// The keys that have been set or erased.
  using Log = std::set<Key, Less>;

  void start_log() { log_.restart(size(), {}); }

  void note(const Key& key) {
    if (log_) log_->size() > size() / 2 ? log_.reset() : void(log_->insert(key));
  }

  void write_patch(detail::ByteWriter& out) const {
    detail::Shape<Log>::encode(*log_, out);
    out.write_size(std::ranges::count_if(*log_, [this](const Key& key) { return contains(key); }));
    for (const Key& key : *log_) {
      if (const auto found = items_.find(key); found != items_.end())
        detail::Shape<typename decltype(items_)::value_type>::encode(*found, out);
    }
  }

  detail::ChangeLog<Log> log_;
  std::map<Key, detail::Stamped<Value>, Less> items_;
  std::set<std::pair<detail::Time, Key>, Less> by_age_;  // of all items, or of none until some could expire
};

template <class T>
struct Codec<ValueState<T>> {
  static const auto& to(const ValueState<T>& state) { return state.stored_; }
  static ValueState<T> from(std::optional<detail::Stamped<T>> stored) {
    ValueState<T> state;
    state.stored_ = std::move(stored);
    return state;
  }
};

template <class T>
struct Codec<ListState<T>> {
  static constexpr bool tracked = true;

  static void annotate(Schema& schema) { schema.meaning = Schema::Meaning::tracked; }
  static auto to(const ListState<T>& state) { return state.stored_from(0); }

  static ListState<T> from(ListState<T>::Stored stored) {
    ListState<T> state;
    state.items_.reserve(stored.size());
    state.written_.reserve(stored.size());
    for (auto& [value, written] : stored) {
      state.items_.push_back(std::move(value));
      state.written_.push_back(written);
    }
    return state;
  }

  static std::size_t heap_bytes(const ListState<T>& state) {
    return detail::heap_bytes(state.items_) + detail::heap_bytes(state.written_);
  }
};

template <class Key, class Value>
struct Codec<MapState<Key, Value>> {
  using State = MapState<Key, Value>;
  static constexpr bool tracked = true;

  static void annotate(Schema& schema) { schema.meaning = Schema::Meaning::tracked; }

  static const auto& to(const State& state) { return state.items_; }
  static State from(decltype(State::items_) items) {
    State state;
    state.items_ = std::move(items);
    return state;
  }
  static std::size_t heap_bytes(const State& state) {
    return detail::heap_bytes(state.items_) + detail::heap_bytes(state.by_age_);
  }
};

namespace detail {

/// Looks after the states of one operator: drops what has expired, and tells which are back to how they started.
template <class State>
class StateUpkeep {
 public:
  static consteval bool needs_clock() { return has_fields<State>(); }

  explicit StateUpkeep(const Time& now) : now_(now) {}

  /// Call it before a function sees the state.
  void refresh(State& state) const {
    if constexpr (has_fields<State>()) {
      state_clock = now_;
      expire(state, blank_);
    }
  }

  bool is_blank(State& state) const {
    refresh(state);
    return same(state, blank_);
  }

 private:
  template <class T>
  static consteval bool hides_fields() {
    return []<class... Parts>(TypeList<Parts...>) {
      return ((std::derived_from<Parts, StateField> || hides_fields<Parts>()) || ...);
    }(typename Shape<T>::Parts{});
  }

  template <class T>
  static consteval bool has_fields() {
    if constexpr (form_of<T>() == Form::record) {
      return
          []<class... Parts>(TypeList<Parts...>) { return (has_fields<Parts>() || ...); }(typename Shape<T>::Parts{});
    } else {
      static_assert(std::derived_from<T, StateField> || !hides_fields<T>(),
                    "ValueState, ListState and MapState must be fields of the state, not inside an optional, a variant "
                    "or a container");
      return std::derived_from<T, StateField>;
    }
  }

  template <class T, class Visit>
  static bool all_fields(const T& state, const T& blank, Visit visit) {
    return [&]<std::size_t... at>(std::index_sequence<at...>) {
      return (visit(std::get<at>(fields_of(state)), std::get<at>(fields_of(blank))) && ...);
    }(std::make_index_sequence<std::tuple_size_v<FieldTuple<T>>>{});
  }

  template <class T>
  void expire(const T& state, const T& blank) const {
    if constexpr (std::derived_from<T, StateField>) {
      if (blank.time_to_live_ != latest) const_cast<T&>(state).expire(earlier_by(now_, blank.time_to_live_));
    } else if constexpr (has_fields<T>()) {
      all_fields(state, blank,
                 [this](const auto& field, const auto& its_blank) { return expire(field, its_blank), true; });
    }
  }

  template <class T>
  static bool same(const T& state, const T& blank) {
    if constexpr (std::derived_from<T, StateField>) {
      return state.empty();
    } else if constexpr (has_fields<T>()) {
      return all_fields(state, blank, [](const auto& field, const auto& its_blank) { return same(field, its_blank); });
    } else {
      return equal(state, blank);
    }
  }

  State blank_{};
  const Time& now_;
};

}  // namespace detail
}  // namespace weir
