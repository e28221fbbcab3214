#include <atomic>
#include <generator>
#include <map>
#include <thread>

#include "support/helpers.h"
#include "weir/context.h"

namespace weir::test {
namespace {

using Row = std::pair<long, long>;

TEST(Dataset, IsLazyAndKeepsOrderThroughNarrowSteps) {
  Context ctx;
  std::atomic<int> calls = 0;
  const auto doubled = ctx.parallelize(count_to(6), 4).map([&](long number) {
    ++calls;
    return 2 * number;
  });
  const auto kept = doubled.filter([](long number) { return number != 4; });
  EXPECT_EQ(calls, 0);
  EXPECT_THAT(kept.union_with(ctx.parallelize({-1L})).collect(), ElementsAre(0, 2, 6, 8, 10, -1));
  EXPECT_EQ(calls, 6);
}

TEST(Dataset, FlatMapTakesEveryWayOfEmitting) {
  Context ctx;
  const auto lines = ctx.parallelize({"a b", "a word that is over fifteen bytes long"}, 1);
  const auto ends = [](auto result) { return strings(result.collect()); };
  const auto expected = ElementsAre("a", "b", "a", "long");
  EXPECT_THAT(ends(lines.flat_map([](const std::string& line) {
                return std::vector{line.substr(0, 1), line.substr(line.rfind(' ') + 1)};
              })),
              expected);
  EXPECT_THAT(ends(lines.flat_map([](std::string_view line, Emitter<std::string_view>& out) {
                out(line.substr(0, 1));
                out(line.substr(line.rfind(' ') + 1));
              })),
              expected);
  EXPECT_THAT(ends(lines.flat_map<std::string>([](auto& line, auto& out) {
                out(line.view().substr(0, 1));
                out(line.view().substr(line.view().rfind(' ') + 1));
              })),
              expected);
  EXPECT_THAT(ends(lines.flat_map([](std::string_view line) -> std::generator<std::string_view> {
                co_yield line.substr(0, 1);
                co_yield line.substr(line.rfind(' ') + 1);
              })),
              expected);
}

TEST(Dataset, EmittedViewsAreCopiedAtOnce) {
  Context ctx;
  const auto pairs =
      ctx.parallelize(count_to(5000), 2).flat_map([](long number, Emitter<std::pair<std::string_view, long>>& out) {
        std::string key = std::string(number % 3 * 20, 'k');
        out({key, 1});
        key.assign(key.size(), '?');
      });
  using Count = std::pair<Text, long>;
  EXPECT_THAT(sorted(pairs.reduce_by_key(std::plus{}).collect()),
              ElementsAre(Count("", 1667), Count(std::string(20, 'k'), 1667), Count(std::string(40, 'k'), 1666)));
}

TEST(Dataset, AViewOfSharedDataIsNotMovedFrom) {
  Context ctx;
  std::vector<std::string> shared{std::string(50, 's')};
  const auto copies = ctx.parallelize({1, 2}, 1).flat_map([&](int) { return std::span(shared); }).collect();
  EXPECT_EQ(copies, std::vector(2, std::string(50, 's')));
}

TEST(Dataset, ElementsBetweenNarrowStepsNeedNoCodec) {
  Context ctx;
  const auto boxed = ctx.parallelize({1, 2}).map([](int number) { return std::make_unique<int>(number); });
  EXPECT_THAT(boxed.map([](std::unique_ptr<int> box) { return *box > 1; }).collect(), ElementsAre(false, true));
}

TEST(Dataset, AMergeMayReturnAReferenceToItsArgument) {
  Context ctx;
  using Named = std::pair<long, std::string>;
  const auto rows = ctx.parallelize<Named>({{1, std::string(40, 'z')}, {1, "a"}}, 1);
  const auto keep_first = [](std::string&& total, std::string&&) -> std::string&& { return std::move(total); };
  EXPECT_THAT(rows.reduce_by_key(keep_first).collect(), ElementsAre(Named(1, std::string(40, 'z'))));
}

/// Move-only, and notes its life in a shared journal.
class Journaled {
 public:
  explicit Journaled(std::vector<std::string>& journal)
      : journal_(std::make_unique<std::vector<std::string>*>(&journal)) {}
  void open(const TaskInfo& task) {
    note("open " + std::to_string(task.index) + "/" + std::to_string(task.parallelism));
  }
  long operator()(long) { return ++seen_; }
  void close() { note("close after " + std::to_string(seen_)); }

 private:
  void note(std::string entry) { (*journal_)->push_back(std::move(entry)); }

  std::unique_ptr<std::vector<std::string>*> journal_;
  long seen_ = 0;
};

TEST(Dataset, EachTaskBuildsOpensAndClosesItsOwnFunction) {
  Context ctx({.threads = 1});
  std::vector<std::string> journal;
  const auto counted = ctx.parallelize(count_to(5), 2).map(per_task([&] { return Journaled(journal); }));
  EXPECT_THAT(ctx.parallelize({0L}, 1).union_with(counted).collect(), ElementsAre(0, 1, 2, 1, 2, 3));
  EXPECT_THAT(journal, ElementsAre("open 0/2", "close after 2", "open 1/2", "close after 3"));
}

TEST(Dataset, SeveralThreadsShareOneContext) {
  Context ctx({.threads = 2});
  const auto numbers = ctx.parallelize(count_to(1000), 3);
  std::vector<std::jthread> threads;
  for (long keys = 1; keys <= 4; ++keys) {
    threads.emplace_back([&, keys] {
      const auto counts = numbers.map([=](long number) { return Row(number % keys, 1); }).reduce_by_key(std::plus{});
      for (int round = 0; round < 20; ++round) EXPECT_EQ(counts.collect().size(), keys);
    });
  }
}

TEST(Dataset, OutlivesItsContextButDoesNotMixWithAnothers) {
  const auto orphan = Context().parallelize({1L});
  EXPECT_THAT(orphan.collect(), ElementsAre(1));
  EXPECT_THAT(error_of([&] { std::ignore = Context().parallelize({2L}).union_with(orphan); }),
              HasSubstr("different contexts"));
}

}  // namespace
}  // namespace weir::test
