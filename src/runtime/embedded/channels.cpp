#include "runtime/embedded/channels.h"

#include "weir/clock.h"
#include "weir/error.h"

namespace weir::detail {

void Credit::follow_pace(Clock& clock) {
  clock_ = &clock;
  limit_ = 1;
}

Credit::Loan Credit::take(std::size_t bytes) {
  std::unique_lock lock(mutex_);
  if (in_flight_ >= limit_) {
    awaited_ = true;
    changed_.wait(lock, [this] { return closed_ || worth_waking(); });
    awaited_ = false;
  }
  if (closed_) throw Cancelled();
  in_flight_ += bytes;
  return {this, bytes, clock_ ? clock_->now() : Instant()};
}

void Credit::give_back(const Loan& loan) {
  using namespace std::chrono_literals;
  const auto age = clock_ ? clock_->now() - loan.taken : 0ms;
  std::unique_lock lock(mutex_);
  in_flight_ -= loan.bytes;
  if (age < 100ms) limit_ += std::min(loan.bytes, most_ - limit_);
  if (age > 200ms) limit_ -= std::min(loan.bytes, limit_ - 1);
  const bool wake = worth_waking();
  lock.unlock();
  if (wake) changed_.notify_one();
}

void Credit::close() {
  const std::scoped_lock lock(mutex_);
  closed_ = true;
  changed_.notify_one();
}

void Inbox::put(Message message) {
  std::unique_lock lock(mutex_);
  messages_.push_back(std::move(message));
  const bool first = messages_.size() == 1;
  lock.unlock();
  if (first) bell_.ring();
}

std::optional<Message> Inbox::try_take() {
  const std::scoped_lock lock(mutex_);
  if (closed_) throw Cancelled();
  if (messages_.empty()) return std::nullopt;
  std::optional message = std::move(messages_.front());
  messages_.pop_front();
  return message;
}

void Inbox::close() {
  const std::scoped_lock lock(mutex_);
  closed_ = true;
  bell_.ring();
}

}  // namespace weir::detail
