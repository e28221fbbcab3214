#include <atomic>
#include <map>
#include <thread>

#include "support/events.h"

namespace weir::test {
namespace {

using Out = KeyedEmitter<long, Event>;

/// Each record sets a timer at its value, in processing time if its key is odd. A timer sets another `again` later.
Stream<Event> alarms(const Stream<Event>& events, std::optional<Duration> again = {}) {
  return events.key_by(&Event::key)
      .process<Event>(
          [](const Event& event, Out& out) {
            out.set_timer(from_millis(event.value), event.key % 2 ? TimeDomain::processing : TimeDomain::event);
          },
          [=](Timer timer, Out& out) {
            out({out.key(), to_millis(out.now()), to_millis(timer.time)});
            if (again) out.set_timer(timer.time + *again, timer.domain);
          });
}

TEST(Timers, EachDomainFiresByItsOwnTime) {
  Harness test;
  const auto in = test.input<Event>();
  const auto out = test.output(alarms(in));
  push(in, {{0, 100, 0}, {1, 100, 0}, {1, 50, 0}, {1, 50, 0}, {3, 70, 0}});
  test.advance_clock(70ms);
  EXPECT_THAT(out.take(), ElementsAre(Event(1, 70, 50), Event(3, 70, 70)));
  in.advance_watermark(from_millis(100));
  EXPECT_THAT(out.take(), ElementsAre(Event(0, 70, 100)));
  push(in, {{5, 10, 0}});
  EXPECT_THAT(out.take(), ElementsAre(Event(5, 70, 10)));
}

TEST(Timers, AtTheEndThoseInProcessingTimeFireOnce) {
  Harness test;
  const auto in = test.input<Event>();
  const auto out = test.output(alarms(in, 10ms));
  push(in, {{1, 10, 0}, {1, 500, 0}});
  test.advance_clock(25ms);
  test.finish();
  EXPECT_THAT(out.take(), ElementsAre(Event(1, 25, 10), Event(1, 25, 20), Event(1, 25, 30), Event(1, 25, 500)));
}

TEST(Timers, ManyKeysFireInOrderOfTime) {
  Random random(1);
  Events events;
  for (long key = 0; key < 100'000; key += 2) events.push_back({key, key + random.between(0, 30'000), key});
  Context ctx({.parallelism = 1});
  const Events fired = alarms(ctx.from_collection(events).with_event_time(time_of, 0ms, Late::fail)).collect();
  EXPECT_EQ(fired.size(), events.size());
  EXPECT_TRUE(std::ranges::is_sorted(fired, {}, &Event::time));
}

TEST(Timers, AnEndlessBurstCanBeCancelled) {
  Context ctx;
  std::atomic<long> fired = 0;
  alarms(ctx.from_collection(Events{{0, 0, 0}}), 1ms).sink([&](Event) { ++fired; });
  JobHandle job = ctx.start();
  EXPECT_TRUE(eventually([&] { return fired > 10'000; }));
  job.cancel();
  EXPECT_THROW(job.wait(), Cancelled);
}

struct Recent {
  ValueState<long> first{10s};
  ListState<long> list{20s};
  MapState<long, long> map{30s};
  long kept = 0;
};

TEST(State, ElementsExpireOneByOne) {
  Harness test;
  const auto in = test.input<Event>();
  using Seen = std::tuple<long, std::vector<long>, std::size_t, long>;
  const auto out = test.output(in.key_by(&Event::key).map(with_state<Recent>([](const Event& event, Recent& recent) {
    if (!recent.first) recent.first.set(event.value);
    recent.list.add(event.value);
    recent.map.set(event.value % 3, event.value);
    return Seen(*recent.first, {recent.list.begin(), recent.list.end()}, recent.map.size(), ++recent.kept);
  })));
  for (const long second : {0, 9, 10, 21, 41, 51}) {
    test.set_clock(from_millis(1000 * second));
    in.push({0, second, 0});
  }
  EXPECT_THAT(out.take(), ElementsAre(Seen(0, {0}, 1, 1), Seen(0, {0, 9}, 1, 2), Seen(10, {0, 9, 10}, 2, 3),
                                      Seen(21, {9, 10, 21}, 2, 4), Seen(41, {41}, 2, 5), Seen(51, {41, 51}, 2, 6)));
}

TEST(State, ASlowFunctionHoldsUpNeitherTimersNorExpiry) {
  struct Once {
    ValueState<bool> fresh{10ms};
    bool started = false;
    bool fired = false;
  };
  Context ctx({.parallelism = 1});
  // All come in one batch, and each takes a while until both have happened.
  const auto on_record = [](const Event&, Once& once, Out& out) {
    if (!std::exchange(once.started, true)) {
      once.fresh.set(true);
      out.set_timer(out.now() + 10ms, TimeDomain::processing);
    }
    once.fired && !once.fresh ? out(Event{}) : std::this_thread::sleep_for(5ms);
  };
  const auto on_timer = [](Timer, Once& once, Out&) { once.fired = true; };
  const auto after_both =
      ctx.from_collection(Events(500)).key_by(&Event::key).process<Event, Once>(on_record, on_timer);
  EXPECT_THAT(after_both.collect(), Not(IsEmpty()));
}

TEST(State, ItsFieldsSurviveEncoding) {
  Recent recent;
  recent.first.set(1);
  recent.list.add(2);
  recent.map.set(3, 4);
  const auto copy = decode<Recent>(encode(recent));
  EXPECT_EQ(std::tuple(*copy.first, copy.list[0], copy.map.value_or(3, 0)), std::tuple(1, 2, 4));
}

TEST(State, MemoryStaysFlatAsKeysComeAndGo) {
  Context ctx({.parallelism = 1});
  std::array<std::size_t, 2> peak{};
  constexpr long count = 600'000;
  const auto read = [&](long& next, SourceOutput<Event>& out) {
    peak[next > count / 3] = std::max(peak[next > count / 3], ctx.memory_used());
    out({next / 2 * 2, next + 10, next});
    return ++next == count ? Read::done : Read::more;
  };
  const auto events =
      ctx.source<Event>(std::vector{0L}, read, {.bounded = true}).with_event_time(time_of, 0ms, Late::fail);
  const auto keyed = events.key_by(&Event::key);
  const auto ignore = [](const auto&) {};
  alarms(events).sink(ignore);
  count_in(sliding(20ms, 10ms), events).sink(ignore);
  keyed.interval_join(keyed, -5ms, 5ms).process([](const Event& first, const Event&) { return first; }).sink(ignore);
  keyed.filter(with_state<bool>([](const Event&, bool& open) { return open = !open; })).sink(ignore);
  ctx.execute();
  // Each operator would otherwise hold three times as much by the end, which is over 60 MiB in all.
  EXPECT_LT(peak[1], 2 * peak[0]);
  EXPECT_LT(peak[1], 40 << 20);
}

TEST(State, KeysThatAreNeverSeenAgainExpireToo) {
  Harness test;
  const auto in = test.input<long>();
  struct Seen {
    ValueState<bool> lately{1s};
  };
  const auto keys = in.flat_map([](long round) { return std::views::iota(round * 5000, (round + 1) * 5000); });
  keys.key_by(std::identity{}).process<long, Seen>([](long, Seen& seen, auto&) { seen.lately.set(true); });
  for (long round = 0; round < 40; ++round) {
    in.push(round);
    test.advance_clock(1s);
  }
  EXPECT_LT(test.context().memory_used(), 3 << 20);
}

TEST(TwoInputs, ShareAKeysStateAndWaitForTheSlowerWatermark) {
  Harness test({.parallelism = 2});
  const auto orders = test.input<Event>();
  const auto payments = test.input<long>();
  const auto unpaid = orders.key_by(&Event::key)
                          .connect(payments.key_by(std::identity{}))
                          .process<Event, std::optional<Event>>(
                              [](Event order, std::optional<Event>& open, Out& out) {
                                open = order;
                                out.set_timer(out.timestamp() + 10ms);
                              },
                              [](long, std::optional<Event>& open, Out&) { open.reset(); },
                              [](Timer, std::optional<Event>& open, Out& out) {
                                if (open) out(*std::exchange(open, std::nullopt));
                              });
  const auto out = test.output(unpaid);
  push(orders, {{1, 0, 0}, {2, 0, 0}});
  orders.advance_watermark(from_millis(100));
  payments.push(1, from_millis(5));
  EXPECT_THAT(out.take(), IsEmpty());
  payments.close();
  EXPECT_THAT(out.take(), ElementsAre(Event(2, 0, 0)));
}

struct Gate {
  long threshold = 0;

  void on_first(long number, Emitter<long>& out) const {
    if (number >= threshold) out(number);
  }
  void on_second(const Event& setting, Emitter<long>&) { threshold = setting.value; }
};

TEST(TwoInputs, OneObjectMayTakeBoth) {
  Harness test;
  const auto numbers = test.input<long>();
  const auto settings = test.input<Event>();
  const auto out = test.output(numbers.connect(settings).process<long>(Gate{}));
  numbers.push(1);
  settings.push({0, 5, 0});
  for (const long number : {2, 7}) numbers.push(number);
  EXPECT_THAT(out.take(), ElementsAre(1, 7));
}

using Prices = std::map<long, long>;
void set_price(const Event& price, Prices& prices) { prices[price.key] = price.value; }

TEST(Broadcast, EverySubtaskHasTheRulesAndTheyDoNotHoldTimeBack) {
  Harness test({.parallelism = 3});
  const auto in = test.input<Event>();
  const Inlet<Event> prices;
  const auto priced =
      in.key_by(&Event::key)
          .with_broadcast<Prices>(test.context().from_inlet(prices), set_price)
          .process<Event, long>(
              [](const Event&, long& count, const Prices&, Out& out) {
                ++count;
                out.set_timer(from_millis(10));
              },
              [](Timer, long& count, const Prices& now, Out& out) { out({out.key(), count * now.at(0), 0}); });
  const auto out = test.output(priced);
  prices.push({0, 5, 0});
  push(in, {{1, 0, 0}, {2, 0, 0}, {3, 0, 0}, {3, 0, 0}});
  prices.push({0, 7, 0});
  test.settle();
  in.advance_watermark(from_millis(10));
  EXPECT_THAT(sorted(out.take()), ElementsAre(Event(1, 7, 0), Event(2, 7, 0), Event(3, 14, 0)));
}

TEST(SideInput, LoadsFirstEvenFromTheStreamThatItInforms) {
  for (const Mode mode : {Mode::streaming, Mode::batch}) {
    Context ctx({.parallelism = 2, .memory = 4 << 20, .mode = mode});
    constexpr long count = 300'000;
    const auto events = ctx.from_collection(count_to(count))
                            .map([](long n) { return Event{0, n, n}; })
                            .parallelism(1)
                            .with_event_time(time_of, 0ms, Late::fail);
    const auto shares = events.with_side_input<long>(events, [](const Event&, long& all) { ++all; })
                            .filter([=](const Event&, long all) { return all == count; });
    EXPECT_THAT(count_in(tumbling(1h), shares).collect(), ElementsAre(Event(0, count, 0)));
  }
  Context ctx;
  ctx.from_collection(Events{})
      .with_side_input<Prices>(ctx.from_inlet(Inlet<Event>()), set_price)
      .map([](Event event, const Prices&) { return event; });
  EXPECT_THAT(error_of([&] { ctx.execute(); }), HasSubstr("side input has no end"));
}

TEST(SideInput, IsNotPausedForBeingAhead) {
  Context ctx({.parallelism = 1});
  const Inlet<Event> history;
  const Events table(300'000, {0, 0, 1'000'000});
  const EventTimeOptions options{.max_drift = 1s};
  ctx.from_inlet(history)
      .with_event_time(time_of, 0ms, Late::fail)
      .with_side_input<long>(ctx.from_collection(table).with_event_time(time_of, 0ms, Late::fail, options),
                             [](const Event&, long& all) { ++all; })
      .map([](const Event&, long all) { return all; })
      .name("Informed");
  history.push({});
  const JobHandle job = ctx.start();
  EXPECT_TRUE(eventually([&] { return job.metrics()["Informed"].records_out == 1; }));
}

TEST(IntervalJoin, AgreesWithANaiveModel) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    Random random(seed);
    const int keys = random.pick(std::array{1, 30, 3000});
    const int lower = random.between(-40, 20);
    const int upper = lower + random.between(0, 40);
    std::array<Events, 2> sides;
    for (Events& side : sides) {
      for (long row = random.pick(std::array{0, 2500}); row > 0; --row)
        side.push_back({random.between(1, keys), row, std::ssize(side) - random.between(0, 100)});
    }
    Events expected;
    for (const Event& first : sides[0]) {
      for (const Event& second : sides[1]) {
        if (first.key == second.key && second.time - first.time >= lower && second.time - first.time <= upper)
          expected.push_back({first.value, second.value, std::max(first.time, second.time)});
      }
    }
    Context ctx({.parallelism = random.between(1, 3), .mode = random.pick(std::array{Mode::streaming, Mode::batch})});
    const auto keyed = [&](const Events& side) {
      const auto read = [&](std::size_t& next, SourceOutput<Event>& out) {
        if (next == side.size()) return Read::done;
        out(side[next], time_of(side[next]));
        if (++next % 50 == 0) out.watermark(from_millis(static_cast<long>(next) - 101));
        return Read::more;
      };
      return ctx.source<Event>(std::vector{0UZ}, read, {.bounded = true, .late = Late::fail}).key_by(&Event::key);
    };
    const auto pairs = keyed(sides[0])
                           .interval_join(keyed(sides[1]), Duration(lower), Duration(upper))
                           .process([](const Event& first, const Event& second, Emitter<Event>& out) {
                             out({first.value, second.value, to_millis(out.timestamp())});
                           });
    ASSERT_TRUE(sorted(pairs.collect()) == sorted(expected)) << "seed " << seed;
  }
}

TEST(IntervalJoin, SetsLateRecordsOfEachSideAside) {
  Harness test;
  const auto firsts = test.input<Event>(Late::side_output);
  const auto seconds = test.input<Event>();
  const OutputTag<Event> first_late{"first"};
  const OutputTag<Event> second_late{"second"};
  const auto pairs = firsts.key_by(&Event::key)
                         .interval_join(seconds.key_by(&Event::key), 0ms, 5ms)
                         .late_to(first_late, second_late)
                         .process([](const Event&, const Event& second) { return second; });
  const std::array outputs{test.output(pairs), test.output(pairs.side_output(first_late)),
                           test.output(pairs.side_output(second_late))};
  push(firsts, {{0, 0, 5}});
  for (const auto& input : {firsts, seconds}) input.advance_watermark(from_millis(10));
  push(firsts, {{0, 1, 9}});
  push(seconds, {{0, 2, 9}, {0, 3, 10}});
  EXPECT_THAT(outputs[0].take(), ElementsAre(Event(0, 3, 10)));
  EXPECT_THAT(outputs[1].take(), ElementsAre(Event(0, 1, 9)));
  EXPECT_THAT(outputs[2].take(), ElementsAre(Event(0, 2, 9)));
}

TEST(BatchMode, KeyedStateLargerThanMemorySpills) {
  constexpr long keys = 150'000;
  const auto run = [](Mode mode, bool stamped) {
    Context ctx({.parallelism = 2, .threads = 2, .memory = 2 << 20, .mode = mode});
    auto events = ctx.from_collection(count_to(3 * keys)).map([](long n) { return Event{n % keys, 1, -n}; });
    if (stamped) events = events.with_event_time(time_of, 0ms, Late::fail);
    const auto thirds =
        events.key_by(&Event::key).filter(with_state<int>([](const Event&, int& seen) { return ++seen == 3; }));
    return sorted(thirds.collect());
  };
  EXPECT_EQ(run(Mode::streaming, false).size(), keys);
  EXPECT_EQ(run(Mode::batch, false).size(), keys);
  const Events newest = run(Mode::automatic, true);
  EXPECT_EQ(newest.size(), keys);
  EXPECT_TRUE(std::ranges::all_of(newest, [](const Event& event) { return event.time == -event.key; }));
}

TEST(BatchMode, AReduceGivesOnlyItsFinalTotalsAndTimersFireAfterAllRecords) {
  Context ctx({.parallelism = 1, .mode = Mode::batch});
  const auto events =
      ctx.from_collection(Events{{0, 1, 9}, {2, 5, 2}, {0, 2, 3}}).with_event_time(time_of, 0ms, Late::fail);
  const auto digest = [](Event total, const Event& next) {
    return Event{total.key, 10 * total.value + next.value, next.time};
  };
  EXPECT_THAT(sorted(events.key_by(&Event::key).reduce(digest).collect()),
              ElementsAre(Event(0, 21, 9), Event(2, 5, 2)));
  EXPECT_EQ(alarms(events).collect().size(), 3);
}

}  // namespace
}  // namespace weir::test
