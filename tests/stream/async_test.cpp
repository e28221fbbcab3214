#include <atomic>
#include <map>
#include <thread>

#include "support/events.h"

namespace weir::test {
namespace {

/// Look-ups that the test answers by hand, followed by the watermark that each result comes under.
struct Desk {
  using Result = std::pair<long, long>;

  explicit Desk(AsyncOptions options) : out(test.output(build(options))) {}

  Stream<Result> build(AsyncOptions options) {
    const auto ask = [this](long number, Reply<long> reply) { replies.emplace(number, std::move(reply)); };
    return in
        .async_map<long>(ask, options, [](long number) { return number % 2 ? std::optional(-number) : std::nullopt; })
        .flat_map([](long number, Emitter<Result>& emit) {
          emit({number, std::max(to_millis(emit.watermark()), 0L) + to_millis(emit.timestamp())});
        });
  }

  void ask(long number) { in.push(number, from_millis(number)); }

  std::vector<Result> answer(long number) {
    replies.at(number)(number);
    test.settle();
    return out.take();
  }

  std::map<long, Reply<long>> replies;
  Harness test;
  TestInput<long> in = test.input<long>();
  TestOutput<Result> out;
};

using Result = Desk::Result;

TEST(Async, OrderedResultsWaitForEarlierOnes) {
  Desk desk({});
  for (const long number : {1, 2, 3}) desk.ask(number);
  EXPECT_THAT(desk.answer(3), IsEmpty());
  desk.replies.at(2).skip();
  EXPECT_THAT(desk.answer(1), ElementsAre(Result(1, 1), Result(3, 3)));
  EXPECT_THAT(desk.answer(1), IsEmpty());
}

TEST(Async, UnorderedResultsGoAtOnceButNeverAcrossAWatermark) {
  Desk desk({.ordered = false});
  for (const long number : {1, 2}) desk.ask(number);
  desk.in.advance_watermark(from_millis(100));
  desk.ask(3);
  EXPECT_THAT(desk.answer(2), ElementsAre(Result(2, 2)));
  EXPECT_THAT(desk.answer(3), IsEmpty());
  EXPECT_THAT(desk.answer(1), ElementsAre(Result(1, 1), Result(3, 103)));
}

TEST(Async, ATimeOutGivesTheFallbackAndALaterReplyIsIgnored) {
  Desk desk({.timeout = 1s});
  for (const long number : {1, 2}) desk.ask(number);
  desk.test.advance_clock(999ms);
  desk.ask(3);
  EXPECT_THAT(desk.out.take(), IsEmpty());
  desk.test.advance_clock(1ms);
  EXPECT_THAT(desk.answer(2), ElementsAre(Result(-1, 1)));
  desk.replies.at(3).fail(std::make_exception_ptr(std::runtime_error("no such row")));
  EXPECT_THAT(error_of([&] { desk.test.settle(); }), AllOf(HasSubstr("Async map"), HasSubstr("no such row")));
}

TEST(Async, RealThreadsStayWithinTheCapacityInBothModes) {
  for (const Mode mode : {Mode::streaming, Mode::batch}) {
    Context ctx({.parallelism = 1, .mode = mode});
    std::vector<std::jthread> workers;
    std::atomic<int> open = 0;
    int most = 0;
    const auto look_up = [&](long number, const Reply<long>& reply) {
      most = std::max(most, ++open);
      workers.emplace_back([&open, number, reply] {
        std::this_thread::sleep_for(std::chrono::milliseconds(2 + number % 3));
        --open;
        reply(number);
      });
    };
    EXPECT_EQ(ctx.from_collection(count_to(100)).async_map<long>(look_up, {.capacity = 5}).collect(), count_to(100));
    EXPECT_THAT(most, AllOf(testing::Gt(1), testing::Le(5)));
  }
}

TEST(Async, WithNoReplyAJobFailsOrCanBeCancelled) {
  Context ctx;
  const auto silence = [](long, const Reply<long>&) {};
  const auto numbers = ctx.from_collection(count_to(10));
  EXPECT_THAT(error_of([&] { numbers.async_map<long>(silence, {.timeout = 20ms}).collect(); }),
              HasSubstr("no reply within 20 ms"));
  numbers.async_map<long>(silence, {.capacity = 1, .timeout = 1h});
  JobHandle job = ctx.start();
  EXPECT_FALSE(job.wait_for(20ms));
  job.cancel();
  EXPECT_THROW(job.wait(), Cancelled);
}

}  // namespace
}  // namespace weir::test
