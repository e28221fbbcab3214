#include <algorithm>
#include <array>

#include "state/ledger.h"

// The half of `AnyKeyedState` that moves entries to the cold store and back.

namespace weir::detail {
namespace {

constexpr std::size_t hottest = 7;

/// Less than this is not worth a write, and an entry that is more is dear to fetch.
constexpr std::size_t sizeable = 64 << 10;

/// Holders that have gone quiet do not shrink, so then the others must, whatever their share.
bool is_pressing(const StateSpace& space) { return space.hot_bytes > space.hot_limit() / 2 * 3; }

}  // namespace

bool AnyKeyedState::must_evict() const {
  const StateSpace& space = *ledger_->home.space;
  if (space.hot_bytes <= space.hot_limit() || bytes() <= std::max(ledger_->evict_above, sizeable)) return false;
  return bytes() > space.hot_limit() / space.holders || is_pressing(space);
}

/// Dooms the coldest quarter by size, less what is doomed already, and returns how many entries that is.
std::size_t AnyKeyedState::evict(std::vector<bool>& doomed) {
  Ledger& ledger = *ledger_;
  StateSpace& space = *ledger.home.space;
  tracking_ = true;
  expect(0);
  ledger.flags.resize(doomed.size());

  std::array<std::size_t, hottest + 1> bytes_by_heat{};
  std::vector<bool> spared(doomed.size());
  std::size_t total = 0;
  std::size_t freed = 0;
  for (std::uint32_t entry = 0; entry < doomed.size(); ++entry) {
    Ledger::Flags& flags = ledger.flags[entry];
    const std::size_t weight = bytes_of(entry);
    // A few huge keys that take turns would each be fetched for every record.
    const bool is_huge = weight > sizeable && weight > bytes() / 8;
    spared[entry] = is_huge ? flags.used || flags.heat > 0 : flags.used && weight > sizeable && !is_pressing(space);
    flags.heat = flags.used ? flags.heat + (flags.heat < hottest) : flags.heat - (flags.heat > 0);
    flags.used = false;
    total += weight;
    if (doomed[entry] || !spared[entry]) (doomed[entry] ? freed : bytes_by_heat[flags.heat]) += weight;
  }

  std::size_t wanted = total / 4;
  if (freed >= wanted / 2) return 0;
  wanted -= freed;
  std::size_t threshold = 0;
  for (; threshold < hottest && bytes_by_heat[threshold] < wanted; ++threshold) wanted -= bytes_by_heat[threshold];

  if (!ledger.cold) {
    ledger.cold.emplace(space);
    ++space.cold_stores;
  }
  // An eighth of what memory holds, by the size that entries have now.
  recall_limit_ = std::min(space.hot_limit(), total) / 8 / (total / doomed.size()) + 1;
  std::size_t evicted = 0;
  for (std::uint32_t entry = 0; entry < doomed.size(); ++entry) {
    const Ledger::Flags flags = ledger.flags[entry];
    if (doomed[entry] || spared[entry] || flags.heat > threshold || (flags.heat == threshold && wanted == 0)) continue;
    if (flags.heat == threshold) wanted -= std::min(wanted, bytes_of(entry));
    doomed[entry] = true;
    ++evicted;

    ledger.key.clear();
    const std::uint64_t hash = key_of(entry, ledger.key);
    for (std::size_t domain = 0; const Time time : wakes_of(entry)) {
      if (time != earliest) ledger.cold->wakes[domain].add(time, ledger.key.view());
      ++domain;
    }
    if (flags.same_in_cold_store) continue;
    ledger.cold->ever_evicted.add(hash);
    ledger.value.clear();
    encode_value(entry, false, ledger.value);
    ledger.changes.add({hash, ledger.key.view(), Change::Op::put, ledger.value.view()}, !flags.unsaved);
  }
  for (ColdWakes& wakes : ledger.cold->wakes) wakes.flush();
  return evicted;
}

/// Entries may expire while they are cold. A sample shows whether they do, and then the review outruns the evictions.
void AnyKeyedState::discard_garbage(std::size_t evicted) {
  Ledger& ledger = *ledger_;
  std::size_t seen = 0;
  std::size_t garbage = 0;
  ledger.cold->review(ledger.found_garbage ? 2 * evicted : evicted / 64 + 16, [&](const Change& entry) {
    ++seen;
    if (!is_garbage(entry.key, entry.value)) return;
    ++garbage;
    ledger.changes.add({entry.hash, entry.key, Change::Op::erase});
  });
  if (seen > 0) ledger.found_garbage = garbage > seen / 8;
  if (garbage > 0) hand_over(true);
}

void AnyKeyedState::recall_from(std::uint32_t first) {
  Ledger& ledger = *ledger_;
  ledger.flags.resize(size());
  ledger.key.clear();
  std::vector<Change> wanted;
  std::vector<std::size_t> starts{0};
  for (std::uint32_t entry = first; entry < size(); ++entry) {
    wanted.push_back({key_of(entry, ledger.key), ""});
    starts.push_back(ledger.key.size());
  }
  for (std::size_t at = 0; at < wanted.size(); ++at)
    wanted[at].key = ledger.key.view().substr(starts[at], starts[at + 1] - starts[at]);

  std::vector<std::uint32_t> numbers;
  for (std::size_t at = 0; at < wanted.size(); ++at) {
    wanted[numbers.size()] = wanted[at];
    if (ledger.cold->ever_evicted.may_have(wanted[at].hash)) numbers.push_back(first + at);
  }
  wanted.resize(numbers.size());

  ledger.cold->entries.find(wanted, [&](std::size_t at, std::string_view value) {
    const std::uint32_t entry = numbers[at];
    decode_value(entry, value);
    arm(entry);
    ledger.flags[entry] = {.in_journal = true, .in_cold_store = true, .same_in_cold_store = true};
    if (value.size() > sizeable) ledger.flags[entry].heat = 2;
  });
}

Time AnyKeyedState::next_wake(TimeDomain domain) const {
  const auto index = std::to_underlying(domain);
  return std::min(queues_[index].next_time(),
                  is_spilled() ? ledger_->cold->wakes[index].next().value_or(latest) : latest);
}

/// Those in memory go first among equals, so that a burst at one instant is fetched a little at a time.
void AnyKeyedState::recall_due(TimeDomain domain, Time limit) {
  ColdWakes& wakes = ledger_->cold->wakes[std::to_underlying(domain)];
  while (wakes.next() && *wakes.next() <= limit &&
         (queue(domain).empty() || *wakes.next() < queue(domain).next_time())) {
    const std::size_t known = size();
    for (const std::string& key : wakes.take(limit, recall_limit_)) find_or_add(key);
    recall_from(known);
  }
}

}  // namespace weir::detail
