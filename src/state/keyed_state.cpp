#include <algorithm>
#include <bit>

#include "base/errors.h"
#include "codec/encoded.h"
#include "state/ledger.h"

// Marks, sweeps and snapshots. eviction.cpp has the other half.

namespace weir::detail {

AnyKeyedState::AnyKeyedState(const StateHome& home, const Schema& key_schema)
    : tracking_(home.journal && home.journal->is_periodic()),
      memory_(home.budget, "keyed state"),
      ledger_(std::make_unique<Ledger>(home, key_schema, has_floats(key_schema), tracking_)) {
  if (home.space) ++home.space->holders;
}

AnyKeyedState::~AnyKeyedState() {
  if (StateSpace* space = ledger_->home.space) {
    space->hot_bytes -= bytes();
    --space->holders;
    space->cold_stores -= ledger_->cold.has_value();
  }
}

void AnyKeyedState::expect(std::size_t count) {
  uses_ += count;
  if (tracking_) touched_.resize(std::max(touched_.size(), (size() + count) / 64 + 1));
}

void AnyKeyedState::settle() {
  Ledger& ledger = *ledger_;
  // Once the table has doubled, or has been used enough to pay for it.
  if (size() >= 2 * ledger.survivors + 1024 || uses_ >= 64 * size() + 65'536) sweep(false);
  charge();
  if (!ledger.home.space || !must_evict()) return;
  ledger.evict_above = 0;
  while (must_evict()) {
    const std::size_t before = bytes();
    sweep(true);
    charge();
    if (bytes() > before - before / 16) ledger.evict_above = bytes() + bytes() / 8;
  }
  if (bytes() > ledger.home.budget.limit()) {
    fail("the memory budget of ", spell_bytes(ledger.home.budget.limit()), " has no room for ", spell_bytes(bytes()),
         " of keyed state that is in use at once; raise it with --memory");
  }
}

void AnyKeyedState::charge() {
  const std::size_t size = table_bytes() + queues_[0].bytes() + queues_[1].bytes() + ledger_->flags.size() +
                           ledger_->unsaved.size() * sizeof(std::uint32_t);
  StateSpace* space = ledger_->home.space;
  if (!space) return memory_.require(size);
  if (size != bytes()) space->hot_bytes += size - bytes();
  memory_.settle(size);
}

void AnyKeyedState::keep_first(std::size_t entries) {
  std::vector<bool> doomed(entries);
  doomed.resize(size(), true);
  remove(doomed);
}

void AnyKeyedState::clear() {
  clear_table();
  uses_ = ledger_->survivors = 0;
  for (TimerQueue& each : queues_) {
    if (!each.empty()) each = {};
  }
}

void AnyKeyedState::fold_marks() {
  if (!tracking_) return;
  Ledger& ledger = *ledger_;
  ledger.flags.resize(size());
  for (std::size_t word = 0; word < touched_.size(); ++word) {
    for (auto bits = std::exchange(touched_[word], 0); bits; bits &= bits - 1) {
      const std::size_t entry = 64 * word + std::countr_zero(bits);
      Ledger::Flags& flags = ledger.flags[entry];
      if (ledger.following && !flags.unsaved) ledger.unsaved.push_back(entry);
      flags.unsaved = ledger.following;
      flags.same_in_cold_store = false;
      flags.used = true;
    }
  }
}

std::uint64_t AnyKeyedState::key_of(std::uint32_t entry, ByteWriter& out) {
  const std::size_t start = out.size();
  const std::uint64_t hash = encode_key(entry, out);
  if (ledger_->keys_have_floats) {
    char* end = out.extend(0);
    make_canonical(ledger_->key_schema, {end - (out.size() - start), end});
  }
  return hash;
}

void AnyKeyedState::sweep(bool evicting) {
  Ledger& ledger = *ledger_;
  fold_marks();
  std::vector<bool> doomed(size());
  bool cold_changes = false;
  for (std::uint32_t entry = 0; entry < doomed.size(); ++entry) {
    if (!is_spent(entry)) continue;
    doomed[entry] = true;
    if (!tracking_ || !(ledger.flags[entry].in_journal || ledger.flags[entry].in_cold_store)) continue;
    cold_changes |= ledger.flags[entry].in_cold_store;
    ledger.key.clear();
    const std::uint64_t hash = key_of(entry, ledger.key);
    ledger.changes.add({hash, ledger.key.view(), Change::Op::erase});
  }
  const std::size_t evicted = evicting ? evict(doomed) : 0;
  remove(doomed);
  if (cold_changes || evicted > 0 || is_due_on_disk()) hand_over(cold_changes || evicted > 0);
  if (evicted > 0) discard_garbage(evicted);
}

void AnyKeyedState::remove(const std::vector<bool>& doomed) {
  Ledger& ledger = *ledger_;
  Renumbering numbers(std::ranges::contains(doomed, true) ? doomed.size() : 0);
  std::uint32_t kept = 0;
  for (std::size_t old = 0; old < numbers.size(); ++old) numbers[old] = doomed[old] ? removed_entry : kept++;
  if (!numbers.empty()) renumber_table(numbers, kept);

  uses_ = 0;
  ledger.survivors = size();
  for (std::size_t domain = 0; domain < queues_.size(); ++domain) {
    if (numbers.empty() && queues_[domain].bytes() <= 2 * size() * sizeof(TimerQueue::Item)) continue;
    queues_[domain].rewrite([&](TimerQueue::Item& item) {
      if (!numbers.empty()) item.entry = numbers[item.entry];
      return item.entry != removed_entry && wakes_of(item.entry)[domain] == item.time;
    });
  }
  if (!tracking_ || numbers.empty()) return;
  for (std::size_t old = 0; old < numbers.size(); ++old) {
    if (numbers[old] != removed_entry) ledger.flags[numbers[old]] = ledger.flags[old];
  }
  ledger.flags.resize(size());
  touched_.resize(size() / 64 + 1);
  for (std::uint32_t& entry : ledger.unsaved) entry = numbers[entry];
  std::erase(ledger.unsaved, removed_entry);
}

bool AnyKeyedState::is_due_on_disk() const {
  return ledger_->changes.bytes() >= std::clamp<std::size_t>(ledger_->home.budget.limit() / 32, 64 << 10, 64 << 20);
}

void AnyKeyedState::hand_over(bool to_cold_store) {
  Ledger& ledger = *ledger_;
  Changes changes = std::exchange(ledger.changes, {});
  if (to_cold_store) ledger.cold->entries.write(changes);
  if (ledger.following && changes.has_news()) ledger.home.journal->keep(std::move(changes));
}

void AnyKeyedState::save(std::uint32_t entry, bool may_patch) {
  Ledger& ledger = *ledger_;
  Ledger::Flags& flags = ledger.flags[entry];
  flags.unsaved = false;
  const bool spent = is_spent(entry);
  const bool was_saved = flags.in_journal;
  flags.in_journal = !spent;
  if (spent && !was_saved && !flags.in_cold_store) return;

  ledger.key.clear();
  ledger.value.clear();
  const std::uint64_t hash = key_of(entry, ledger.key);
  using enum Change::Op;
  const Change::Op op = spent ? erase : encode_value(entry, may_patch && was_saved, ledger.value) ? patch : put;
  ledger.changes.add({hash, ledger.key.view(), op, ledger.value.view()});
  if (is_due_on_disk()) hand_over(false);
}

/// Jobs that never take one do not pay for marks: until the first, every entry counts as changed.
void AnyKeyedState::snapshot(SnapshotScope scope) {
  Ledger& ledger = *ledger_;
  const bool whole = !std::exchange(ledger.following, true) || scope == SnapshotScope::all;
  tracking_ = true;
  expect(0);
  fold_marks();
  if (whole && ledger.cold) {
    ledger.cold->entries.scan(0, "", [&](const Change& entry) {
      ledger.changes.add(entry);
      if (is_due_on_disk()) hand_over(false);
      return true;
    });
  }
  if (whole) {
    for (std::uint32_t entry = 0; entry < size(); ++entry) save(entry, false);
  } else {
    for (const std::uint32_t entry : ledger.unsaved) save(entry, true);
  }
  ledger.unsaved.clear();
  hand_over(false);
}

void AnyKeyedState::restore() {
  Ledger& ledger = *ledger_;
  const Journal& journal = *ledger.home.journal;
  const bool is_saved = ledger.following && journal.builds_on_saved();
  std::size_t unsettled = 0;
  journal.read([&](std::string_view key, std::string_view value) {
    const std::uint32_t entry = find_or_add(key);
    decode_value(entry, value);
    arm(entry);
    if (is_saved) {
      ledger.flags.resize(size());
      ledger.flags[entry].in_journal = true;
    } else {
      mark(entry);
    }
    unsettled += 64 + value.size();
    if (unsettled < 32 << 10) return;
    unsettled = 0;
    settle();
  });
  settle();
}

void AnyKeyedState::arm(std::uint32_t entry) {
  for (std::size_t domain = 0; const Time time : wakes_of(entry)) {
    if (time != earliest) queues_[domain].push({time, entry});
    ++domain;
  }
}

}  // namespace weir::detail
