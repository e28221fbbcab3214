#pragma once

#include <atomic>
#include <deque>
#include <stop_token>

namespace weir {
class Clock;
}

namespace weir::detail {

/// Bounds latency under load: every few milliseconds it asks each busy task to send what it has buffered. An idle task
/// has sent everything already, so while all are idle this sleeps too.
class Nudger {
 public:
  class Watch {
   public:
    Watch(Nudger& nudger, std::atomic<bool>& attention) : nudger_(nudger), attention_(attention) {}

    void set_busy(bool busy);

   private:
    friend Nudger;

    Nudger& nudger_;
    std::atomic<bool>& attention_;
    std::atomic<bool> busy_ = false;
  };

  /// Before `run`.
  Watch& watch(std::atomic<bool>& attention) { return watches_.emplace_back(*this, attention); }

  /// Nudges on the calling thread until `stop`.
  void run(Clock& clock);
  void stop();

 private:
  void wake();

  std::deque<Watch> watches_;
  std::atomic<bool> awake_ = false;
  std::stop_source stop_;
};

}  // namespace weir::detail
