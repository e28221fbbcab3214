#pragma once

#include <atomic>
#include <concepts>
#include <cstddef>
#include <utility>

#include "weir/detail/runtime/batch_of.h"
#include "weir/detail/runtime/operator.h"

namespace weir {

namespace detail {

/// Gathers an operator's output into batches.
template <class T>
class OutputBuffer {
 public:
  explicit OutputBuffer(Operator& owner) : owner_(owner), attention_(owner.task().attention) {}

  template <class Value>
  void add(Value&& value) {
    while (!batch_.make_room()) [[unlikely]] {
      drain();
    }
    batch_.add(std::forward<Value>(value));
  }

  /// Lets the host in. Call it between records.
  void check_in() {
    if (attention_.load(std::memory_order_relaxed)) [[unlikely]] {
      flush();
    }
  }

  /// Hands the batch to the next operator.
  [[gnu::noinline]] void drain() {
    const std::size_t size = batch_.size();
    if (size == 0) return;
    owner_.outlet().emit(batch_);
    batch_.clear();
    drained_ += size;
  }

  /// Drains, and gives back the memory, which would add up over a task's many sections.
  void close() {
    drain();
    batch_.shrink();
  }

  [[gnu::cold]] void flush() {
    drain();
    owner_.outlet().attend();
  }

  /// How many records came before the batch at hand, and how many there are with it.
  std::size_t drained() const { return drained_; }
  std::size_t added() const { return drained_ + batch_.size(); }

 private:
  BatchOf<T> batch_;
  Operator& owner_;
  const std::atomic<bool>& attention_;
  std::size_t drained_ = 0;
};

}  // namespace detail

/// Takes the records that a `flat_map` function makes. Valid only during the call.
///
/// Emitting may block under back pressure, and throws once the job has stopped, so a function may emit without end.
/// A `std::string_view` is copied at once, and arrives as a `Text`.
template <class T>
class Emitter {
 public:
  explicit Emitter(detail::OutputBuffer<detail::Owned<T>>& buffer) : buffer_(buffer) {}

  template <class Value = T>
    requires std::constructible_from<T, Value>
  void operator()(Value&& value) {
    buffer_.add(std::forward<Value>(value));
    buffer_.check_in();
  }

  /// Sends on what has been emitted. Only a function that is about to block needs this.
  void flush() { buffer_.flush(); }

 private:
  detail::OutputBuffer<detail::Owned<T>>& buffer_;
};

}  // namespace weir
