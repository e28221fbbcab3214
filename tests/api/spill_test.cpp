#include <atomic>
#include <map>

#include "support/helpers.h"
#include "support/watched_files.h"
#include "weir/clock.h"
#include "weir/context.h"

namespace weir::test {
namespace {

using Row = std::pair<long, long>;
constexpr std::size_t tiny = 256 << 10;

/// Every other row has key 0.
Dataset<Row> skewed(Context& ctx, long rows, int partitions = 3) {
  return ctx.parallelize(count_to(rows), partitions).map([](long n) { return Row(n % 2 ? n * 7919 % 20'011 : 0, n); });
}

std::vector<std::vector<Row>> results_under(std::size_t memory, std::size_t& spilled) {
  Context ctx(
      {.threads = 2, .memory = memory, .on_job_end = [&](const JobReport& job) { spilled += job.spilled_bytes; }});
  const auto rows = skewed(ctx, 100'000).cache();
  const auto sums = rows.reduce_by_key(std::plus{}, 2);
  const auto digest = [](const Group<long>& values) {
    return std::ranges::fold_left(values, 0L, [](long total, long value) { return (31 * total + value) % 1'000'003; });
  };
  return {rows.collect(),
          sums.collect(),
          rows.sort_by_key(SortOrder::descending).collect(),
          rows.group_by_key().map_values(digest).collect(),
          rows.join(sums, 4).map_values([](Row both) { return both.first - both.second; }).collect(),
          rows.map_values([](long value) { return value % 3; }).distinct().collect(),
          sums.repartition(5).sample(0.5, 7).collect()};
}

TEST(Spill, ChangesNeitherResultsNorTheirOrder) {
  std::size_t spilled = 0;
  const auto roomy = results_under(1 << 30, spilled);
  EXPECT_EQ(spilled, 0);
  const auto cramped = results_under(tiny, spilled);
  EXPECT_GT(spilled, 4 * tiny);
  EXPECT_TRUE(roomy == cramped);

  std::vector<Row> by_key = cramped[0];
  std::ranges::stable_sort(by_key, std::greater{}, &Row::first);
  EXPECT_TRUE(cramped[2] == by_key);
  std::map<long, long> sums;
  for (const auto& [key, value] : by_key) sums[key] += value;
  EXPECT_TRUE(sorted(cramped[1]) == std::vector<Row>(sums.begin(), sums.end()));
  for (auto& [key, value] : by_key) value -= sums[key];
  EXPECT_TRUE(sorted(cramped[4]) == sorted(by_key));
}

TEST(Spill, SortsTextThatSharesItsFirstBytes) {
  Context ctx({.memory = tiny});
  Random random(1);
  std::vector<Text> lines(20'000);
  for (Text& line : lines) line = std::string(random.between(0, 30), 'p') + std::to_string(random.between(0, 9999));
  EXPECT_TRUE(ctx.parallelize(lines, 3).sort_by(std::identity{}).collect() == sorted(lines));
}

TEST(Spill, AHugeGroupStreamsFromDisk) {
  Context ctx({.threads = 1, .memory = tiny});
  const auto largest = skewed(ctx, 600'000).group_by_key().map_values([&](const Group<long>& values) {
    EXPECT_LT(ctx.memory_used() + memory_size(values), 2 * tiny);
    return *std::ranges::max_element(values);
  });
  EXPECT_THAT(largest.lookup(0), ElementsAre(599'998));
}

TEST(Spill, NothingOutlivesItsDatasetsAndNoFileEverHasAName) {
  const TempFolder folder;
  Context ctx({.memory = tiny, .temp_dir = folder.path()});
  const std::size_t descriptors = names_in("/proc/self/fd").size();
  {
    const auto rows = skewed(ctx, 100'000).partition_by(2).cache();
    EXPECT_EQ(rows.count(), 100'000);
    EXPECT_GT(names_in("/proc/self/fd").size(), descriptors);
    EXPECT_THAT(names_in(folder.path()), IsEmpty());
  }
  EXPECT_EQ(ctx.memory_used(), 0);
  EXPECT_EQ(names_in("/proc/self/fd").size(), descriptors);
}

TEST(Spill, AFullDiskIsAClearErrorAndLosesNothing) {
  std::atomic<bool> full = true;
  Context ctx({.memory = tiny,
               .file_system = std::make_shared<WatchedFiles>([&](std::string_view operation, const std::string&) {
                 if (full && operation == "append") throw Error("No space left on device");
               })});
  const auto rows = skewed(ctx, 100'000).partition_by(2);
  EXPECT_THAT(error_of([&] { rows.count(); }), AllOf(HasSubstr("No space left"), HasSubstr("--temp-dir")));
  full = false;
  EXPECT_EQ(rows.count(), 100'000);
}

TEST(Spill, ALoopKeepsOnlyTheShufflesThatCanStillBeRead) {
  int tasks = 0;
  Context ctx({.on_job_end = [&](const JobReport& job) {
    for (const StageReport& stage : job.stages) tasks += stage.tasks_run;
  }});
  auto rows = skewed(ctx, 50'000, 2);
  for (int round = 0; round < 20; ++round) rows = rows.repartition(2);
  EXPECT_EQ(rows.count(), 50'000);
  EXPECT_LT(ctx.memory_used(), 50'000 * sizeof(Row) * 2);
  tasks = 0;
  EXPECT_EQ(rows.count(), 50'000);
  EXPECT_EQ(tasks, 2);
}

TEST(Spill, IsCompressedOnlyForASlowDisk) {
  /// Time passes as the disk is written, and a little whenever the clock is read.
  struct DiskClock final : Clock {
    std::chrono::steady_clock::time_point now() override {
      return std::chrono::steady_clock::time_point(std::chrono::microseconds(++ticks));
    }
    Timestamp wall_time() override { return {}; }
    void sleep_for(std::chrono::nanoseconds, std::stop_token) override {}
    std::atomic<long> ticks = 0;
  };
  const auto spilled_at = [](long ticks_per_write) {
    const auto clock = std::make_shared<DiskClock>();
    std::size_t spilled = 0;
    Context ctx({.threads = 1,
                 .memory = 4 * tiny,
                 .on_job_end = [&](const JobReport& job) { spilled = job.spilled_bytes; },
                 .clock = clock,
                 .file_system = std::make_shared<WatchedFiles>([=](std::string_view operation, const std::string&) {
                   if (operation == "append") clock->ticks += ticks_per_write;
                 })});
    EXPECT_EQ(ctx.parallelize(std::vector(40'000, std::string(100, 'x')), 1).repartition(2).count(), 40'000);
    return spilled;
  };
  EXPECT_LT(spilled_at(1'000'000), spilled_at(0) / 4);
}

TEST(Recovery, ACorruptBlockIsComputedAgainAndCountsOnce) {
  std::atomic<int> faults = 0;
  const auto files = std::make_shared<WatchedFiles>([](std::string_view, const std::string&) {});
  files->tamper = [&](const std::string&, std::span<char> bytes) {
    if (bytes.size() > 100 && faults-- > 0) bytes[50] ^= 1;
  };
  Context ctx({.memory = tiny, .file_system = files});
  std::atomic<long> calls = 0;
  const auto seen = ctx.accumulator(0L);
  const auto rows = skewed(ctx, 100'000)
                        .filter([&calls, seen](Row) {
                          seen.add(1);
                          return ++calls > 0;
                        })
                        .partition_by(2)
                        .cache();
  const auto checksum = [&] {
    return rows.aggregate(
        0UL, [](std::uint64_t total, Row row) { return hash(std::pair(total, row)); }, std::bit_xor{});
  };
  const std::uint64_t expected = checksum();
  faults = 3;
  EXPECT_EQ(checksum(), expected);
  EXPECT_LT(faults, 0);
  EXPECT_GT(calls, 100'000);
  EXPECT_EQ(seen.value(), 100'000);
}

TEST(Recovery, APassingFailureGetsFourTries) {
  Context ctx;
  std::atomic<int> failures = 3;
  const auto flaky = ctx.parallelize(count_to(4), 2).map([&](long n) {
    return n == 3 && failures-- > 0 ? throw TransientError("busy") : n;
  });
  const TempFolder folder;
  flaky.write_text(folder.path());
  EXPECT_THAT(part_lines(folder.path()), ElementsAre("0", "1", "2", "3"));
  failures = 10;
  EXPECT_THAT(error_of([&] { flaky.count(); }), HasSubstr("busy"));
  EXPECT_EQ(failures, 6);
}

TEST(Skew, AJoinsLargePartitionIsSharedOut) {
  int tasks = 0;
  Context ctx({.threads = 4, .on_job_end = [&](const JobReport& job) { tasks = job.stages.back().tasks_run; }});
  const auto rows = skewed(ctx, 600'000);
  const auto keys = ctx.parallelize(count_to(20'011), 2).map([](long key) { return Row(key, key); });
  EXPECT_EQ(rows.join(keys, 4).map([](const auto& row) { return row.second.first; }).reduce(std::plus{}),
            600'000L * 599'999 / 2);
  EXPECT_GT(tasks, 4);

  const auto seen = ctx.accumulator(0L);
  std::atomic<bool> failed = false;
  rows.join(keys, 4).for_each([&failed, seen](const auto& row) {
    if (row.first == 0 && !failed.exchange(true)) throw TransientError("busy");
    seen.add(1);
  });
  EXPECT_EQ(seen.value(), 600'000);

  // Not where the order would show.
  rows.join(keys, 4).collect();
  EXPECT_EQ(tasks, 4);
}

}  // namespace
}  // namespace weir::test
