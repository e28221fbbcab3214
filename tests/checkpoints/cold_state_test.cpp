#include <cerrno>
#include <map>

#include "base/errors.h"
#include "support/recovery.h"
#include "support/watched_files.h"
#include "weir/clock.h"
#include "weir/savepoint.h"

namespace weir::test {
namespace {

class ColdState : public Recovery {
 protected:
  ColdState() {
    count = 200'000;
    options.memory = 2 << 20;
    options.checkpoint = {};
    options.file_system = std::make_shared<WatchedFiles>([this](std::string_view operation, const std::string& path) {
      if (path != "spill" || operation != "append") return;
      if (++writes > writes_allowed) detail::fail_system(ENOSPC, "write", path);
    });
  }

  std::atomic<long> writes = 0;
  long writes_allowed = std::numeric_limits<long>::max();

  Build counting = [this](Context&, Stream<long> numbers) {
    numbers.key_by([](long number) { return number % 50'000; })
        .map(with_state<std::array<long, 4>>(
            [](long number, std::array<long, 4>& seen) { return number % 50'000 + 50'000 * seen[3]++; }))
        .write_text(out);
  };
};

TEST_F(ColdState, AgreesWithAMap) {
  Random random(1);
  std::vector<long> keys;
  std::map<long, std::string> model;
  Lines expected;
  const auto step = [](long key, std::string& text) {
    text = text.size() >= 60 ? "" : text + std::string(key % 30 + 1, 'x');
    return detail::concat(key, ' ', text.size());
  };
  while (std::ssize(keys) < count) {
    const long key = keys.emplace_back(random.between(0, random.pick(std::array{100, 5000, 80'000})));
    expected.push_back(step(key, model[key]));
  }
  Context ctx(options);
  EXPECT_TRUE(sorted(ctx.from_collection(keys).key_by(std::identity{}).map(with_state<std::string>(step)).collect()) ==
              sorted(expected));
  EXPECT_GT(writes, 10);
  EXPECT_EQ(ctx.memory_used(), 0);
}

TEST_F(ColdState, ABatchNeedNotFitInMemoryWithAllItsKeys) {
  options.parallelism = 1;
  options.memory = 8 << 20;
  Context ctx(options);
  std::size_t most_used = 0;
  const auto fill = [&](long number, std::string& text) {
    if (number == 5999) throw Error("the last");
    if (number >= 3000) most_used = std::max(most_used, ctx.memory_used());
    text.resize(10'000);
    return number;
  };
  ctx.from_collection(count_to(6000))
      .key_by([](long number) { return number % 3000; })
      .map(with_state<std::string>(fill));
  EXPECT_THAT(error_of([&] { ctx.execute(); }), HasSubstr("record 6000 of the exchange"));
  EXPECT_LT(most_used, options.memory / 4 * 5);
}

TEST_F(ColdState, WindowsFireInOrderFromDisk) {
  options.parallelism = 1;
  std::vector<long> ends;
  finish([&](Context&, Stream<long> numbers) {
    numbers.key_by([](long number) { return number % 60'000; })
        .window(sessions(70'000ms))
        .reduce(mergeable(std::plus{}), [](long, Window window, long) { return to_millis(window.end); })
        .sink([&](long end) { ends.push_back(end); });
  });
  EXPECT_GT(writes, 10);
  EXPECT_TRUE(std::ranges::equal(ends, std::views::iota(count + 10'000, count + 70'000)));
}

TEST_F(ColdState, ItIsInTheFirstSavepointOfAJobWithoutCheckpoints) {
  options.restore.path = save_at(counting, 120'000);
  options.parallelism = 3;
  finish(counting);
  EXPECT_TRUE(output() == numbers_to(count));
}

TEST_F(ColdState, AFullDiskIsAClearError) {
  for (const long allowed : {0, 3, 12, 30}) {
    writes = 0;
    writes_allowed = allowed;
    EXPECT_THAT(error_of([&] { finish(counting); }), HasSubstr("No space left"));
  }
}

TEST_F(ColdState, WhatHasExpiredLeavesTheDisk) {
  struct Brief {
    ValueState<long> last{100ms};
  };
  options.checkpoint = {folder / "checkpoints", 20ms};
  options.parallelism = 1;
  count = 400'000;
  const Build build = [](Context&, Stream<long> numbers) {
    numbers.key_by(std::identity{})
        .map(with_state<Brief>([](long number, Brief& brief) { return brief.last.set(number), 0; }))
        .sink([](int) {});
  };
  // Time passes with the records, so that the machine's speed does not matter.
  struct ByRecords final : Clock {
    std::chrono::steady_clock::time_point now() override { return real->now(); }
    Timestamp wall_time() override { return from_millis(*records / 500); }
    void sleep_for(std::chrono::nanoseconds duration, std::stop_token stop) override {
      real->sleep_for(duration, stop);
    }
    std::shared_ptr<Clock> real = real_clock();
    std::shared_ptr<std::atomic<long>> records = std::make_shared<std::atomic<long>>();
  };
  const auto clock = std::make_shared<ByRecords>();
  options.clock = clock;
  finish([&](Context& ctx, Stream<long> numbers) {
    build(ctx, numbers.filter([&](long) { return ++*clock->records > 0; }));
  });
  EXPECT_GT(writes, 10);
  const Savepoint saved(options.checkpoint.dir);
  EXPECT_LT(saved.count(saved.states().at(1)), count / 3);
}

}  // namespace
}  // namespace weir::test
