#pragma once

#include <array>
#include <memory>
#include <set>
#include <vector>

#include "weir/codec.h"
#include "weir/time.h"

namespace weir {

namespace detail {

/// The timers of one key or window in one time domain. Most have one at most, which needs no allocation.
class TimerSet {
 public:
  void insert(Time time);
  void erase(Time time);

  bool empty() const { return first_ == earliest; }
  Time first() const { return first_; }

  std::vector<Time> list() const;
  std::size_t heap_bytes() const { return rest_ ? (rest_->size() + 1) * 48 : 0; }

 private:
  Time first_ = earliest;
  std::unique_ptr<std::set<Time>> rest_;
};

/// By `TimeDomain`.
using TimerSets = std::array<TimerSet, 2>;

}  // namespace detail

template <>
struct Codec<detail::TimerSet> {
  static std::vector<detail::Time> to(const detail::TimerSet& timers) { return timers.list(); }
  static detail::TimerSet from(const std::vector<detail::Time>& times);
  static std::size_t heap_bytes(const detail::TimerSet& timers) { return timers.heap_bytes(); }
};

/// One that has come due.
struct Timer {
  Timestamp time;
  TimeDomain domain;
};

/// The timers of the key or window at hand. Setting one that exists, or deleting one that does not, does nothing.
class Timers {
 public:
  explicit Timers(detail::TimerSets& sets) : sets_(sets) {}

  void set_timer(Timestamp time, TimeDomain domain = TimeDomain::event) {
    sets_[std::to_underlying(domain)].insert(to_millis(time));
  }
  void delete_timer(Timestamp time, TimeDomain domain = TimeDomain::event) {
    sets_[std::to_underlying(domain)].erase(to_millis(time));
  }

 private:
  detail::TimerSets& sets_;
};

}  // namespace weir
