#pragma once

#include <atomic>
#include <concepts>
#include <exception>
#include <memory>
#include <optional>
#include <utility>

#include "weir/detail/runtime/doorbell.h"
#include "weir/time.h"

namespace weir {

struct AsyncOptions {
  /// Look-ups that one subtask may have under way.
  int capacity = 100;
  Duration timeout = std::chrono::seconds(30);

  /// Otherwise results go out as they come, though never across a watermark.
  bool ordered = true;
};

namespace detail {

/// A look-up, as its operator and its `Reply` share it. Whoever claims it first gives the answer.
struct Lookup {
  explicit Lookup(std::shared_ptr<Doorbell> bell) : bell(std::move(bell)) {}

  bool claim() { return !claimed.exchange(true); }

  void publish() {
    answered = true;
    bell->ring();
  }

  std::shared_ptr<Doorbell> bell;
  std::atomic<bool> claimed = false;
  std::atomic<bool> answered = false;
  std::exception_ptr failure;
};

template <class T>
struct LookupOf : Lookup {
  using Lookup::Lookup;
  std::optional<T> value;
};

}  // namespace detail

/// Takes the answer to one look-up. Any thread may call any copy, even after the job has ended. Only the first call
/// counts, and not once the look-up has been given up on.
template <class T>
class Reply {
 public:
  explicit Reply(std::shared_ptr<detail::LookupOf<T>> lookup) : lookup_(std::move(lookup)) {}

  void operator()(T value) const {
    if (!lookup_->claim()) return;
    lookup_->value = std::move(value);
    lookup_->publish();
  }

  /// Emits nothing for the record.
  void skip() const { fail(nullptr); }

  /// Fails the job.
  void fail(std::exception_ptr failure) const {
    if (!lookup_->claim()) return;
    lookup_->failure = std::move(failure);
    lookup_->publish();
  }

 private:
  std::shared_ptr<detail::LookupOf<T>> lookup_;
};

}  // namespace weir
