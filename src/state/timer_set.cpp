#include <algorithm>

#include "weir/timers.h"

namespace weir {
namespace detail {
namespace {

/// `earliest` stands for none.
Time storable(Time time) { return std::max(time, earliest + 1); }

}  // namespace

void TimerSet::insert(Time time) {
  time = storable(time);
  if (empty() || time == first_) {
    first_ = time;
    return;
  }
  if (!rest_) rest_ = std::make_unique<std::set<Time>>();
  rest_->insert(std::max(time, first_));
  first_ = std::min(time, first_);
}

void TimerSet::erase(Time time) {
  if (storable(time) == first_) {
    first_ = rest_ ? rest_->extract(rest_->begin()).value() : earliest;
  } else if (rest_) {
    rest_->erase(time);
  }
  if (rest_ && rest_->empty()) rest_.reset();
}

std::vector<Time> TimerSet::list() const {
  std::vector<Time> times(empty() ? 0 : 1, first_);
  if (rest_) times.append_range(*rest_);
  return times;
}

}  // namespace detail

detail::TimerSet Codec<detail::TimerSet>::from(const std::vector<detail::Time>& times) {
  detail::TimerSet timers;
  for (const detail::Time time : times) timers.insert(time);
  return timers;
}

}  // namespace weir
