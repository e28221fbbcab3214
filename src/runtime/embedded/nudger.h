#pragma once

#include <atomic>
#include <list>
#include <mutex>
#include <thread>

namespace weir {
class Clock;
}

namespace weir::detail {

/// Bounds latency under load: every few milliseconds it asks each busy task to send what it has buffered. An idle task
/// has sent everything already, so while all are idle its thread sleeps too.
class Nudger {
 public:
  class Watch {
   public:
    Watch(Nudger& nudger, std::atomic<bool>& attention);
    ~Watch();
    void set_busy(bool busy);

   private:
    friend Nudger;
    Nudger& nudger_;
    std::atomic<bool>& attention_;
    std::atomic<bool> busy_ = false;
    std::list<Watch*>::iterator entry_;
  };

  explicit Nudger(Clock& clock);
  ~Nudger();

 private:
  void run(Clock& clock, const std::stop_token& stop);
  void wake();

  std::mutex mutex_;
  std::list<Watch*> watches_;
  std::atomic<bool> awake_ = false;
  std::jthread thread_;
};

}  // namespace weir::detail
