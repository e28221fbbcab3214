#include <atomic>

#include "support/helpers.h"
#include "weir/context.h"

// What the cases recorded from Spark do not reach.
namespace weir::test {
namespace {

using Row = std::pair<long, long>;

TEST(Operations, TakeAndRowsComputeOnlyWhatIsRead) {
  Context ctx({.threads = 1});
  const auto numbers =
      ctx.parallelize(count_to(100), 10).map([](long n) { return n == 13 ? throw Error("too far") : n; });
  EXPECT_EQ(numbers.take(4), count_to(4));
  Rows<long> rows = numbers.rows();
  EXPECT_EQ(*std::ranges::find(rows, 9), 9);
  const auto endless = ctx.parallelize({0L}, 1).flat_map([](long) { return std::views::iota(0L); });
  EXPECT_EQ(endless.take(5000), count_to(5000));
}

TEST(Operations, CacheUnpersistAndCheckpoint) {
  Context ctx;
  std::atomic<int> calls = 0;
  const auto numbers = ctx.parallelize(count_to(10), 3).filter([&](long) { return ++calls > 0; }).cache();
  EXPECT_EQ(numbers.count() + numbers.count(), 20);
  EXPECT_EQ(calls, 10);
  const auto cut = numbers.unpersist().checkpoint();
  EXPECT_EQ(cut.collect(), count_to(10));
  EXPECT_EQ(calls, 20);
  EXPECT_THAT(cut.explain(), HasSubstr("Lineage: 1 RDD "));
}

TEST(Operations, AFunctionCannotChangeWhatIsCached) {
  Context ctx;
  const auto numbers = ctx.parallelize(count_to(10), 2).cache();
  const auto names = numbers.map([](long n) { return std::string(20 + n, 'x'); }).cache();
  for (int round = 0; round < 3; ++round) {
    EXPECT_EQ(numbers.map([](long& n) { return std::exchange(n, 0); }).reduce(std::plus{}), 45);
    EXPECT_EQ(numbers.fold(0, [](long& sum, long& n) { sum += std::exchange(n, 0); }), 45);
    EXPECT_EQ(names.map([](std::string& name) { return std::exchange(name, "").size(); }).reduce(std::plus{}), 245);
  }
}

TEST(Operations, IndependentStagesRunSideBySide) {
  Context ctx({.threads = 2});
  std::atomic<int> running = 0;
  const auto side = [&] {
    return ctx.parallelize({1L}, 1).map([&](long key) {
      ++running;
      return Row(key, eventually([&] { return running == 2; }));
    });
  };
  EXPECT_THAT(side().join(side()).values().collect(), ElementsAre(Row(1, 1)));
}

TEST(Operations, SamplesRepeatAndSplitsShareOutEveryRecord) {
  Context ctx;
  const auto numbers = ctx.parallelize(count_to(10'000), 4);
  EXPECT_EQ(numbers.sample(0.1, 1).collect(), numbers.sample(0.1, 1).collect());
  EXPECT_NE(numbers.sample(0.1, 1).collect(), numbers.sample(0.1, 2).collect());
  EXPECT_NEAR(numbers.sample_with_replacement(2, 1).count(), 20'000, 600);
  const auto parts = numbers.random_split({3, 1}, 5);
  EXPECT_NEAR(parts[0].count(), 7500, 200);
  EXPECT_EQ(sorted(union_of(parts).collect()), count_to(10'000));
}

TEST(Operations, StatsAndHistograms) {
  Context ctx;
  const auto numbers = ctx.parallelize<long>({2, 4, 4, 4, 5, 5, 7, 9}, 3);
  EXPECT_DOUBLE_EQ(numbers.stats().mean, 5);
  EXPECT_DOUBLE_EQ(numbers.stats().stdev(), 2);
  EXPECT_THAT(numbers.histogram(2).counts, ElementsAre(6, 2));
  EXPECT_THAT(numbers.histogram({4, 5, 7}).counts, ElementsAre(3, 3));
}

TEST(Operations, CustomPartitionersAndBroadcastJoins) {
  Context ctx;
  const auto rows = ctx.parallelize<Row>({{3, 0}, {2, 1}, {1, 2}, {4, 3}}, 2);
  const auto parity = Partitioner<long>::custom(2, [](long key) { return key % 2; });
  const auto placed = rows.repartition_and_sort_within_partitions(parity);
  const auto tagged = placed.map_partitions_with_index([](int index, const Group<Row>& records, Emitter<Row>& out) {
    for (const Row& row : records) out({index, row.first});
  });
  EXPECT_THAT(tagged.collect(), ElementsAre(Row(0, 2), Row(0, 4), Row(1, 1), Row(1, 3)));
  EXPECT_EQ(placed.partition_by(parity).id(), placed.id());
  EXPECT_THAT(error_of([&] { rows.partition_by(Partitioner<long>::custom(2, std::identity{})).count(); }),
              HasSubstr("the partitioner chose"));

  const auto factor = ctx.broadcast(10L);
  const auto sum = ctx.accumulator(0L);
  placed.broadcast_join(ctx.parallelize<Row>({{1, 5}, {1, 6}, {9, 7}})).for_each([=](const auto& row) {
    sum.add(row.second.first * *factor + row.second.second);
  });
  EXPECT_EQ(sum.value(), 25 + 26);
}

}  // namespace
}  // namespace weir::test
