#include <atomic>
#include <future>
#include <thread>

#include "support/helpers.h"
#include "weir/context.h"
#include "weir/words.h"

namespace weir::test {
namespace {

using namespace std::chrono_literals;

struct BadWord : std::runtime_error {
  BadWord() : std::runtime_error("two\nlines") {}
};

Text reject_bad(const Text& word) { return word == "bad" ? throw BadWord() : word; }

TEST(Failure, NamesTheOperatorTheLineAndTheCauseAndNestsTheException) {
  const TempFolder folder;
  for (const int bad_line : {1, 2, 777, 31'000, 50'000}) {
    std::string text;
    for (int line = 1; line <= 50'000; ++line)
      text += line == bad_line ? "not so bad\r\n" : line % 3 ? "a few good words\n" : "\n";
    const std::string path = folder.write("in.txt", text);
    Context ctx({.parallelism = 3});
    const auto words = ctx.text_file(path)
                           .filter([](const Text& line) { return !line.empty(); })
                           .flat_map(weir::words)
                           .map(std::identity{});
    const auto line = std::to_string(std::source_location::current().line() + 2);
    try {
      words.map(reject_bad).name("check").collect();
      FAIL();
    } catch (const JobError& error) {
      EXPECT_EQ(error.operator_name(), "check at failure_test.cpp:" + line);
      EXPECT_THAT(error.position(),
                  testing::StartsWith("line " + std::to_string(bad_line) + " of " + path + " (partition "));
      EXPECT_EQ(error.what(), error.operator_name() + " failed on " + error.position() + ": two\\nlines");
      EXPECT_THROW(std::rethrow_if_nested(error), BadWord);
    }
  }
}

TEST(Failure, AfterAnExchangeNamesTheRecordAndSubtask) {
  Context ctx({.parallelism = 1});
  ctx.from_collection({"good", "good", "bad"}).rebalance().sink(reject_bad).name("check");
  EXPECT_THAT(error_of([&] { ctx.execute(); }),
              AllOf(HasSubstr("Sink: check at "), HasSubstr("record 3 of the exchange before it (subtask 0)")));
}

TEST(Failure, OfAKeySelectorBlamesTheKeyBy) {
  Context ctx({.parallelism = 2});
  ctx.from_collection({"good", "bad"}).key_by(reject_bad).sink([](const Text&) {});
  EXPECT_THAT(error_of([&] { ctx.execute(); }),
              AllOf(testing::StartsWith("key_by at "), HasSubstr("element 1 of the collection")));
}

TEST(Failure, StandsEvenIfAFunctionUpstreamCatchesEverything) {
  Context ctx;
  const auto careless = ctx.parallelize({1}, 1).flat_map([](int, Emitter<Text>& out) {
    for (const char* word : {"bad", "good"}) {
      try {
        out(word);
        out.flush();
      } catch (...) {
        continue;
      }
    }
  });
  EXPECT_THAT(error_of([&] { careless.map(reject_bad).collect(); }), testing::StartsWith("map at "));
}

TEST(Failure, MayBeAnythingAndMayComeFromOpenOrClose) {
  struct Fragile {
    bool at_open;
    void open() const {
      if (at_open) throw 7;
    }
    long operator()(long number) const { return number; }
    static void close() { throw std::string("at close"); }
  };
  Context ctx;
  const auto numbers = ctx.parallelize({1L}, 1);
  EXPECT_THAT(error_of([&] { numbers.map(Fragile{true}).collect(); }), HasSubstr("partition 0: it threw something"));
  EXPECT_THAT(error_of([&] { numbers.map(Fragile{false}).collect(); }), HasSubstr("partition 0: at close"));
  EXPECT_THAT(numbers.collect(), ElementsAre(1));
}

TEST(Failure, AJobInsideAJobIsRefused) {
  Context ctx({.threads = 1});
  const auto numbers = ctx.parallelize({1L});
  EXPECT_THAT(error_of([&] { numbers.map([=](long) { return numbers.collect().size(); }).collect(); }),
              HasSubstr("inside a function"));
}

void emit_for_ever(long, Emitter<long>& out) {
  for (long number = 0;; ++number) out(number);
}

TEST(Failure, StopsTasksThatWouldNeverEnd) {
  Context ctx({.parallelism = 3});
  ctx.from_collection(count_to(3)).flat_map(emit_for_ever).rebalance().sink([](long number) {
    if (number == 100'000) throw BadWord();
  });
  EXPECT_THROW(ctx.execute(), JobError);
  EXPECT_EQ(ctx.memory_used(), 0);
}

TEST(Failure, StateBeyondTheBudgetIsAClearError) {
  Context ctx({.parallelism = 1, .memory = 4 << 20});
  const auto hoard = with_state<std::vector<std::string>>([](long, std::vector<std::string>& kept) {
    kept.emplace_back(1000, 'x');
    return kept.size() > 100'000 ? throw BadWord() : true;
  });
  ctx.from_collection({0L}).flat_map(emit_for_ever).key_by([](long number) { return number % 3; }).filter(hoard);
  EXPECT_THAT(error_of([&] { ctx.execute(); }), AllOf(HasSubstr("memory budget of 4 MiB"), HasSubstr("keyed state")));
}

/// Cancels a job once `started` is set, and expects it to end that way.
void expect_cancelled(Context& ctx, const std::atomic<bool>& started, const std::function<void()>& job) {
  auto running = std::async(std::launch::async, job);
  ASSERT_TRUE(eventually([&] { return started.load(); }));
  EXPECT_TRUE(ctx.cancel());
  EXPECT_THROW(running.get(), Cancelled);
  EXPECT_FALSE(ctx.cancel());
}

TEST(Cancel, ComesBetweenRecordsOfASlowFunction) {
  Context ctx({.threads = 1});
  std::atomic<bool> started = false;
  int calls = 0;
  const auto slow = ctx.parallelize(count_to(100'000), 4).filter(per_task([&](const TaskInfo& task) {
    return [&, stop = task.stop](long) {
      started = true;
      EXPECT_TRUE(eventually([&] { return stop.stop_requested(); }));
      std::this_thread::sleep_for(50ms);
      return ++calls < 0;
    };
  }));
  expect_cancelled(ctx, started, [&] { slow.collect(); });
  EXPECT_LT(calls, 5);
  EXPECT_THAT(ctx.parallelize({1L}).collect(), ElementsAre(1));
}

TEST(Cancel, WakesProducersThatBackPressureHolds) {
  Context ctx({.parallelism = 2});
  std::atomic<bool> started = false;
  ctx.from_collection(count_to(2)).flat_map(emit_for_ever).rebalance().sink([&](long) {
    std::this_thread::sleep_for(50ms);
    started = true;
  });
  expect_cancelled(ctx, started, [&] { ctx.execute(); });
}

}  // namespace
}  // namespace weir::test
