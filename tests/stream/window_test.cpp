#include "support/events.h"

namespace weir::test {
namespace {

using namespace std::chrono;

const auto count_up = [](long count, const Event&) { return count + 1; };

TEST(Windows, TheWorkPerRecordDoesNotGrowWithTheOverlap) {
  const auto calls_for = [](Duration size) {
    long calls = 0;
    Harness test;
    const auto in = test.input<Event>();
    const auto add = [&](long count, const Event&) { return ++calls, count + 1; };
    const auto merge = [&](long a, long b) { return ++calls, a + b; };
    const auto out = test.output(in.key_by(&Event::key).window(sliding(size, 1s)).aggregate(0L, add, merge));
    for (long time = 0; time < 8'000'000; time += 1000) {
      // The second is a straggler, which only its later windows take.
      push(in, {{0, 0, time}, {0, 0, time - 1500}});
      in.advance_watermark(from_millis(time));
    }
    EXPECT_EQ(out.take().back().value, 2 * (size / 1s) - 1);
    return calls;
  };
  EXPECT_LT(calls_for(1h), 2 * calls_for(30s));
}

TEST(Windows, CalendarWindowsFollowTheZone) {
  const auto window_of = [](CalendarUnit unit, const char* zone, Timestamp time) {
    Harness test;
    const auto in = test.input<Event>();
    const auto out = test.output(in.window_all(calendar(unit, zone)).fold(0L, count_up));
    in.push({}, time);
    test.finish();
    const auto window = out.take().at(0);
    return std::pair(window.start, duration_cast<minutes>(window.end - window.start));
  };
  const auto is = [](Timestamp start, minutes length) { return std::pair(start, length); };
  using enum CalendarUnit;
  const sys_days spring = 2024y / 3 / 31;
  const sys_days autumn = 2024y / 10 / 27;
  EXPECT_EQ(window_of(day, "Europe/Berlin", spring - 1h), is(spring - 1h, 23h));
  EXPECT_EQ(window_of(day, "Europe/Berlin", spring - 1h - 1ms), is(spring - 25h, 24h));
  EXPECT_EQ(window_of(day, "Europe/Berlin", autumn + 22h), is(autumn - 2h, 25h));
  EXPECT_EQ(window_of(week, "Europe/Berlin", spring), is(spring - days(6) - 1h, 167h));
  EXPECT_EQ(window_of(month, "Asia/Kolkata", sys_days(2024y / 1 / 31) + 19h),
            is(sys_days(2024y / 1 / 31) + 18h + 30min, days(29)));
  EXPECT_EQ(window_of(quarter, "UTC", sys_days(1969y / 12 / 31)), is(sys_days(1969y / 10 / 1), days(92)));
  EXPECT_EQ(window_of(year, "UTC", spring), is(sys_days(2024y / 1 / 1), days(366)));
  // This day had no midnight.
  EXPECT_EQ(window_of(day, "America/Sao_Paulo", sys_days(2018y / 11 / 4) + 12h),
            is(sys_days(2018y / 11 / 4) + 3h, 23h));
  EXPECT_THAT(error_of([] { calendar(day, "Mars/Olympus"); }), HasSubstr("no time zone named Mars/Olympus"));
  EXPECT_THAT(error_of([&] { window_of(day, "UTC", Timestamp::max()); }), HasSubstr("years 1 to 9999"));
}

using Shown = std::pair<Firing, long>;

TestOutput<Shown> firings(Harness& test, const auto& windows) {
  return test.output(windows.aggregate(0L, count_up, std::plus{},
                                       [](long, Window window, long count) { return Shown(window.firing, count); }));
}

TEST(Triggers, FireEarlyByCountThenOnTimeThenLate) {
  Harness test;
  const auto in = test.input<Event>();
  const auto out =
      firings(test, in.key_by(&Event::key).window(tumbling(10ms)).allowed_lateness(5ms).trigger(EarlyByCount{2}));
  push(in, {{0, 0, 1}, {0, 0, 2}, {0, 0, 3}});
  in.advance_watermark(from_millis(9));
  push(in, {{0, 0, 4}});
  in.advance_watermark(from_millis(14));
  push(in, {{0, 0, 5}});
  EXPECT_THAT(out.take(), ElementsAre(Shown(Firing::early, 2), Shown(Firing::on_time, 3), Shown(Firing::late, 4)));
  EXPECT_EQ(test.metrics()["Window"].late_records, 1);
}

TEST(Triggers, FireEarlyByTheClockAlsoForSessionsThatMerge) {
  Harness test;
  const auto in = test.input<Event>();
  const auto out = firings(test, in.key_by(&Event::key).window(sessions(10ms)).trigger(EarlyByTime{1s}));
  push(in, {{0, 0, 0}});
  test.advance_clock(500ms);
  push(in, {{0, 0, 20}, {0, 0, 10}});
  test.advance_clock(499ms);
  EXPECT_THAT(out.take(), IsEmpty());
  test.advance_clock(1ms);
  EXPECT_THAT(out.take(), ElementsAre(Shown(Firing::early, 3)));
  test.advance_clock(1h);
  in.advance_watermark(from_millis(29));
  EXPECT_THAT(out.take(), ElementsAre(Shown(Firing::on_time, 3)));
}

TEST(Triggers, ManyOpenWindowsOfOneKeyInAnyOrder) {
  // Work by the square of this would not end in the test's time.
  constexpr long count = 150'000;
  Context ctx({.parallelism = 1});
  const auto events = ctx.from_collection(count_to(count))
                          .map([](long n) { return Event{0, 0, 100 * (n % 2 ? count - n : n - count)}; })
                          .with_event_time(time_of, days(1), Late::fail);
  EXPECT_EQ(count_in(tumbling(100ms), events).collect().size(), count);
  const auto windows = events.key_by(&Event::key).window(sessions(10ms)).trigger(EarlyByTime{5ms, TimeDomain::event});
  const auto fired = windows
                         .aggregate(0L, count_up, std::plus{},
                                    [](long, Window window, long size) { return Shown(window.firing, size); })
                         .collect();
  EXPECT_EQ(std::ranges::count(fired, Shown(Firing::early, 1)), count);
  EXPECT_EQ(std::ranges::count(fired, Shown(Firing::on_time, 1)), count);
}

struct LooksBack {
  static Verdict on_record(const Event&, TriggerContext& context) {
    context.set_timer(from_millis(0));
    return Verdict::wait;
  }
  static Verdict on_end(TriggerContext&) { return Verdict::fire; }
};

TEST(Triggers, ATimerInThePastDelaysNoWindow) {
  Harness test;
  const auto in = test.input<Event>();
  const auto out =
      firings(test, in.key_by(&Event::key).window(tumbling(10ms)).allowed_lateness(1s).trigger(LooksBack{}));
  for (const long time : {9, 19, 29}) {
    push(in, {{0, 0, time}});
    in.advance_watermark(from_millis(time));
    EXPECT_THAT(out.take(), ElementsAre(Shown(Firing::on_time, 1)));
  }
}

struct UntilZero {
  static Verdict on_record(const Event& event, TriggerContext&) {
    return event.value == 0 ? Verdict::fire_and_purge : Verdict::wait;
  }
};

TEST(Triggers, AGlobalWindowFiresByItsTriggerOrElseAtTheEnd) {
  Context ctx({.parallelism = 1});
  const auto events = ctx.from_collection(Events{{0, 5, 0}, {0, 0, 0}, {0, 0, 0}, {0, 7, 0}});
  const auto size = [](long, Window, long count) { return count; };
  EXPECT_THAT(
      events.key_by(&Event::key).window(global_window()).trigger(UntilZero{}).fold(0L, count_up, size).collect(),
      ElementsAre(2, 1));
  EXPECT_THAT(events.key_by(&Event::key).window(global_window()).fold(0L, count_up, size).collect(), ElementsAre(4));
}

TEST(ProcessingTime, WindowsFollowTheClockAndTheLastFiresAtTheEnd) {
  Harness test;
  const auto in = test.input<Event>();
  const auto out = test.output(count_in(tumbling(1s).in_processing_time(), in));
  const auto visits = firings(test, in.key_by(&Event::key).window(sessions(2s).in_processing_time()));
  in.push({1, 0, 0});
  in.advance_watermark(Timestamp::max() - 1ms);
  test.advance_clock(999ms);
  in.push({1, 0, 0});
  EXPECT_THAT(out.take(), IsEmpty());
  test.advance_clock(1ms);
  EXPECT_THAT(out.take(), ElementsAre(Event(1, 2, 0)));
  test.advance_clock(1998ms);
  EXPECT_THAT(visits.take(), IsEmpty());
  test.advance_clock(1ms);
  EXPECT_THAT(visits.take(), ElementsAre(Shown(Firing::on_time, 2)));
  in.push({1, 0, 0});
  test.finish();
  EXPECT_THAT(out.take(), ElementsAre(Event(1, 1, 2000)));
}

TEST(ProcessingTime, TheRealClockWakesAJobThatHasNoInput) {
  Context ctx;
  const Inlet<Event> inlet;
  std::atomic<long> counted = 0;
  count_in(tumbling(20ms).in_processing_time(), ctx.from_inlet(inlet)).sink([&](const Event& window) {
    counted += window.value;
  });
  const JobHandle job = ctx.start();
  inlet.push({});
  EXPECT_TRUE(eventually([&] { return counted == 1; }));
}

TEST(Windows, CountWindowsThatOverlapMuchOrNotAtAll) {
  for (const auto& [size, slide] : {std::pair(40L, 1L), std::pair(50L, 3L), std::pair(2L, 5L)}) {
    Context ctx({.parallelism = 1});
    Events events;
    Events expected;
    // Enough keys for sweeps, which must not lose a key's count.
    for (long round = 1; round <= 60; ++round) {
      for (long key = 0; key < 1500; ++key) {
        events.push_back({key, 0, 0});
        if (round % slide == 0) expected.push_back({key, std::min(round, size), detail::earliest});
      }
    }
    EXPECT_TRUE(count_in(counting(size, slide), ctx.from_collection(events)).collect() == expected);
  }
}

}  // namespace
}  // namespace weir::test
