#include <atomic>
#include <future>
#include <thread>

#include "support/helpers.h"
#include "weir/context.h"

namespace weir::test {
namespace {

using namespace std::chrono_literals;

/// How many records endless producers get out before a stalled sink stops them, over two exchanges.
template <class Record>
long records_in_flight(int parallelism, const Record& record) {
  Context ctx({.parallelism = parallelism, .memory = 256 << 20});
  std::atomic<long> made = 0;
  std::promise<void> release;
  ctx.from_collection(count_to(parallelism))
      .flat_map([&](long, Emitter<Record>& out) {
        for (;; ++made) out(record);
      })
      .rebalance()
      .map(std::identity{})
      .rebalance()
      .sink([released = release.get_future().share()](const Record&) { released.wait(); });
  auto running = std::async(std::launch::async, [&] { ctx.execute(); });
  long seen = 0;
  EXPECT_TRUE(eventually([&] {
    std::this_thread::sleep_for(200ms);
    return made * memory_size(record) > 1UZ << 30 || (std::exchange(seen, made) == made && seen > 0);
  }));
  ctx.cancel();
  release.set_value();
  EXPECT_THROW(running.get(), Cancelled);
  return made;
}

TEST(BackPressure, ReachesTheSource) { EXPECT_LT(records_in_flight(1, 7L) * sizeof(long), 5 << 20); }

TEST(BackPressure, CountsWhatRecordsOwn) { EXPECT_LT(records_in_flight(1, std::string(1 << 20, 'x')), 16); }

TEST(BackPressure, IsPerProducerAndNotPerChannel) {
  // Two exchanges of 4,096 channels would hold 512 MiB in one full batch each.
  EXPECT_LT(records_in_flight(64, std::array<long, 16>{}) * 128, 64 << 20);
}

TEST(Latency, ARareRecordLeavesATaskThatNeverGoesQuiet) {
  Context ctx({.parallelism = 1});
  std::atomic<bool> arrived = false;
  ctx.from_collection({0L})
      .flat_map([&](long, Emitter<long>& out) {
        long number = 0;
        EXPECT_TRUE(eventually([&] {
          out(number++);
          return arrived.load();
        }));
      })
      .filter([](long number) { return number == 0; })
      .rebalance()
      .sink([&](long) { arrived = true; });
  ctx.execute();
}

}  // namespace
}  // namespace weir::test
