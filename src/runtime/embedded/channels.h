#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>

#include "weir/detail/runtime/operator.h"

namespace weir::detail {

/// Back pressure: bounds the bytes that one producer has in flight, over all its channels.
class Credit {
 public:
  using Instant = std::chrono::steady_clock::time_point;

  /// To repay once its message has been dealt with.
  struct Loan {
    void repay() const {
      if (credit) credit->give_back(*this);
    }

    Credit* credit = nullptr;
    std::size_t bytes = 0;
    Instant taken{};
  };

  explicit Credit(std::size_t limit) : most_(limit), limit_(limit) {}

  /// From now on it allows only what the readers get through in a fraction of a second.
  void follow_pace(Clock& clock);
  std::size_t paced_limit() const { return clock_ ? limit_.load() : SIZE_MAX; }

  /// Blocks while the limit is reached, so what is in flight exceeds it by one message at most. Throws `Cancelled` once
  /// closed.
  Loan take(std::size_t bytes);
  bool is_awaited() const { return awaited_; }
  void close();

 private:
  /// A blocked producer sleeps until half has come back, so that threads do not swap for every batch.
  bool worth_waking() const { return in_flight_ <= limit_ / 2; }

  void give_back(const Loan& loan);

  Clock* clock_ = nullptr;
  std::size_t most_;
  std::atomic<std::size_t> limit_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::size_t in_flight_ = 0;
  std::atomic<bool> awaited_ = false;
  bool closed_ = false;
};

/// Batches, watermarks, barriers and the end travel in one queue, so they keep their order.
struct Message {
  enum class Kind { batch, progress, barrier, end };

  Kind kind;
  BatchPtr batch{};
  Progress progress{};
  Barrier barrier{};

  /// Which of the reader's inputs it is for, and which of that input's producers sent it.
  int input = 0;
  int channel = 0;

  Credit::Loan loan{};
};

/// The one queue of a streaming subtask. Its producers' credits bound it.
class Inbox {
 public:
  /// The bell rings when there is something to take again.
  explicit Inbox(Doorbell& bell) : bell_(bell) {}

  void put(Message message);

  /// Throws `Cancelled` once closed.
  std::optional<Message> try_take();

  void close();

 private:
  Doorbell& bell_;
  std::mutex mutex_;
  std::deque<Message> messages_;
  bool closed_ = false;
};

}  // namespace weir::detail
