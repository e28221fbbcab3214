#include <atomic>
#include <mutex>
#include <numeric>
#include <thread>

#include "base/strings.h"
#include "support/events.h"
#include "weir/clock.h"

namespace weir::test {
namespace {

using detail::concat;

long total_of(const Events& counts) {
  return std::ranges::fold_left(std::views::transform(counts, &Event::value), 0L, std::plus{});
}

/// A source with a split for each queue.
class Partitions {
 public:
  explicit Partitions(int count) : queues_(count) {}

  void add(int partition, const Events& events) {
    const std::scoped_lock lock(mutex_);
    queues_[partition].append_range(events);
  }

  /// An event with a negative key ends its split.
  Stream<Event> stream(Context& ctx, const EventTimeOptions& options = {}) {
    const auto read = [this](int& partition, SourceOutput<Event>& out) {
      std::unique_lock lock(mutex_);
      if (queues_[partition].empty()) return Read::empty;
      const Event event = queues_[partition].front();
      queues_[partition].pop_front();
      lock.unlock();
      if (event.key >= 0) out(event);
      return event.key < 0 ? Read::done : Read::more;
    };
    return ctx.source<Event>(std::views::iota(0, static_cast<int>(queues_.size())), read)
        .name("In")
        .with_event_time(time_of, 0ms, Late::fail, options);
  }

 private:
  std::mutex mutex_;
  std::vector<std::deque<Event>> queues_;
};

TEST(EventTime, AQuietSplitHoldsTimeBackByNameUntilItIsIdle) {
  // With three subtasks, one has no split.
  for (const int parallelism : {1, 2, 3}) {
    Harness test({.parallelism = parallelism});
    Partitions partitions(2);
    const auto out = test.output(count_in(tumbling(10ms), partitions.stream(test.context(), {.idle_after = 1min})));
    partitions.add(1, {{0, 0, 1}});
    test.settle();
    test.advance_clock(59s);
    partitions.add(0, {{0, 0, 2}, {0, 0, 25}});
    test.settle();
    EXPECT_THAT(out.take(), IsEmpty());
    EXPECT_EQ(test.metrics()["In"].held_back_by, "split 1");
    EXPECT_EQ(test.metrics()["Count"].watermark, from_millis(0));

    test.advance_clock(1s);
    EXPECT_THAT(out.take(), ElementsAre(Event(0, 2, 0)));
    EXPECT_EQ(test.metrics()["In"].held_back_by, "split 0");

    // It counts again from its next record.
    partitions.add(1, {{0, 0, 26}});
    test.settle();
    partitions.add(0, {{0, 0, 50}});
    test.settle();
    EXPECT_THAT(out.take(), IsEmpty());
    test.finish();
    EXPECT_THAT(out.take(), ElementsAre(Event(0, 2, 20), Event(0, 1, 50)));
  }
}

TEST(EventTime, AnInputThatEndsWhileTheRestAreIdleDoesNotEndTime) {
  for (const bool one_source : {false, true}) {
    Harness test({.parallelism = 2, .chaining = one_source});
    Partitions both(2);
    Partitions other(1);
    const EventTimeOptions options{.idle_after = 1s};
    const auto events = one_source
                            ? both.stream(test.context(), options)
                            : both.stream(test.context(), options).union_with(other.stream(test.context(), options));
    const auto out = test.output(count_in(tumbling(10ms), events.map(std::identity{})));
    both.add(0, {{0, 0, 1}});
    test.settle();
    test.advance_clock(1s);
    (one_source ? both : other).add(one_source ? 1 : 0, {{0, 0, 15}, {-1, 0, 0}});
    test.settle();
    EXPECT_THAT(out.take(), ElementsAre(Event(0, 1, 0)));
    EXPECT_EQ(test.metrics()["Count"].watermark, from_millis(14));
    EXPECT_TRUE(test.metrics()["Count"].idle);

    both.add(0, {{0, 0, 16}, {0, 0, 20}});
    test.settle();
    EXPECT_THAT(out.take(), ElementsAre(Event(0, 2, 10)));
    EXPECT_FALSE(test.metrics()["Count"].idle);
  }
}

TEST(EventTime, TimeSpentBlockedIsNotIdleTime) {
  Context ctx({.parallelism = 1});
  Partitions partitions(2);
  for (long time = 0; time < 2000; ++time) partitions.add(static_cast<int>(time % 2), {{0, 0, time}});
  for (const int partition : {0, 1}) partitions.add(partition, {{-1, 0, 0}});
  const auto stalling = partitions.stream(ctx, {.idle_after = 1ms}).filter([](const Event& event) {
    if (event.time % 400 == 0) std::this_thread::sleep_for(20ms);
    return true;
  });
  EXPECT_EQ(total_of(count_in(tumbling(1ms), stalling).collect()), 2000);
}

TEST(EventTime, TheRealClockMakesAnInletIdle) {
  Context ctx;
  const Inlet<Event> quiet;
  const Inlet<Event> busy;
  std::atomic<long> counted = 0;
  const auto events = ctx.from_inlet(quiet)
                          .with_event_time(time_of, 0ms, Late::fail, {.idle_after = 30ms})
                          .union_with(ctx.from_inlet(busy).with_event_time(time_of, 0ms, Late::fail));
  count_in(tumbling(10ms), events).sink([&](const Event& window) { counted += window.value; });
  const JobHandle job = ctx.start();
  for (const long time : {1, 2, 10}) busy.push({0, 0, time});
  EXPECT_TRUE(eventually([&] { return counted == 2; }));
}

TEST(EventTime, AnOperatorOutsideTheSourcesChainGoesIdleToo) {
  Harness test({.parallelism = 2});
  const Inlet<Event> inlet;
  const auto events = test.context()
                          .from_inlet(inlet)
                          .map(std::identity{})
                          .with_event_time(time_of, 0ms, Late::fail, {.idle_after = 1s});
  const auto out = test.output(count_in(tumbling(10ms), events));
  for (const long time : {1, 10}) inlet.push({0, 0, time});
  test.advance_clock(1s);
  test.advance_clock(999ms);
  EXPECT_THAT(out.take(), IsEmpty());
  test.advance_clock(1ms);
  EXPECT_THAT(out.take(), ElementsAre(Event(0, 1, 0)));
}

TEST(EventTime, ASplitWhoseRecordsAreAllDroppedGoesIdleAndStarvesNoOther) {
  for (const int parallelism : {1, 2}) {
    Context ctx({.parallelism = parallelism});
    const auto read = [](Event& next, SourceOutput<Event>& out) {
      out({next.key, 0, next.time++});
      return Read::more;
    };
    const auto kept =
        ctx.source<Event>(Events{{0, 0, 0}, {1, 0, 0}}, read).filter([](const Event& event) { return event.key == 1; });
    count_in(tumbling(1s), kept.with_event_time(time_of, 0ms, Late::fail, {.idle_after = 20ms}));
    const JobHandle job = ctx.start();
    EXPECT_TRUE(eventually([&] { return job.metrics()["Count"].records_out > 200; }));
  }
}

Event parse(std::string_view line) {
  const long time = std::stol(std::string(line.substr(line.rfind(',') + 1)));
  return {time % 7, 0, time};
}

TEST(EventTime, FilesWithinTheirBoundHaveNoLateRecord) {
  const TempFolder folder;
  Random random(1);
  constexpr long rows = 60'000;
  // Two cover the same time, one is long before them, and one is empty.
  for (const auto& [name, start] : {std::pair("a", 1'000'000L), std::pair("b", 1'000'000L), std::pair("c", 0L)}) {
    std::string text;
    for (long row = 0; row < rows; ++row)
      text += concat("00000000000000000000000000000001,0,", start + row - random.between(0, 50), '\n');
    folder.write(name, text);
  }
  folder.write("d", "");
  for (const int parallelism : {1, 2, 7, 64}) {
    Context ctx({.parallelism = parallelism});
    const auto rows_read = ctx.csv_stream<Event>(folder.path()).with_event_time(time_of, 50ms, Late::fail);
    EXPECT_EQ(total_of(count_in(tumbling(5ms), rows_read).collect()), 3 * rows);
    const auto lines_parsed = ctx.text_stream(folder.path()).map(parse).with_event_time(time_of, 50ms, Late::fail);
    EXPECT_EQ(total_of(count_in(tumbling(5ms), lines_parsed).collect()), 3 * rows);
    const auto dealt_out =
        ctx.text_stream(folder / "a").map(parse).parallelism(3).with_event_time(time_of, 50ms, Late::fail);
    EXPECT_EQ(total_of(count_in(tumbling(5ms), dealt_out).collect()), rows);
  }
}

TEST(EventTime, LateRecordsGoWhereThePolicySays) {
  const auto run = [](Late late) {
    Harness test;
    const auto in = test.input<Event>(late);
    test.output(count_in(tumbling(10ms), in));
    in.advance_watermark(from_millis(9));
    push(in, {{0, 0, 9}, {0, 0, 10}});
    return test.metrics()["Count"].late_records;
  };
  EXPECT_EQ(run(Late::drop), 1);
  EXPECT_THAT(error_of([&] { run(Late::fail); }),
              AllOf(HasSubstr("Count at"), HasSubstr("00:00:00.009"), HasSubstr("is late")));
  EXPECT_THAT(error_of([&] { run(Late::side_output); }), HasSubstr("needs late_to and a reader"));

  std::vector<std::string> warnings;
  Context ctx({.logger = [&](LogLevel level, std::string_view message) {
    if (level == LogLevel::warning) warnings.emplace_back(message);
  }});
  Events events(100'000, {0, 0, 100});
  events.push_back({0, 0, 0});
  count_in(tumbling(10ms), ctx.from_collection(events).with_event_time(time_of, 0ms, Late::drop)).collect();
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("dropped 1 late record")));
  EXPECT_THAT(error_of([&] { count_in(tumbling(10ms), ctx.from_collection(events)).collect(); }),
              HasSubstr("call with_event_time"));
}

TEST(EventTime, ARecordFromTheFutureMovesTimeOnlyIfNoLimitIsStated) {
  for (const bool limited : {true, false}) {
    Harness test;
    Partitions partitions(1);
    const auto events =
        partitions.stream(test.context(), {.max_ahead = limited ? std::optional<Duration>(1min) : std::nullopt});
    const auto out = test.output(events);
    for (const long time : {10L, 31'536'000'010L}) {
      partitions.add(0, {{0, 0, time}});
      test.settle();
    }
    const OperatorMetrics source = test.metrics()["In"];
    EXPECT_EQ(out.take().size(), 2);
    EXPECT_EQ(source.future_records, limited);
    EXPECT_EQ(source.largest_jump, limited ? 0h : 365 * 24h);
    EXPECT_EQ(source.watermark, from_millis(limited ? 9 : 31'536'000'009));
  }
}

TEST(EventTime, WithNoDelayAllRecordsOfOneInstantCount) {
  Harness test;
  Partitions partitions(1);
  const auto out = test.output(count_in(tumbling(1ms), partitions.stream(test.context())));
  for (const long time : {5, 5, 5, 6}) {
    partitions.add(0, {{0, 0, time}});
    test.settle();
  }
  EXPECT_THAT(out.take(), ElementsAre(Event(0, 3, 5)));
}

/// How far the fast one of two endless splits gets while the slow one is stuck at its start with a backlog.
long lead_while_stuck(const EventTimeOptions& options, long enough) {
  Context ctx({.parallelism = 2});
  std::atomic<long> fast = 0;
  std::atomic<bool> stuck = false;
  std::atomic<bool> released = false;
  const auto read = [&](Event& next, SourceOutput<Event>& out) {
    if (next.key == 0 && next.time == 1000) {
      stuck = true;
      released.wait(false);
    }
    if (next.key == 1 && next.time > 0 && !stuck) return Read::empty;
    if (next.key == 1) fast = next.time;
    out(next);
    ++next.time;
    return Read::more;
  };
  count_in(tumbling(1s),
           ctx.source<Event>(Events{{0, 0, 0}, {1, 0, 0}}, read).with_event_time(time_of, 0ms, Late::fail, options))
      .sink([](Event) {});
  const JobHandle job = ctx.start();
  long lead = 0;
  EXPECT_TRUE(eventually([&] {
    std::this_thread::sleep_for(100ms);
    return (std::exchange(lead, fast) == fast && stuck && lead > 0) || lead > enough;
  }));
  released = true;
  released.notify_all();
  EXPECT_TRUE(eventually([&] { return fast > lead + 200'000; }));
  return lead;
}

TEST(EventTime, ASplitThatIsFarAheadPausesUntilTheSlowestCatchesUp) {
  EXPECT_LT(lead_while_stuck({}, 500'000), 200'000);
  EXPECT_LT(lead_while_stuck({.max_drift = 5s}, 500'000), 7000);
  EXPECT_GT(lead_while_stuck({.align = false}, 500'000), 500'000);
}

TEST(EventTime, ASplitWithNothingToReadPausesNoOther) {
  Context ctx({.parallelism = 2});
  Partitions partitions(2);
  partitions.add(0, {{0, 0, 0}});
  for (long time = 0; time < 300'000; ++time) partitions.add(1, {{0, 0, time}});
  count_in(tumbling(1min), partitions.stream(ctx)).sink([](Event) {});
  const JobHandle job = ctx.start();
  EXPECT_TRUE(eventually([&] { return job.metrics()["Count"].records_in == 300'001; }));
}

TEST(EventTime, TimestampsAndWatermarksKeepTheirOrderThroughADeepChain) {
  on_small_stack([] {
    Harness test;
    const auto in = test.input<Event>(Late::fail);
    Stream<Event> events = in;
    for (int step = 0; step < 20'000; ++step) events = events.map(std::identity{});
    const auto out = test.output(count_in(tumbling(10ms), events));
    push(in, {{0, 0, 3}, {0, 0, 13}});
    in.advance_watermark(from_millis(9));
    EXPECT_THAT(out.take(), ElementsAre(Event(0, 1, 0)));
  });
}

}  // namespace
}  // namespace weir::test
