// What overlap, many timers and an endless input cost a stream job. Each job makes its own input.
#include <unistd.h>
#include <weir/weir.h>

#include <atomic>
#include <cstdio>
#include <fstream>

using namespace std::chrono_literals;

namespace {

struct Event {
  long key;
  long millis;
};

/// The events for the numbers below `count`, from one subtask.
weir::Stream<Event> generate(weir::Context& ctx, long count, Event (*event_for)(long)) {
  const auto read = [=](long& next, weir::SourceOutput<Event>& out) {
    for (const long end = std::min(next + 1000, count); next < end; ++next) out(event_for(next));
    return next == count ? weir::Read::done : weir::Read::more;
  };
  return ctx.source<Event>(std::vector{0L}, read, {.bounded = true})
      .parallelism(1)
      .with_event_time([](Event event) { return weir::from_millis(event.millis); }, 0s, weir::Late::fail);
}

double resident_mib() {
  double mapped = 0;
  double resident = 0;
  std::ifstream("/proc/self/statm") >> mapped >> resident;
  return resident * static_cast<double>(::sysconf(_SC_PAGESIZE)) / (1 << 20);
}

double run(weir::Context& ctx, const char* name, const weir::Stream<long>& results) {
  results.sink([](long) {}).name("End");
  const auto start = std::chrono::steady_clock::now();
  const weir::JobMetrics metrics = ctx.execute(name);
  const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  std::printf("%s: %.2f s, %lu results\n", name, seconds, metrics["End"].records_in);
  return seconds;
}

weir::Stream<long> count_in(auto windows, const weir::Stream<Event>& events) {
  return events.key_by(&Event::key)
      .window(windows)
      .aggregate(
          0L, [](long count, Event) { return count + 1; }, std::plus{},
          [](long, weir::Window, long count) { return count; });
}

/// Three hours of 10,000 records a second over 100 keys.
void overlap(weir::Context& ctx) {
  const auto events =
      generate(ctx, 108'000'000, [](long n) { return Event{static_cast<long>(weir::hash(n) % 100), n / 10}; });
  const double tumbling = run(ctx, "one hour, tumbling", count_in(weir::tumbling(1h), events));
  const double sliding = run(ctx, "one hour, sliding by a second", count_in(weir::sliding(1h, 1s), events));
  std::printf("sliding / tumbling: %.2f\n", sliding / tumbling);
}

/// All are set before any fires, each for a time of its own.
void timers(weir::Context& ctx) {
  using Out = weir::KeyedEmitter<long, long>;
  const auto events = generate(ctx, 10'000'000, [](long n) { return Event{n, 0}; });
  const auto set = [](Event event, Out& out) {
    out.set_timer(weir::from_millis(static_cast<long>(weir::hash(event.key) >> 24)));
  };
  run(ctx, "ten million timers",
      events.key_by(&Event::key).process<long>(set, [](weir::Timer, Out& out) { out(out.key()); }));
}

/// Keys never come back.
void endless(weir::Context& ctx) {
  const auto events = generate(ctx, 200'000'000, [](long n) {
    if (n == 20'000'000 || n == 199'999'999) std::printf("after %ld records: %.0f MiB resident\n", n, resident_mib());
    return Event{n / 4, n / 10};
  });
  run(ctx, "sessions of 50 million keys", count_in(weir::sessions(10s), events));
}

}  // namespace

int main(int argc, char** argv) {
  return weir::main(argc, argv, [](weir::Context& ctx) {
    endless(ctx);
    overlap(ctx);
    timers(ctx);
  });
}
