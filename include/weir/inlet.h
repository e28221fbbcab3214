#pragma once

#include <cstddef>
#include <memory>
#include <utility>

#include "weir/detail/runtime/record_type.h"

namespace weir {

class Context;

namespace detail {

class InletQueue;

std::shared_ptr<InletQueue> make_inlet_queue(const RecordType& type, std::size_t capacity);

/// Moves from the record if it returns true.
bool offer(InletQueue& queue, void* record, bool wait);
void close(InletQueue& queue);

}  // namespace detail

/// A queue from the program into one run of a stream job: see `Context::from_inlet`. Copies share the queue, and any
/// thread may call them. It closes when the job is stopped, or has ended in any way.
template <class T>
class Inlet {
 public:
  explicit Inlet(std::size_t capacity = 4096) : queue_(detail::make_inlet_queue(*detail::record_type<T>(), capacity)) {}

  /// Waits while the queue is full. Throws once it is closed.
  void push(T record) const { detail::offer(*queue_, &record, true); }

  /// Returns false, and leaves the record as it was, if the queue is full. Throws once it is closed.
  [[nodiscard]] bool try_push(T&& record) const { return detail::offer(*queue_, &record, false); }
  [[nodiscard]] bool try_push(const T& record) const { return try_push(T(record)); }

  /// Ends the stream after what has been pushed.
  void close() const { detail::close(*queue_); }

 private:
  friend Context;

  std::shared_ptr<detail::InletQueue> queue_;
};

}  // namespace weir
