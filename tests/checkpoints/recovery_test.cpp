#include "support/recovery.h"

#include <filesystem>
#include <fstream>
#include <thread>

#include "base/strings.h"
#include "support/watched_files.h"
#include "weir/savepoint.h"

namespace weir::test {
namespace {

using detail::concat;
using testing::Contains;
using testing::StartsWith;
namespace fs = std::filesystem;

class Checkpoints : public Recovery {
 protected:
  Lines files_like(std::string_view prefix) const {
    Lines names = names_in(options.checkpoint.dir);
    std::erase_if(names, [=](const std::string& name) { return !name.starts_with(prefix); });
    for (std::string& name : names) name = concat(options.checkpoint.dir, '/', name);
    return names;
  }

  /// Gives each number once, by way of its key's count.
  Build counting = [this](Context&, Stream<long> numbers) {
    numbers.key_by([](long number) { return number % 10; })
        .map(with_state<long>([](long number, long& seen) { return number % 10 + 10 * seen++; }))
        .write_text(out, roll);
  };
  RollOptions roll;
};

TEST_F(Checkpoints, AFinishedRunSaysSoAndChangesNothing) {
  finish(counting);
  const Lines parts = names_in(out);
  EXPECT_EQ(finish(counting)["Map"].records_in, 0);
  EXPECT_THAT(log(), HasSubstr("has already finished"));
  EXPECT_EQ(names_in(out), parts);
  EXPECT_EQ(output(), numbers_to(count));

  fs::remove_all(out);
  EXPECT_THAT(error_of([&] { finish(counting); }), HasSubstr("to start over, remove the checkpoint folder too"));
}

TEST_F(Checkpoints, AJobThatDiedBeforeItsFirstStartsOver) {
  options.checkpoint.interval = 1h;
  roll.size = 100;
  live(counting, 1000, crash);
  EXPECT_THAT(output(), IsEmpty());
  finish(counting);
  EXPECT_EQ(output(), numbers_to(count));
  EXPECT_THAT(names_in(out), Not(Contains(StartsWith("_temporary"))));
}

TEST_F(Checkpoints, ASecondCopyOfAJobIsRefused) {
  live(counting, 1000,
       [&](JobHandle&) { EXPECT_THAT(error_of([&] { finish(counting); }), HasSubstr("is in use by another job")); });
  finish(counting);
  EXPECT_EQ(output(), numbers_to(count));
}

TEST_F(Checkpoints, CleaningUpNeverTakesWhatAKeptOneNeeds) {
  // Every moment before a removal is one at which the process could be killed.
  int removals = 0;
  options.file_system = std::make_shared<WatchedFiles>([&](std::string_view operation, const std::string& path) {
    if (operation != "remove" || !path.contains("/segment-")) return;
    fs::remove(path);
    ++removals;
    for (const std::string& kept : files_like("checkpoint-")) EXPECT_NO_THROW(Savepoint{kept});
  });
  options.checkpoint.kept = 2;
  for (long limit = 100; limit < count; limit += 100) crash_after(counting, limit);
  finish(counting);
  EXPECT_GT(removals, 20);
  EXPECT_EQ(files_like("checkpoint-").size(), 2);
  EXPECT_LT(files_like("segment-").size(), 40);
}

TEST_F(Checkpoints, ADamagedOneIsPassedOverIfItCommittedNothing) {
  options.checkpoint.kept = 1000;
  for (const char* victim : {"checkpoint-", "segment-"}) {
    options.checkpoint.dir = folder / victim;
    out = folder / concat("out-", victim);
    live(counting, 1000, [](JobHandle& job) { await_checkpoint(job), crash(job); });
    for (const std::string& path : files_like(victim)) {
      if (victim == std::string_view("segment-") ? fs::file_size(path) > 0 : path == files_like(victim).back())
        damage(path);
    }
    finish(counting);
    EXPECT_EQ(output(), numbers_to(count));
  }
  EXPECT_THAT(log(), AllOf(HasSubstr("checkpoint-00"), HasSubstr("segment-"), HasSubstr("fails its checksum"),
                           HasSubstr("going back")));
}

TEST_F(Checkpoints, ADamagedOneThatCommittedOutputIsRefused) {
  crash_after(counting, 500);
  save_at(counting, 1000);
  const std::string newest = files_like("checkpoint-").back();
  const std::string whole = read_file(newest);
  for (std::size_t size = 0; size < whole.size(); size += size < 30 ? 1 : 97) {
    fs::resize_file(newest, size);
    EXPECT_THAT(error_of([&] { finish(counting); }), HasSubstr("an earlier one would repeat output"));
    std::ofstream(newest) << whole;
  }
  finish(counting);
  EXPECT_EQ(output(), numbers_to(count));
}

TEST_F(Checkpoints, TheyCostWhatChangedAndNotWhatThereIs) {
  struct Large {
    MapState<long, long> map;
    ListState<long> list;
  };
  count = 100'000;
  options.checkpoint.interval = 1h;
  Tap tap(count);
  Context ctx(options);
  const Stream<long> numbers = tap.attach(ctx);
  numbers.key_by(std::identity{}).map(with_state<long>([](long, long& seen) { return ++seen; })).sink([](long) {});
  numbers.key_by([](long) { return 0; })
      .map(with_state<Large>([](long number, Large& large) {
        large.map.set(number, number);
        large.list.add(number);
        return number;
      }))
      .sink([](long) {});
  JobHandle job = ctx.start();
  const auto bytes_up_to = [&](long limit) {
    tap.open_to(limit);
    tap.await();
    job.savepoint(folder / "savepoints");
    return job.metrics().checkpoints.last_bytes;
  };
  EXPECT_GT(bytes_up_to(count - 10), 5'000'000);
  EXPECT_THAT(bytes_up_to(count), AllOf(testing::Gt(500), testing::Lt(2000)));
}

TEST_F(Checkpoints, TheyGoOnAfterSomeTasksHaveEnded) {
  const Build build = [this](Context& ctx, Stream<long> numbers) {
    numbers.filter([](long number) { return number >= 10; })
        .union_with(ctx.from_collection(count_to(10)))
        .write_text(out);
    ctx.from_collection(count_to(10)).name("few").write_text(folder / "few").name("done early");
  };
  live(build, 1000, [&](JobHandle& job) {
    ASSERT_TRUE(eventually([&] { return job.metrics()["done early"].watermark == Timestamp::max(); }));
    await_checkpoint(job);
    EXPECT_EQ(sorted(part_lines(folder / "few")), numbers_to(10));
    crash(job);
  });
  options.parallelism = 3;
  finish(build);
  EXPECT_EQ(output(), numbers_to(count));
  EXPECT_EQ(sorted(part_lines(folder / "few")), numbers_to(10));
}

TEST_F(Checkpoints, UnderBackPressureLittleIsInFlightAndTheSlowTaskIsNamed) {
  std::atomic<bool> stuck = false;
  Context ctx(options);
  ctx.from_collection(count_to(2'000'000))
      .rebalance()
      .map(std::identity{})
      .rebalance()
      .sink([&](long) {
        do std::this_thread::sleep_for(1ms);
        while (stuck);
      })
      .name("slow");
  JobHandle job = ctx.start();
  ASSERT_TRUE(eventually([&] { return job.metrics()["slow"].records_in > 2000; }));
  await_checkpoint(job);
  stuck = true;
  // The queues would hold half a million.
  EXPECT_LT(job.metrics()["Collection"].records_out - job.metrics()["slow"].records_in, 10'000);
  EXPECT_TRUE(eventually([&] {
    const CheckpointMetrics now = job.metrics().checkpoints;
    return now.in_progress && now.slowest_task.contains("slow");
  }));
  job.cancel();
  stuck = false;
}

TEST_F(Checkpoints, APassingFailureRestartsOnlyItsRegion) {
  struct Flaky {
    void open(const TaskInfo& info) const { ++(*opened)[info.index]; }
    long operator()(long number) const {
      std::this_thread::sleep_for(20us);
      if (number % 400 == 200 && *failed < number) *failed = number, throw TransientError("try again");
      return number;
    }
    std::array<std::atomic<int>, 2>* opened;
    std::atomic<long>* failed;
  };
  std::array<std::atomic<int>, 2> opened{};
  std::atomic<long> failed = 0;
  const JobMetrics metrics = finish(
      [&](Context&, Stream<long> numbers) { numbers.map(Flaky{&opened, &failed}).write_text(out, {.size = 500}); });
  EXPECT_EQ(output(), numbers_to(count));
  EXPECT_EQ(metrics.checkpoints.restarts, 5);
  EXPECT_EQ(opened[0], 6);
  EXPECT_EQ(opened[1], 1);
  EXPECT_THAT(log(), AllOf(HasSubstr("restarting 1 subtask in 1 ms"), HasSubstr("in 16 ms"), HasSubstr("try again")));
}

TEST_F(Checkpoints, RestartsHaveALimitAndAreOnlyForPassingFailures) {
  options.restart.attempts = 3;
  for (const bool passing : {true, false}) {
    std::atomic<int> tries = 0;
    const auto fail = [&](long number) {
      if (number == 100) ++tries, passing ? throw TransientError("no answer") : throw std::runtime_error("no answer");
    };
    options.checkpoint.dir = folder / concat(passing);
    EXPECT_THAT(error_of([&] { finish([&](Context&, Stream<long> numbers) { numbers.rebalance().sink(fail); }); }),
                HasSubstr("no answer"));
    EXPECT_EQ(tries, passing ? 4 : 1);
  }
}

TEST_F(Checkpoints, AnInletLosesNothingThatItAcceptedBeforeItsJobIsDestroyed) {
  for (long first = 0; first < count; first += 500) {
    Context ctx(options);
    const Inlet<long> inlet;
    counting(ctx, ctx.from_inlet(inlet));
    const JobHandle job = ctx.start();
    for (long number = first; number < first + 500; ++number) inlet.push(number);
  }
  EXPECT_EQ(output(), numbers_to(count));
}

TEST_F(Checkpoints, AProgramsJobsEachHaveTheirOwn) {
  const auto run = [&](bool fails) {
    Context ctx(options);
    ctx.from_collection(count_to(10)).write_text(folder / "first");
    ctx.execute();
    EXPECT_EQ(ctx.from_collection(count_to(10)).collect(), count_to(10));
    ctx.from_collection(count_to(20)).filter([=](long) { return fails ? throw Error("later") : true; }).write_text(out);
    ctx.execute();
  };
  EXPECT_THAT(error_of([&] { run(true); }), HasSubstr("later"));
  run(false);
  EXPECT_EQ(sorted(part_lines(folder / "first")), numbers_to(10));
  EXPECT_EQ(output(), numbers_to(20));
}

class InputFiles : public Checkpoints {
 protected:
  InputFiles() {
    for (const long number : count_to(20'000)) text[number >= 100] += concat(number, '\n');
    folder.write("in/a", text[0]);
    folder.write("in/b", text[1]);
    options.parallelism = 1;
    Context ctx(options);
    build(ctx, 1ms);
    JobHandle job = ctx.start();
    EXPECT_TRUE(eventually([&] { return job.metrics()["Map"].records_out > 150; }));
    job.suspend();
  }

  void build(Context& ctx, Duration pause) const {
    ctx.text_stream(folder / "in")
        .map([=](const Text& line) { return std::this_thread::sleep_for(pause), line; })
        .write_text(out);
  }

  void resume() const {
    Context ctx(options);
    build(ctx, 0ms);
    ctx.execute();
  }

  std::array<std::string, 2> text;
};

TEST_F(InputFiles, AChangeIsNoticed) {
  folder.write("in/b", text[1].substr(0, 1000));
  EXPECT_THAT(error_of([&] { resume(); }), HasSubstr("in/b has changed: it had"));
  folder.write("in/b", text[1]);
  damage(folder / "in/b");
  EXPECT_THAT(error_of([&] { resume(); }), HasSubstr("in/b has changed: its bytes differ"));
  fs::remove(folder / "in/b");
  EXPECT_THAT(error_of([&] { resume(); }), HasSubstr("its input b is gone"));
  folder.write("in/b", text[1]);
  resume();
  EXPECT_EQ(output(), numbers_to(20'000));
}

TEST_F(InputFiles, ThoseThatWereReadMayGoAndNewOnesAreRead) {
  fs::remove(folder / "in/a");
  folder.write("in/0", "20000\n20001\n");
  options.parallelism = 3;
  resume();
  EXPECT_EQ(output(), numbers_to(20'002));
}

TEST_F(Checkpoints, ASideInputStaysAsItWasRead) {
  const Build build = [this](Context& ctx, Stream<long> numbers) {
    numbers.with_side_input<long>(ctx.text_stream(folder / "side"), [](const Text&, long& lines) { ++lines; })
        .filter([](long, const long& lines) { return lines == 2; })
        .write_text(out);
  };
  fs::create_directory(folder / "side");
  EXPECT_THAT(error_of([&] { finish(build); }), HasSubstr("holds no files"));
  folder.write("side/a", "1\n2\n");
  save_at(build, 500);
  fs::remove(folder / "side/a");
  save_at(build, 1000);
  folder.write("side/b", "3\n");
  finish(build);
  EXPECT_EQ(output(), numbers_to(count));
}

TEST_F(Checkpoints, ALargeFileThatWasWrittenToIsRefusedUnlessForced) {
  const std::string path = folder.write("in", std::string(20 << 20, '\n'));
  const auto run = [&] {
    Context ctx(options);
    ctx.text_stream(path).sink([](const Text&) {});
    ctx.execute();
  };
  run();
  fs::last_write_time(path, fs::last_write_time(path) + 1s);
  EXPECT_THAT(error_of(run), HasSubstr("may have changed"));
  options.restore.force = true;
  run();
}

}  // namespace
}  // namespace weir::test
