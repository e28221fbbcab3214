#pragma once

#include <concepts>
#include <string>
#include <utility>

#include "weir/detail/runtime/output_buffer.h"
#include "weir/error.h"

namespace weir {

/// Names a side output of a stream operator.
template <class T>
struct OutputTag {
  std::string name;
};

/// Takes the records that a function makes. Valid only during the call.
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

  /// To a side output. One that nothing reads drops its records.
  template <class Side, class Value = Side>
    requires std::constructible_from<Side, Value>
  void operator()(const OutputTag<Side>& tag, Value&& value) {
    if (!buffer_.owner().meter()) throw Error("only a Stream has side outputs");
    buffer_.template add_to_side<Side>(tag.name, std::forward<Value>(value));
    buffer_.check_in();
  }

  /// Sends on what has been emitted. Only a function that is about to block needs this.
  void flush() { buffer_.flush(); }

  /// That of the record, timer or window at hand, which what is emitted gets too. Throws if there is none.
  Timestamp timestamp() const {
    if (buffer_.time() == detail::earliest) detail::refuse_unstamped();
    return from_millis(buffer_.time());
  }

  /// `Timestamp::min()` before the first.
  Timestamp watermark() const { return from_millis(buffer_.owner().watermark()); }

  /// Processing time.
  Timestamp now() const { return from_millis(buffer_.owner().task().now()); }

 private:
  detail::OutputBuffer<detail::Owned<T>>& buffer_;
};

}  // namespace weir
