#pragma once

#include <concepts>
#include <optional>
#include <utility>

#include "weir/detail/runtime/output_buffer.h"
#include "weir/detail/runtime/watermarks.h"
#include "weir/error.h"

namespace weir {

struct SourceOptions {
  /// Whether every split comes to an end. Batch mode needs that, and `JobHandle::stop` lets such a source read on.
  bool bounded = false;

  /// How soon a split that was empty is read again.
  Duration retry_after{10};

  /// Declares event time, for a source that gives timestamps and watermarks itself.
  std::optional<Late> late{};
  EventTimeOptions event_time{};
};

/// Takes what a source reads from one split. Valid only during the call.
template <class T>
class SourceOutput {
 public:
  SourceOutput(detail::OutputBuffer<T>& buffer, detail::Watermarks* watermarks)
      : buffer_(buffer), watermarks_(watermarks) {}

  template <class Value = T>
    requires std::constructible_from<T, Value>
  void operator()(Value&& value) {
    add(std::forward<Value>(value), detail::earliest);
  }

  template <class Value = T>
    requires std::constructible_from<T, Value>
  void operator()(Value&& value, Timestamp timestamp) {
    timed();
    add(std::forward<Value>(value), to_millis(timestamp));
  }

  /// Promises that no later record of this split is at or before `time`. Every one that raises the source's is
  /// delivered.
  void watermark(Timestamp time) {
    buffer_.drain();
    timed().announce(0);
    watermarks_->raise(std::min(to_millis(time), watermarks_->horizon()));
    watermarks_->publish();
  }

 private:
  template <class Value>
  void add(Value&& value, detail::Time time) {
    if (watermarks_) watermarks_->announce(1);
    buffer_.set_time(time);
    buffer_.add(std::forward<Value>(value));
    buffer_.check_in();
  }

  detail::Watermarks& timed() const {
    if (!watermarks_)
      throw Error(
          "a source that gives timestamps or watermarks must say what happens to late records, in SourceOptions::late");
    return *watermarks_;
  }

  detail::OutputBuffer<T>& buffer_;
  detail::Watermarks* watermarks_;
};

}  // namespace weir
