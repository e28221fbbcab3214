#include <filesystem>

#include "support/recovery.h"
#include "support/watched_files.h"

namespace weir::test {
namespace {

using testing::Contains;

class FileSink : public Recovery {
 protected:
  Lines parts() const {
    Lines names = names_in(out);
    std::erase_if(names, [](const std::string& name) { return name.starts_with('_'); });
    return names;
  }

  Build copy = [this](Context&, Stream<long> numbers) { numbers.write_text(out, roll); };
  RollOptions roll;
};

TEST_F(FileSink, SuccessComesAfterTheFinalCommit) {
  options.checkpoint.interval = 1h;
  Lines before_success;
  options.file_system = std::make_shared<WatchedFiles>([&](std::string_view operation, const std::string& path) {
    if (operation == "create" && path.ends_with("_SUCCESS")) before_success = output();
  });
  finish(copy);
  EXPECT_EQ(before_success, numbers_to(count));
}

TEST_F(FileSink, AFailedCommitFailsTheJobAndTheNextRunFinishesIt) {
  options.checkpoint.interval = 1h;
  options.file_system = std::make_shared<WatchedFiles>([](std::string_view operation, const std::string& path) {
    if (operation == "rename" && path.contains("_temporary")) throw Error("no renaming");
  });
  EXPECT_THAT(error_of([&] { finish(copy); }), HasSubstr("no renaming"));
  EXPECT_THAT(names_in(out), Not(Contains("_SUCCESS")));
  options.file_system = nullptr;
  finish(copy);
  EXPECT_EQ(output(), numbers_to(count));
  EXPECT_THAT(names_in(out), Contains("_SUCCESS"));
}

TEST_F(FileSink, ASavepointWhoseCommitFailedStaysWithItsFolder) {
  options.checkpoint.interval = 1h;
  options.file_system = std::make_shared<WatchedFiles>([](std::string_view operation, const std::string& path) {
    if (operation == "rename" && path.contains("_temporary")) throw Error("no renaming");
  });
  EXPECT_THAT(error_of([&] { save_at(copy, 1000); }), HasSubstr("failed before"));
  options = {.restore = {folder / ("savepoints/" + names_in(folder / "savepoints").at(0))}};
  const std::string home = std::exchange(out, folder / "elsewhere");
  EXPECT_THAT(error_of([&] { finish(copy); }), HasSubstr("may never have been committed"));
  out = home;
  finish(copy);
  EXPECT_EQ(output(), numbers_to(count));
}

TEST_F(FileSink, ASavepointThatFailsCommitsNothingWithoutCheckpoints) {
  std::atomic<bool> full = true;
  Context ctx({.file_system = std::make_shared<WatchedFiles>([&](std::string_view operation, const std::string& path) {
                 if (full && operation == "append" && path.contains("_savepoint")) throw Error("no room");
               })});
  const auto read = [](long& next, SourceOutput<long>& into) {
    return next < 10 ? into(next++), Read::more : Read::empty;
  };
  ctx.source<long>(std::vector{0L}, read, {.bounded = true}).write_text(out);
  JobHandle job = ctx.start();
  ASSERT_TRUE(eventually([&] { return job.metrics()["Text files"].records_in == 10; }));
  EXPECT_THAT(error_of([&] { job.savepoint(folder / "savepoints"); }), HasSubstr("no room"));
  EXPECT_THAT(output(), IsEmpty());
  full = false;
  job.suspend(folder / "savepoints");
  EXPECT_EQ(output(), numbers_to(10));
}

TEST_F(FileSink, ASuspensionOutlastsARestart) {
  std::atomic<bool> failed = false;
  options.checkpoint.interval = 1h;
  options.file_system = std::make_shared<WatchedFiles>([&](std::string_view operation, const std::string& path) {
    if (operation == "rename" && path.contains("_temporary") && !failed.exchange(true)) throw TransientError("not now");
  });
  live(copy, 1000, [](JobHandle& job) { EXPECT_THAT(job.suspend(), HasSubstr("checkpoint-00000002")); });
  EXPECT_EQ(output(), numbers_to(1000));
}

TEST_F(FileSink, WithoutCheckpointsItCommitsOnRollAndAtTheEnd) {
  options.checkpoint = {};
  roll.age = 10ms;
  live(copy, 1000, [&](JobHandle& job) {
    EXPECT_TRUE(eventually([&] { return output() == numbers_to(1000); }));
    crash(job);
  });
  EXPECT_EQ(output(), numbers_to(1000));

  out = folder / "unrolled";
  roll = {};
  finish(copy);
  EXPECT_EQ(output(), numbers_to(count));
}

TEST_F(FileSink, CheckpointsLeaveNoSmallOrEmptyFiles) {
  options.parallelism = 6;
  live(copy, count, [&](JobHandle& job) {
    for (int round = 0; round < 5; ++round) await_checkpoint(job);
    EXPECT_THAT(parts(), IsEmpty());
    job.stop();
    job.wait();
  });
  // Only four subtasks have a split.
  EXPECT_EQ(parts().size(), 4);
  EXPECT_EQ(output(), numbers_to(count));
}

TEST_F(FileSink, ItRollsBySizeAndByAge) {
  roll.size = 500;
  finish(copy);
  EXPECT_THAT(parts().size(), AllOf(testing::Gt(8), testing::Lt(22)));

  out = folder / "by age";
  options.checkpoint.dir = folder / "other";
  roll = {.age = 10ms};
  live(copy, 1000, [&](JobHandle&) { EXPECT_TRUE(eventually([&] { return output() == numbers_to(1000); })); });
}

TEST_F(FileSink, NameOrderIsTheOrderOfWritingAndEachPartHasItsHeader) {
  struct Row {
    long number;
  };
  Context ctx(options);
  ctx.from_collection(count_to(100'000))
      .map([](long number) { return Row{number}; })
      .parallelism(1)
      .write_csv(out, {}, {.size = 20'000})
      .parallelism(1);
  ctx.execute();
  Lines lines = part_lines(out);
  EXPECT_EQ(std::erase(lines, "number"), parts().size());
  EXPECT_EQ(lines.size(), 100'000);
  EXPECT_TRUE(std::ranges::is_sorted(lines, {}, [](const std::string& line) { return std::stol(line); }));
}

TEST_F(FileSink, ARestoreThatWouldRepeatRowsIsRefused) {
  const std::string early = save_at(copy, 500);
  save_at(copy, 1000);
  options.checkpoint.dir = folder / "second";
  options.restore.path = early;
  EXPECT_THAT(error_of([&] { finish(copy); }), HasSubstr("its rows would be there twice"));
  EXPECT_EQ(output(), numbers_to(1000));
}

TEST_F(FileSink, ACheckpointWithUnfinishedFilesStaysWithItsFolder) {
  crash_after(copy, 1000);
  options.restore.path = std::exchange(options.checkpoint.dir, "");
  const std::string home = std::exchange(out, folder / "elsewhere");
  EXPECT_THAT(error_of([&] { finish(copy); }), HasSubstr("may never have been committed"));
  options.restore.force = true;
  finish(copy);
  EXPECT_LE(output().size(), 1000);
  out = home;
  finish(copy);
  EXPECT_EQ(output(), numbers_to(count));
}

}  // namespace
}  // namespace weir::test
