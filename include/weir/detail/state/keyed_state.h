#pragma once

#include <cstdint>
#include <utility>

#include "weir/detail/state/any_keyed_state.h"
#include "weir/detail/state/hash_table.h"
#include "weir/detail/state/patches.h"

namespace weir::detail {

/// A key's state, and when it must next be woken in each time domain. Only that is queued, so a timer that keeps moving
/// later costs the queue nothing.
template <class State>
struct Timed {
  State state{};
  std::array<Time, 2> wakes{earliest, earliest};
};

/// A value for each key that a subtask owns. Those in use are typed objects in memory.
template <class Key, class State>
class KeyedState final : public AnyKeyedState {
 public:
  using Entry = std::pair<Key, State>;

  /// Says whether a state is as good as none. It may tidy the state first.
  using Judge = bool (*)(void* owner, State& state);

  KeyedState(const StateHome& home, void* owner, Judge judge)
      : AnyKeyedState(home, schema_of<Key>()), owner_(owner), judge_(judge) {}

  static StateSpec spec(const char* seed_path, std::string layout = "") {
    return {StateKind::keyed, schema_of<State>, schema_of<Key>, std::move(layout), seed_path};
  }

  /// Starts a batch, as `HashTable::prepare` does, and brings its keys into memory. Returns for how many of its rows,
  /// which is fewer if their states might not fit together.
  std::size_t prepare(std::size_t count, const Key* const* keys) {
    start(count, keys);
    if (!is_spilled()) [[likely]] {
      return count;
    }
    const std::size_t known = size();
    std::size_t row = 0;
    for (; row < count && size() - known < recall_limit(); ++row) look_up(row, *keys[row]);
    recall_from(known);
    return row;
  }

  /// The key's state, value-initialised at first. The caller may change it, so it is marked.
  [[gnu::always_inline]] Entry& at(std::size_t row, const Key& key) {
    auto* entry = table_.find(row, key);
    if (!entry) [[unlikely]] {
      entry = &table_.insert(row, key, State{});
    }
    mark(number_of(*entry));
    return *entry;
  }

  std::uint32_t number_of(const Entry& entry) { return &entry - table_.entries().data(); }
  std::span<Entry> entries() { return table_.entries(); }
  std::size_t size() override { return table_.entries().size(); }

 private:
  [[gnu::noinline]] void start(std::size_t count, const Key* const* keys) {
    table_.prepare(count, [=](std::size_t row) -> const Key& { return *keys[row]; });
    expect(count);
  }

  [[gnu::noinline]] Entry* find(std::size_t row, const Key& key) { return table_.find(row, key); }

  Entry& look_up(std::size_t row, const Key& key) {
    Entry* entry = find(row, key);
    return entry ? *entry : table_.insert(row, key, State{});
  }

  [[gnu::cold]] Key start_with(std::string_view bytes) {
    Key key = decode<Key>(bytes);
    const Key* address = &key;
    start(1, &address);
    return key;
  }

  [[gnu::cold]] std::uint32_t find_or_add(std::string_view key) override {
    return number_of(look_up(0, start_with(key)));
  }

  std::uint64_t encode_key(std::uint32_t entry, ByteWriter& out) override {
    Shape<Key>::encode(entries()[entry].first, out);
    return weir::hash(entries()[entry].first);
  }

  bool encode_value(std::uint32_t entry, [[maybe_unused]] bool may_patch, ByteWriter& out) override {
    if constexpr (has_tracked<State>()) {
      return Patches::save(entries()[entry].second, may_patch, out);
    } else {
      Shape<State>::encode(entries()[entry].second, out);
      return false;
    }
  }

  [[gnu::noinline]] static State decode_state(std::string_view value) { return decode<State>(value); }

  void decode_value(std::uint32_t entry, std::string_view value) override {
    table_.count_heap(heap_bytes(entries()[entry].second = decode_state(value)));
  }

  std::span<Time> wakes_of([[maybe_unused]] std::uint32_t entry) override {
    if constexpr (is_instance<State, Timed>) {
      return entries()[entry].second.wakes;
    } else {
      return {};
    }
  }

  bool is_spent(std::uint32_t entry) override { return judge_(owner_, entries()[entry].second); }

  [[gnu::cold]] bool is_garbage(std::string_view key, std::string_view value) override {
    State state = decode_state(value);
    return judge_(owner_, state) && !find(0, start_with(key));
  }

  std::size_t bytes_of(std::uint32_t entry) override { return memory_size(entries()[entry]); }
  std::size_t table_bytes() override { return table_.bytes(); }
  void clear_table() override { table_.clear(); }

  void renumber_table(const Renumbering& numbers, std::size_t kept) override { table_.renumber(numbers, kept); }

  HashTable<Key, State> table_;
  void* owner_;
  Judge judge_;
};

}  // namespace weir::detail
