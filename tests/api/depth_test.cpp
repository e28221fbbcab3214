#include "support/helpers.h"
#include "weir/context.h"

// Planning, running, explaining and freeing must all be loops. Each test runs on stacks of one megabyte.
namespace weir::test {
namespace {

constexpr long depth = 100'000;

long increment(long number) { return number + 1; }

void expect_explained(const std::function<std::string(ExplainFormat)>& explain, long last_id) {
  for (const auto format : {ExplainFormat::text, ExplainFormat::json, ExplainFormat::dot, ExplainFormat::trace}) {
    EXPECT_TRUE(explain(format).contains(std::to_string(last_id)));
  }
}

TEST(Depth, AChainOfMaps) {
  on_small_stack([] {
    Context ctx;
    Dataset<long> numbers = ctx.parallelize(count_to(3), 2);
    for (long step = 0; step < depth; ++step) numbers = numbers.map(increment);
    EXPECT_THAT(numbers.collect(), ElementsAre(depth, depth + 1, depth + 2));
    expect_explained([&](ExplainFormat format) { return numbers.explain(format); }, depth);
  });
}

TEST(Depth, AChainOfUnions) {
  on_small_stack([] {
    Context ctx;
    Dataset<long> numbers = ctx.parallelize({0L}, 1);
    for (long step = 1; step < depth; ++step) numbers = numbers.union_with(ctx.parallelize({step}, 1));
    EXPECT_TRUE(numbers.collect() == count_to(depth));
  });
}

TEST(Depth, AChainOfShuffles) {
  on_small_stack([] {
    using Row = std::pair<long, long>;
    Context ctx;
    Dataset<Row> rows = ctx.parallelize<Row>({{0, 1}, {0, 2}}, 1);
    for (long step = 0; step < depth / 2; ++step) {
      rows = rows.map([](Row row) { return Row(row.first + 1, row.second); }).reduce_by_key(std::plus{});
    }
    EXPECT_THAT(rows.collect(), ElementsAre(Row(depth / 2, 3)));
    rows = ctx.parallelize<Row>({});
    EXPECT_EQ(ctx.memory_used(), 0);
  });
}

TEST(Depth, OperatorsThatAllEmitInTheMidstOfARecord) {
  on_small_stack([] {
    Context ctx;
    Dataset<long> numbers = ctx.parallelize(count_to(3), 1);
    for (long step = 0; step < depth; ++step) {
      numbers = numbers.flat_map([](long number, Emitter<long>& out) {
        out(number + 1);
        out.flush();
      });
    }
    EXPECT_THAT(numbers.collect(), ElementsAre(depth, depth + 1, depth + 2));
  });
}

TEST(Depth, AChainOfStreamOperators) {
  on_small_stack([] {
    Context ctx({.parallelism = 1});
    Stream<long> numbers = ctx.from_collection(count_to(3));
    for (long step = 0; step < depth; ++step) numbers = numbers.map(increment);
    expect_explained([&](ExplainFormat format) { return ctx.explain(format); }, depth + 1);
    EXPECT_THAT(numbers.collect(), ElementsAre(depth, depth + 1, depth + 2));
  });
}

TEST(Depth, AChainOfStreamUnions) {
  on_small_stack([] {
    Context ctx({.mode = Mode::batch});
    Stream<long> numbers = ctx.from_collection({0L});
    for (long step = 1; step < depth / 2; ++step) numbers = numbers.union_with(ctx.from_collection({step}));
    EXPECT_TRUE(sorted(numbers.collect()) == count_to(depth / 2));
  });
}

TEST(Depth, ALongChainKeepsOrderAcrossManyBatches) {
  Context ctx;
  Dataset<long> numbers = ctx.parallelize(count_to(10'000), 1);
  for (int step = 0; step < 150; ++step) {
    numbers = numbers.flat_map([](long number) { return std::array{-1L, number}; }).filter([](long number) {
      return number >= 0;
    });
  }
  EXPECT_TRUE(numbers.collect() == count_to(10'000));
}

}  // namespace
}  // namespace weir::test
