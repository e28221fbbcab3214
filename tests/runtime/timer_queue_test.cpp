#include "weir/detail/state/timer_queue.h"

#include <set>

#include "support/helpers.h"

namespace weir::test {
namespace {

using detail::Time;
using detail::TimerQueue;

struct Deaf final : TimerQueue::Reader {
  void expect(std::span<const TimerQueue::Item>) override {}
};

TEST(TimerQueue, AgreesWithASortedSet) {
  for (unsigned seed = 0; seed < 30; ++seed) {
    Random random(seed);
    const auto any_time = [&, shift = random.between(0, 52)] {
      return random.one_in(50) ? random.pick(std::array{detail::earliest, detail::latest})
                               : random.between(-1000, 1000) * (1L << random.between(0, shift));
    };
    TimerQueue queue;
    Deaf reader;
    std::set<std::pair<Time, std::uint32_t>> model;
    for (std::uint32_t step = 0; step < 5000; ++step) {
      queue.push({model.emplace(any_time(), step).first->first, step});
      if (random.one_in(300)) {
        queue.rewrite([](TimerQueue::Item& item) { return item.entry % 3 != 0; });
        std::erase_if(model, [](const auto& item) { return item.second % 3 == 0; });
      }
      ASSERT_EQ(queue.next_time(), model.empty() ? detail::latest : model.begin()->first);
      if (!random.one_in(40)) continue;
      const Time limit = any_time();
      while (const auto item = queue.pop(limit, reader)) {
        ASSERT_EQ(item->time, model.begin()->first);
        ASSERT_LE(item->time, limit);
        ASSERT_EQ(model.erase({item->time, item->entry}), 1);
      }
      ASSERT_TRUE(model.empty() || model.begin()->first > limit);
    }
  }
}

}  // namespace
}  // namespace weir::test
