#pragma once

#include <compare>
#include <ostream>
#include <vector>

#include "support/helpers.h"
#include "weir/harness.h"

namespace weir::test {

using namespace std::chrono_literals;

struct Event {
  long key;
  long value;
  long time;

  auto operator<=>(const Event&) const = default;
  friend std::ostream& operator<<(std::ostream& out, const Event& event) { return out << to_string(event); }
};

using Events = std::vector<Event>;

inline Timestamp time_of(const Event& event) { return from_millis(event.time); }

inline void push(const TestInput<Event>& input, const Events& events) {
  for (const Event& event : events) input.push(event, time_of(event));
}

/// For each key and window, how many records it has, at the window's start. The operator is named "Count".
Stream<Event> count_in(const detail::Grid& windows, const Stream<Event>& events);

}  // namespace weir::test
