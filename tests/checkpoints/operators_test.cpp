#include <set>
#include <thread>

#include "base/strings.h"
#include "support/recovery.h"

// Each kind of state, through crashes and changes of parallelism.

namespace weir::test {
namespace {

using detail::concat;

class Operators : public Recovery {
 protected:
  void expect_as_undisturbed(const Build& build) {
    const Options disturbed = std::exchange(options, {.parallelism = 2});
    finish(build);
    const Lines expected = output();
    ASSERT_GT(expected.size(), 10);

    options = disturbed;
    out = folder / "disturbed";
    for (const int life : {1, 2, 3, 4, 5}) {
      options.parallelism = 1 + life * 2 % 5;
      options.max_parallelism = 5 + life * 40 % 130;
      life == 3 ? void(save_at(build, count * life / 6)) : crash_after(build, count * life / 6);
      EXPECT_TRUE(std::ranges::includes(expected, output()));
    }
    finish(build);
    EXPECT_TRUE(output() == expected);
  }
};

long key_of(long number) { return number * number % 97; }

TEST_F(Operators, WindowsAndJoins) {
  expect_as_undisturbed([this](Context&, Stream<long> numbers) {
    const auto row = [](long key, Window window, long sum) {
      return concat(key, ' ', to_millis(window.start), ' ', sum);
    };
    const auto keyed = numbers.key_by(key_of);
    union_of<std::string>(
        {keyed.window(sliding(400ms, 20ms)).aggregate(0L, std::plus{}, std::plus{}, row),
         keyed.window(sessions(40ms)).fold(0L, std::plus{}, row),
         keyed.interval_join(keyed, 1ms, 300ms).process([](long a, long b) { return concat(a, '+', b); })})
        .write_text(out, {.size = 20'000});
  });
}

struct Notes {
  ValueState<long> largest;
  ListState<long> all;
  MapState<long, long> recent;
};

/// Keeps a key's numbers in each kind of state, and reports on those that are due at each timer.
Stream<std::string> take_notes(const Stream<long>& numbers, long keys, long period) {
  using Out = KeyedEmitter<long, std::string>;
  return numbers.key_by([=](long number) { return number % keys; })
      .process<std::string, Notes>(
          [=](long number, Notes& notes, Out& out) {
            notes.largest.set(std::max(notes.largest.value_or(0), number));
            notes.all.add(number);
            notes.recent.set(number, 2 * number);
            out.set_timer(from_millis((number / period + 2) * period));
          },
          [=](Timer timer, Notes& notes, Out& out) {
            const long due = to_millis(timer.time) - period;
            long sum = 0;
            notes.recent.erase_if([&](long number, long twice) { return number < due && (sum += twice, true); });
            out(concat(out.key(), ' ', due, ' ', sum, ' ',
                       std::ranges::count_if(notes.all, [=](long n) { return n < due; })));
            if (notes.recent.empty()) notes = {};
          });
}

TEST_F(Operators, ValuesListsMapsAndTimers) {
  expect_as_undisturbed([this](Context&, Stream<long> numbers) { take_notes(numbers, 3, 150).write_text(out); });
}

TEST_F(Operators, StateAndTimersBeyondMemory) {
  count = 120'000;
  options.memory = 3 << 20;
  expect_as_undisturbed(
      [this](Context&, Stream<long> numbers) { take_notes(numbers, 30'011, 40'000).write_text(out); });
}

TEST_F(Operators, KeysThatAreEqualWithOtherBytes) {
  expect_as_undisturbed([this](Context&, Stream<long> numbers) {
    numbers.key_by([](long number) { return std::pair(number % 8, number % 3 == 0 ? -0.0 : 0.0); })
        .map(with_state<long>([](long number, long& seen) {
          const long now = ++seen;
          seen %= 7;
          return concat(number % 8, ' ', now);
        }))
        .write_text(out);
  });
}

TEST_F(Operators, BroadcastStateSideInputsAndDatasets) {
  expect_as_undisturbed([this](Context& ctx, Stream<long> numbers) {
    const auto add = [](long number, std::vector<long>& all) { all.push_back(number); };
    numbers.with_side_input<std::vector<long>>(ctx.from_collection(count_to(5000)), add)
        .map([](long number, const std::vector<long>& all) { return number + std::ssize(all); })
        .union_with(ctx.parallelize(count_to(300), 3).to_stream())
        .write_text(out);
  });
}

TEST_F(Operators, BroadcastStateThatChanges) {
  const Build build = [this](Context&, Stream<long> numbers) {
    using Out = KeyedEmitter<long, long>;
    numbers.key_by([](long number) { return number % 20; })
        .with_broadcast<long>(numbers, [](long number, long& sum) { sum += number; })
        .process<long>([](long, const long&, Out& out) { out.set_timer(from_millis(1'000'000)); },
                       [](Timer, const long& sum, Out& out) { out(sum + out.key()); })
        .write_text(out);
  };
  expect_as_undisturbed(build);
  EXPECT_EQ(output().front(), concat(count * (count - 1) / 2));
}

TEST_F(Operators, LookUpsInFlightAreAskedAgain) {
  std::mutex mutex;
  std::vector<Reply<long>> unanswered;
  bool answers_all = false;
  const Build build = [&](Context&, Stream<long> numbers) {
    const auto ask = [&](long number, const Reply<long>& reply) {
      const std::scoped_lock lock(mutex);
      answers_all || number % 50 != 0 ? reply(number) : unanswered.push_back(reply);
    };
    numbers.async_map<long>(ask, {.capacity = 2000, .timeout = 1h, .ordered = false}).write_text(out);
  };
  crash_after(build, 500);
  options.parallelism = 3;
  crash_after(build, 1000);
  EXPECT_GE(unanswered.size(), 30);
  answers_all = true;
  finish(build);
  EXPECT_EQ(output(), numbers_to(count));
}

TEST_F(Operators, AFunctionsOwnState) {
  struct Summing {
    void operator()(long number) { sum += number; }
    void close() const { *total += sum; }
    long snapshot() const { return sum; }
    void restore(const std::vector<long>& sums) { sum = std::ranges::fold_left(sums, 0L, std::plus{}); }
    std::atomic<long>* total;
    long sum = 0;
  };
  std::atomic<long> total = 0;
  const Build build = [&](Context&, Stream<long> numbers) { numbers.sink(Summing{&total}); };
  for (long limit = 0; const int parallelism : {4, 4, 1, 3}) {
    options.parallelism = parallelism;
    crash_after(build, limit += 400);
  }
  finish(build);
  EXPECT_EQ(total, count * (count - 1) / 2);
}

TEST_F(Operators, ASinkInTwoPhasesCommitsEachRecordOnce) {
  struct Writer {
    void operator()(long number) { numbers.push_back(number); }
    std::vector<long> prepare() { return std::exchange(numbers, {}); }
    std::vector<long> numbers;
  };
  std::set<std::vector<long>> committed;
  const Build build = [&](Context&, Stream<long> numbers) {
    numbers.two_phase_sink(
        Writer{}, [&](const std::vector<long>& token) { committed.insert(token); },
        [&](const std::vector<long>& token) { EXPECT_FALSE(committed.contains(token)); });
  };
  crash_after(build, 700);
  EXPECT_FALSE(committed.empty());
  options.parallelism = 3;
  crash_after(build, 1400);
  finish(build);
  EXPECT_EQ(sorted(std::views::join(committed) | std::ranges::to<std::vector>()), count_to(count));
}

TEST_F(Operators, ASplitKeepsItsWatermark) {
  const Build build = [this](Context&, Stream<long> numbers) { numbers.write_text(out); };
  crash_after(build, 1000);
  live(build, 0, [](JobHandle& job) {
    EXPECT_TRUE(eventually([&] { return job.metrics()["Custom"].watermark > from_millis(900); }));
  });
}

}  // namespace
}  // namespace weir::test
