#include "weir/clock.h"

#include <condition_variable>
#include <mutex>

namespace weir {
namespace {

class RealClock final : public Clock {
 public:
  std::chrono::steady_clock::time_point now() override { return std::chrono::steady_clock::now(); }

  Timestamp wall_time() override { return std::chrono::floor<Duration>(std::chrono::system_clock::now()); }

  void sleep_for(std::chrono::nanoseconds duration, std::stop_token stop) override {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, stop, duration, [] { return false; });
  }
};

}  // namespace

std::shared_ptr<Clock> real_clock() { return std::make_shared<RealClock>(); }

}  // namespace weir
