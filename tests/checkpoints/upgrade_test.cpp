#include <filesystem>

#include "support/recovery.h"
#include "support/watched_files.h"
#include "weir/savepoint.h"

namespace weir::test {
namespace {

using testing::Contains;

struct Old {
  int seen = 0;
};

struct Extended {
  std::string label = "new";
  long seen = 0;
};

struct Renamed {
  long visits = 0;
};

/// Gives each number once, by way of its key's count.
template <auto seen, class State>
Stream<long> count_in(const Stream<long>& numbers) {
  return numbers.key_by([](long number) { return number % 10; })
      .map(with_state<State>([](long number, State& state) -> long { return number % 10 + 10 * (state.*seen)++; }));
}

class Upgrade : public Recovery {
 protected:
  Upgrade() { options.checkpoint = {}; }

  void save() { options.restore.path = save_at(old, 1000); }

  void expect_whole(const Build& build) {
    finish(build);
    EXPECT_EQ(output(), numbers_to(count));
  }

  std::string refusal(const Build& build) {
    const Lines before = names_in(out);
    std::string message = error_of([&] { finish(build); });
    EXPECT_EQ(names_in(out), before);
    return message;
  }

  Build old = [this](Context&, Stream<long> numbers) {
    count_in<&Old::seen, Old>(numbers).name("counts").write_text(out);
  };
  Build renamed = [this](Context&, Stream<long> numbers) {
    count_in<&Renamed::visits, Renamed>(numbers).name("counts").write_text(out);
  };
};

TEST_F(Upgrade, ASavepointIsSelfContainedAndLeavesItsJobRunning) {
  options.checkpoint = {folder / "checkpoints", 3ms};
  crash_after(old, 300);
  live(old, 1000, [&](JobHandle& job) {
    folder.write("file", "");
    EXPECT_THAT(error_of([&] { job.savepoint(folder / "file/savepoints"); }), HasSubstr("file/savepoints"));
    std::filesystem::rename(job.savepoint(folder / "savepoints"), folder / "moved");
    EXPECT_EQ(output(), numbers_to(1000));
    await_checkpoint(job);
  });
  std::filesystem::remove_all(options.checkpoint.dir);
  options.restore.path = folder / "moved";
  crash_after(old, 1500);

  // The run has gone on from it, so it is needed no more.
  std::filesystem::remove_all(folder / "moved");
  expect_whole(old);
}

TEST_F(Upgrade, StateFollowsItsNameThroughEditsAndNewLimits) {
  options.max_parallelism = 2;
  save();
  options.parallelism = 7;
  options.max_parallelism = 1000;
  options.chaining = false;
  expect_whole([this](Context&, Stream<long> numbers) {
    const auto added =
        numbers.map(std::identity{}).key_by(std::identity{}).filter(with_state<bool>([](long, bool& seen) {
          return !std::exchange(seen, true);
        }));
    count_in<&Old::seen, Old>(added).name("another name").uid("counts").rebalance().write_text(out);
  });
}

TEST_F(Upgrade, AMismatchIsRefusedWithBothSidesListed) {
  save();
  const Build build = [this](Context&, Stream<long> numbers) {
    count_in<&Old::seen, Old>(numbers).name("totals").write_text(out);
  };
  EXPECT_THAT(refusal(build), AllOf(HasSubstr(R"(no operator takes the state "counts")"),
                                    HasSubstr(R"(saved: "tap", "counts", "Sink: Text files #1")"),
                                    HasSubstr(R"(in the job: "tap", "totals", "Sink: Text files #1")")));
  options.restore.drop = {"count"};
  EXPECT_THAT(refusal(build), HasSubstr(R"(no state "count" to drop)"));
  options.restore.drop = {"counts"};
  finish(build);
  EXPECT_EQ(std::ranges::count(output(), "999"), 2);
}

TEST_F(Upgrade, AStateIsDroppedOnlyOnce) {
  save();
  out = folder / "second";
  options.checkpoint = {folder / "checkpoints", 3ms};
  options.restore.drop = {"counts"};
  crash_after(renamed, 1500);
  save_at(renamed, 1600);
  EXPECT_EQ(output(), numbers_to(600));

  // Unless the program has changed again.
  finish(old);
  EXPECT_EQ(std::ranges::count(output(), "399"), 2);
}

TEST_F(Upgrade, AnAmbiguousMatchIsRefused) {
  const auto twice = [this](const char* first, const char* second) -> Build {
    return [=, this](Context&, Stream<long> numbers) {
      const Stream<long> added = count_in<&Old::seen, Old>(numbers);
      const Stream<long> kept = count_in<&Old::seen, Old>(added);
      if (first) added.name(first);
      if (second) kept.name(second);
      kept.write_text(out);
    };
  };
  options.restore.path =
      save_at([this](Context&, Stream<long> numbers) { count_in<&Old::seen, Old>(numbers).write_text(out); }, 1000);
  EXPECT_THAT(refusal(twice(nullptr, nullptr)), HasSubstr("it is unclear which is which"));
  EXPECT_THAT(refusal(twice("twin", "twin")), HasSubstr("its name is not its alone"));
  expect_whole(twice(nullptr, "Map #1"));
}

TEST_F(Upgrade, FieldsMayBeAddedAndWidened) {
  save();
  options.checkpoint = {folder / "checkpoints", 3ms};
  const Build build = [this](Context&, Stream<long> numbers) {
    count_in<&Extended::seen, Extended>(numbers).name("counts").write_text(out);
  };
  const Savepoint saved(save_at(build, 1000));
  Lines entries;
  for (const Savepoint::State& state : saved.states())
    saved.for_each_entry(state, [&](std::string_view json) { entries.emplace_back(json); });
  EXPECT_THAT(entries, Contains(R"({"operator":"counts","kind":"keyed","key":3,"value":{"label":"new","seen":100}})"));
  expect_whole(build);
}

TEST_F(Upgrade, AnotherChangeIsRefusedBeforeTheStartUnlessItIsMigrated) {
  save();
  EXPECT_THAT(refusal(renamed), AllOf(HasSubstr(R"(the state "counts")"), HasSubstr("state.seen (int32) is gone")));
  options.checkpoint = {folder / "checkpoints", 3ms};
  const Build migrating = [this](Context&, Stream<long> numbers) {
    count_in<&Renamed::visits, Renamed>(numbers)
        .name("counts")
        .migrate_state<Old>([](Old state) { return Renamed{state.seen}; })
        .write_text(out);
  };
  crash_after(migrating, 1000);
  expect_whole(renamed);
}

TEST_F(Upgrade, ChangedWindowsAreRefused) {
  const auto windows = [this](Duration size) -> Build {
    return [=, this](Context&, Stream<long> numbers) {
      numbers.window_all(tumbling(size)).reduce(mergeable(std::plus{})).write_text(out);
    };
  };
  options.restore.path = save_at(windows(300ms), 1000);
  EXPECT_THAT(refusal(windows(200ms)), AllOf(HasSubstr("of size 300"), HasSubstr("of size 200")));
}

TEST_F(Upgrade, ADrainedStopFiresAllWindowsAndIsRefusedUnlessForced) {
  const Build build = [this](Context&, Stream<long> numbers) {
    numbers.window_all(tumbling(1h))
        .fold(
            0L, [](long n, long) { return n + 1; }, [](Window, long n) { return n; })
        .write_text(out);
  };
  options.restore.path = save_at(build, 300);
  EXPECT_THAT(output(), IsEmpty());
  live(build, 800, [&](JobHandle& job) { options.restore.path = job.drain(folder / "savepoints"); });
  EXPECT_THAT(output(), ElementsAre("800"));
  EXPECT_TRUE(Savepoint(options.restore.path).drained());
  EXPECT_THAT(refusal(build), HasSubstr("was drained"));
  options.restore.force = true;
  finish(build);
  EXPECT_THAT(output(), ElementsAre("1200", "800"));
}

TEST_F(Upgrade, CheckingARestoreWritesNothing) {
  save();
  options.checkpoint.dir = folder / "checkpoints";
  options.restore.check = true;
  options.file_system = std::make_shared<WatchedFiles>([&](std::string_view operation, const std::string& path) {
    EXPECT_THAT(operation, testing::AnyOf("status", "list", "open", "read"));
    EXPECT_FALSE(path.starts_with(out));
  });
  EXPECT_THAT(refusal(renamed), HasSubstr("is gone"));
  try {
    finish(old);
    ADD_FAILURE();
  } catch (const Explained& report) {
    EXPECT_THAT(report.plan, AllOf(HasSubstr("can be restored"), HasSubstr("counts: 10 values")));
  }
}

TEST_F(Upgrade, ASeedIsUsedUntilThereIsSavedState) {
  options.checkpoint = {folder / "checkpoints", 3ms};
  std::atomic<int> computed = 0;
  const Build build = [&](Context& ctx, Stream<long> numbers) {
    const auto seeds = ctx.parallelize(count_to(10)).map([&](long key) { return ++computed, std::pair(key, Old{50}); });
    count_in<&Old::seen, Old>(numbers.filter([](long number) { return number >= 500; }))
        .seed_state(seeds)
        .write_text(out);
  };
  crash_after(build, 1000);
  finish(build);
  EXPECT_EQ(computed, 10);
  EXPECT_EQ(output().size(), 1500);
  EXPECT_THAT(output(), AllOf(Contains("500"), Contains("1999"), Not(Contains("499"))));
}

TEST(Seed, FillsProcessFunctionsAndReductions) {
  Context ctx({.mode = Mode::automatic});
  const auto seeds = ctx.parallelize({std::pair(1L, 100L), {2L, 5L}, {2L, 200L}});
  const auto keyed = [&] { return ctx.from_collection({1L, 2L, 3L}).key_by(std::identity{}); };
  const auto add = [](long number, long& sum, KeyedEmitter<long, long>& out) { out(sum += number); };
  EXPECT_THAT(sorted(keyed().process<long, long>(add).seed_state(seeds).collect()), ElementsAre(3, 101, 202));
  EXPECT_THAT(sorted(keyed().reduce(std::plus{}).seed_state(seeds).collect()), ElementsAre(3, 101, 202));
  EXPECT_THAT(
      error_of([&] { keyed().reduce(std::plus{}).seed_state(ctx.parallelize({std::pair(1L, 0.5)})).collect(); }),
      HasSubstr("was float64 and is now int64"));
  EXPECT_THAT(error_of([&] { keyed().map(std::identity{}).seed_state(seeds); }), HasSubstr("no keyed state"));
}

}  // namespace
}  // namespace weir::test
