#include <map>
#include <set>

#include "support/helpers.h"
#include "weir/context.h"

namespace weir::test {
namespace {

struct Event {
  std::string key;
  long value;
  auto operator<=>(const Event&) const = default;
};

/// Depends on the order of each key's values.
Event digest(const Event& event, long& state) { return {event.key, state = (31 * state + event.value) % 1'000'003}; }

TEST(Stream, KeyedStateAgreesWithANaiveModel) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    Random random(seed);
    std::vector<Event> events(random.pick(std::array{0, 5, 20'000}));
    const int keys = random.pick(std::array{1, 7, 5000});
    for (Event& event : events)
      event = {std::string(random.between(0, 1) * 20UZ, '_') + std::to_string(random.between(1, keys)),
               random.between(0, 99)};
    std::map<std::string, long> states;
    std::vector<Event> expected = events;
    for (Event& event : expected) event = digest(event, states[event.key]);

    Context ctx({.parallelism = random.pick(std::array{1, 2, 7, 64}),
                 .memory = random.pick(std::array{8UZ << 20, 1UZ << 30}),
                 .mode = random.pick(std::array{Mode::streaming, Mode::automatic}),
                 .chaining = random.one_in(2),
                 .force_encoding = random.one_in(2)});
    const auto source = ctx.from_collection(events);
    const auto digests = random.one_in(2)
                             ? source.key_by(&Event::key).map(with_state<long>(digest))
                             : source.key_by([](const Event& event) { return std::string_view(event.key); })
                                   .map(with_state<long>(digest));
    ASSERT_TRUE(sorted(digests.collect()) == sorted(expected)) << "seed " << seed;
    ASSERT_EQ(ctx.memory_used(), 0);
  }
}

TEST(Stream, AKeySelectorMayReturnAReferenceToItsOwnBuffer) {
  Context ctx({.parallelism = 1});
  const auto last_digit = [buffer = std::string()](long number) mutable -> const std::string& {
    return buffer = std::to_string(number % 10);
  };
  const auto first_seen = with_state<bool>([](long, bool& seen) { return !std::exchange(seen, true); });
  EXPECT_EQ(ctx.from_collection(count_to(100)).key_by(last_digit).filter(first_seen).collect(), count_to(10));
}

using Tagged = std::pair<int, long>;

/// For each of the target's subtasks, how many records it got from each of the source's.
std::vector<std::map<int, int>> traffic(int sources, int targets,
                                        const std::function<Stream<Tagged>(Stream<Tagged>)>& route, Mode mode) {
  Context ctx({.mode = mode});
  const auto sent = ctx.from_collection(count_to(600L * sources))
                        .parallelism(sources)
                        .map(per_task([](const TaskInfo& task) {
                          return [from = task.index](long number) { return Tagged(from, number); };
                        }))
                        .parallelism(sources);
  std::vector<std::map<int, int>> counts(targets);
  route(sent)
      .sink(per_task([&](const TaskInfo& task) {
        return [&mine = counts[task.index]](const Tagged& record) { ++mine[record.first]; };
      }))
      .parallelism(targets);
  ctx.execute();
  return counts;
}

TEST(Stream, EachPartitionerSendsRecordsWhereItSays) {
  using Counts = std::vector<std::map<int, int>>;
  for (const Mode mode : {Mode::streaming, Mode::batch}) {
    EXPECT_EQ(traffic(2, 2, [](auto in) { return in.forward(); }, mode), (Counts{{{0, 600}}, {{1, 600}}}));
    EXPECT_EQ(traffic(2, 3, [](auto in) { return in.rebalance(); }, mode), Counts(3, {{0, 200}, {1, 200}}));
    EXPECT_EQ(traffic(2, 3, [](auto in) { return in.rescale(); }, mode), (Counts{{{0, 300}}, {{0, 300}}, {{1, 600}}}));
    EXPECT_EQ(traffic(3, 2, [](auto in) { return in.rescale(); }, mode), (Counts{{{0, 600}}, {{1, 600}, {2, 600}}}));
    EXPECT_EQ(traffic(2, 3, [](auto in) { return in.broadcast(); }, mode), Counts(3, {{0, 600}, {1, 600}}));
    EXPECT_EQ(traffic(2, 2, [](auto in) { return in.global(); }, mode), (Counts{{{0, 600}, {1, 600}}, {}}));
    const Counts shuffled = traffic(1, 2, [](auto in) { return in.shuffle(); }, mode);
    EXPECT_EQ(shuffled[0].at(0) + shuffled[1].at(0), 600);
    EXPECT_NEAR(shuffled[0].at(0), 300, 50);
  }
}

TEST(Stream, AKeyGoesToTheSubtaskThatOwnsItsGroup) {
  Context ctx;
  ctx.from_collection(count_to(1000))
      .key_by(std::identity{})
      .sink(per_task([](const TaskInfo& task) {
        return [index = task.index](long key) { EXPECT_EQ((__uint128_t{hash(key)} * 10 >> 64) * 3 / 10, index); };
      }))
      .parallelism(3)
      .max_parallelism(10);
  ctx.execute();
}

TEST(Stream, EveryReaderOfAStreamGetsItsOwnCopy) {
  Context ctx({.parallelism = 1});
  const std::vector<std::string> words{std::string(40, 'a'), std::string(40, 'b')};
  const auto source = ctx.from_collection(words);
  std::vector<std::string> taken;
  source.sink([&](std::string word) { taken.push_back(std::move(word)); });
  EXPECT_THAT(sorted(source.union_with(source).collect()), ElementsAre(words[0], words[0], words[1], words[1]));
  EXPECT_EQ(taken, words);
}

TEST(Stream, EachExecutionRunsOnlyWhatWasRecordedForIt) {
  Context ctx({.parallelism = 1});
  const auto source = ctx.from_collection({1L});
  long sum = 0;
  source.sink([&](long number) { sum += number; });
  ctx.execute();
  source.sink([&](long number) { sum += 10 * number; });
  ctx.execute();
  EXPECT_EQ(sum, 11);
  EXPECT_THAT(error_of([&] { ctx.execute(); }), HasSubstr("add a sink"));
}

TEST(Stream, MistakesInAJobAreRefusedWithTheirPlace) {
  Context ctx({.parallelism = 2, .mode = Mode::batch});
  const auto source = ctx.from_collection({1L});
  const auto refused = [&](const std::function<void()>& build, const std::string& cause) {
    EXPECT_THAT(error_of([&] {
                  build();
                  ctx.execute();
                }),
                AllOf(HasSubstr(cause), HasSubstr("stream_test.cpp:")));
  };
  refused([&] { source.parallelism(0); }, "needs at least 1");
  refused([&] { source.key_by(std::identity{}).parallelism(2); }, "set it on the operator that follows");
  refused([&] { source.key_by(std::identity{}).rebalance().print(); }, "would undo the key_by");
  refused([&] { source.forward().print(); }, "needs equal parallelism");
  refused([&] { source.uid("twin").print().uid("twin"); }, "the same uid");
  refused([&] { ctx.socket_text("127.0.0.1", 1).parallelism(2); }, "must be 1");
  refused([&] { ctx.socket_text("127.0.0.1", 1).print(); }, "cannot run in batch mode");
}

TEST(Stream, TooManyThreadsAreRefusedBeforeAnyStarts) {
  Context ctx;
  ctx.from_collection({1L}).print().parallelism(20'000);
  EXPECT_THAT(error_of([&] { ctx.execute(); }), HasSubstr("allows 10000"));
}

}  // namespace
}  // namespace weir::test
