#include <atomic>
#include <thread>

#include "support/events.h"
#include "support/tcp_server.h"

namespace weir::test {
namespace {

TEST(Service, AllThatAnInletAcceptedComesOutAfterAStop) {
  Context ctx({.parallelism = 2});
  const Inlet<std::string> inlet(16);
  std::atomic<long> received = 0;
  ctx.from_inlet(inlet).name("In").sink([&](const std::string& text) { received += text.size() == 40; });
  JobHandle job = ctx.start();
  std::atomic<long> accepted = 0;
  {
    std::array<std::jthread, 3> pushers;
    for (std::jthread& pusher : pushers) {
      pusher = std::jthread([&] {
        EXPECT_THAT(error_of([&] {
                      for (;; ++accepted) inlet.push(std::string(40, 'x'));
                    }),
                    HasSubstr("closed"));
      });
    }
    EXPECT_TRUE(eventually([&] { return received > 2000; }));
    job.stop();
  }
  job.wait();
  EXPECT_EQ(received, accepted);
  EXPECT_EQ(job.metrics()["In"].records_out, accepted);
}

TEST(Service, AFullInletRefusesAndAFailedJobReleasesThoseWhoWait) {
  Context ctx;
  const Inlet<std::string> inlet(2);
  std::string text(40, 'x');
  EXPECT_TRUE(inlet.try_push(text) && inlet.try_push(text));
  EXPECT_FALSE(inlet.try_push(std::move(text)));
  EXPECT_EQ(text.size(), 40);  // NOLINT(bugprone-use-after-move): a refusal leaves it

  ctx.from_inlet(inlet).sink([](const std::string&) { throw std::runtime_error("broken"); });
  JobHandle job = ctx.start();
  EXPECT_THAT(error_of([&] {
                for (;;) inlet.push("more");
              }),
              HasSubstr("closed"));
  EXPECT_THAT(error_of([&] { job.wait(); }), AllOf(HasSubstr("broken")));
}

TEST(Service, AJobThatIsRefusedClosesItsInlet) {
  Context ctx;
  const Inlet<Event> inlet;
  count_in(tumbling(1s), ctx.from_inlet(inlet));
  EXPECT_THAT(error_of([&] { std::ignore = ctx.start(); }), HasSubstr("needs event time"));
  EXPECT_THAT(error_of([&] { inlet.push({}); }), HasSubstr("closed"));
}

TEST(Service, TheHandlesDestructorEndsTheJobWellAndJoinsEveryThread) {
  const TempFolder folder;
  TcpServer server;
  Context ctx({.parallelism = 3});
  // A sanitizer starts a thread of its own with the first.
  std::jthread([] {}).join();
  const std::size_t threads = names_in("/proc/self/task").size();
  const auto parse = [](std::string_view line) { return Event{0, 0, std::stol(std::string(line))}; };
  count_in(tumbling(1h), ctx.socket_stream("127.0.0.1", server.port(), parse).with_event_time(time_of, 0ms, Late::fail))
      .write_csv(folder.path(), {.header = Header::none});
  {
    const JobHandle job = ctx.start();
    server.send("1\n2\n");
    EXPECT_TRUE(eventually([&] { return job.metrics()["Count"].watermark == from_millis(1); }));
    EXPECT_THAT(job.metrics()["Socket"].held_back_by, HasSubstr("127.0.0.1:"));
  }
  EXPECT_THAT(part_lines(folder.path()), ElementsAre("0,2,0"));
  EXPECT_TRUE(eventually([&] { return names_in("/proc/self/task").size() <= threads; }));
  EXPECT_EQ(ctx.memory_used(), 0);
}

TEST(OwnSource, SplitsAreSharedOutAndAnEmptyOneIsTriedAgain) {
  for (const Mode mode : {Mode::streaming, Mode::batch}) {
    Context ctx({.parallelism = 2, .mode = mode});
    using Range = std::pair<long, long>;
    const auto read = [waits = 3](Range& range, SourceOutput<long>& out) mutable {
      if (range.first % 1000 == 500 && waits-- > 0) return Read::empty;
      if (range.first == 9999) throw std::runtime_error("unreadable");
      out(range.first++);
      return range.first == range.second ? Read::done : Read::more;
    };
    const SourceOptions options{.bounded = true, .retry_after = 1ms};
    EXPECT_EQ(sorted(ctx.source<long>(std::vector<Range>{{0, 700}, {700, 701}, {701, 2000}}, read, options).collect()),
              count_to(2000));
    EXPECT_THAT(error_of([&] { ctx.source<long>(std::vector<Range>{{9990, 10'000}}, read, options).collect(); }),
                AllOf(HasSubstr("split (9990,10000), now at (9999,10000)"), HasSubstr("unreadable")));
  }
}

struct Summing {
  long sum = 0;

  void operator()(long number) { sum += number; }
  long prepare() const { return sum; }
};

TEST(OwnSink, CommitsOnlyIfTheWholeJobSucceeds) {
  for (const bool fails : {false, true}) {
    Context ctx({.parallelism = 2, .threads = 1, .mode = Mode::batch});
    long committed = 0;
    long aborted = 0;
    const auto numbers = ctx.from_collection(count_to(10)).parallelism(2);
    numbers.two_phase_sink(
        Summing{}, [&](long sum) { committed += sum; },
        [&](long sum) {
          aborted += sum;
          throw std::runtime_error("the other is aborted all the same");
        });
    numbers.rebalance().sink([&](long) {
      EXPECT_EQ(committed, 0);
      if (fails) throw std::runtime_error("elsewhere");
    });
    fails ? void(error_of([&] { ctx.execute(); })) : void(ctx.execute());
    EXPECT_EQ(std::pair(committed, aborted), fails ? std::pair(0L, 45L) : std::pair(45L, 0L));
  }
}

long parse_number(std::string text) { return std::stol(std::exchange(text, "")); }

std::vector<std::string> numbers_with_a_word_every(long step) {
  std::vector<std::string> texts;
  for (long number = 1; number <= 5000; ++number)
    texts.push_back(number % step ? std::to_string(number) : "a word that is no number");
  return texts;
}

TEST(Catching, SetsRecordsAsideWithTheirErrorUpToTheRate) {
  Context ctx({.parallelism = 1});
  const auto check = [](const std::vector<long>& numbers, const std::vector<Failed<std::string>>& failed) {
    EXPECT_EQ(numbers.size(), 4950);
    ASSERT_EQ(failed.size(), 50);
    EXPECT_EQ(failed[0].record, "a word that is no number");
    EXPECT_THAT(failed[0].error, HasSubstr("stol"));
  };
  const auto [rows, bad_rows] = ctx.parallelize(numbers_with_a_word_every(100), 1).map(catching(parse_number, 0.01));
  check(rows.collect(), bad_rows.collect());

  const auto [records, bad_records] =
      ctx.from_collection(numbers_with_a_word_every(100)).map(catching(parse_number, 0.01));
  std::vector<Failed<std::string>> failed;
  bad_records.sink([&](Failed<std::string> failure) { failed.push_back(std::move(failure)); });
  const std::vector<long> numbers = records.collect();
  check(numbers, failed);

  const auto worse = ctx.parallelize(numbers_with_a_word_every(50), 1).map(catching(parse_number, 0.01));
  EXPECT_THAT(error_of([&] { worse.results.count(); }),
              AllOf(HasSubstr("element 549"), HasSubstr("11 of the last 550 records failed"), HasSubstr("stol")));
}

TEST(Catching, DoesNotExcuseAFailureDownstream) {
  Context ctx({.parallelism = 1});
  const auto spread = [](long, Emitter<long>& out) {
    for (long copy = 0; copy < 5000; ++copy) out(copy);
  };
  ctx.from_collection(count_to(3)).flat_map(catching(spread, 1)).results.sink([](long) {
    throw std::runtime_error("full");
  });
  EXPECT_THAT(error_of([&] { ctx.execute(); }), AllOf(HasSubstr("Sink"), HasSubstr("full")));
}

TEST(SideOutputs, MustBeReadAsTheyAreWritten) {
  Context ctx;
  const auto split =
      ctx.from_collection({1L}).process([](long number, Emitter<long>& out) { out(OutputTag<long>{"odd"}, number); });
  EXPECT_THAT(split.side_output(OutputTag<long>{"odd"}).collect(), ElementsAre(1));
  EXPECT_THAT(error_of([&] { split.side_output(OutputTag<Text>{"odd"}).collect(); }),
              HasSubstr("read as another type"));
  EXPECT_THAT(error_of([&] { std::ignore = split.rebalance().side_output(OutputTag<long>{"odd"}); }),
              HasSubstr("straight after"));
}

TEST(Conversion, ABoundedStreamBecomesADatasetAndBack) {
  for (const Mode mode : {Mode::streaming, Mode::batch}) {
    Context ctx({.parallelism = 2, .memory = 1 << 20, .mode = mode});
    const auto rows = ctx.parallelize(count_to(100'000), 5).map([](long n) { return Event{n % 3, 0, n}; });
    // Each partition is a split of its own.
    const Dataset<Event> counts =
        count_in(tumbling(10s), rows.to_stream().with_event_time(time_of, 0ms, Late::fail)).to_dataset();
    EXPECT_EQ(counts.count(), 30);
    EXPECT_EQ(counts.map(&Event::value).reduce(std::plus{}), 100'000);
    EXPECT_EQ(sorted(counts.to_stream().collect()), sorted(counts.collect()));
  }
  Context ctx;
  EXPECT_THAT(error_of([&] { std::ignore = ctx.from_inlet(Inlet<long>()).to_dataset(); }),
              HasSubstr("needs a stream that ends"));
}

}  // namespace
}  // namespace weir::test
