#include "support/events.h"

namespace weir::test {

Stream<Event> count_in(const detail::Grid& windows, const Stream<Event>& events) {
  return events.key_by(&Event::key)
      .window(windows)
      .aggregate(
          0L, [](long count, const Event&) { return count + 1; }, std::plus{},
          [](long key, Window window, long count) { return Event{key, count, to_millis(window.start)}; })
      .name("Count");
}

}  // namespace weir::test
