#pragma once

#include <stdexcept>
#include <string>

namespace weir {

/// The base of everything that Weir throws. `what()` is one line, written for the person running the job.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A task failed, which ended its job. The exception that caused it is nested: see `std::rethrow_if_nested`.
class JobError : public Error {
 public:
  JobError(std::string operator_name, std::string position, const std::string& cause);

  /// The operator that failed, with the place in the source that made it.
  const std::string& operator_name() const { return operator_name_; }

  /// Where in its input the operator was, such as "line 7 of in.txt".
  const std::string& position() const { return position_; }

 private:
  std::string operator_name_;
  std::string position_;
};

/// A failure that may pass, such as a time-out. A batch task that throws it is run again, up to four times in all,
/// and a streaming job with checkpoints restarts from the last.
class TransientError : public Error {
 public:
  using Error::Error;
};

/// The job was stopped by `Context::cancel`.
class Cancelled : public Error {
 public:
  Cancelled() : Error("the job was cancelled") {}
};

/// The job was stopped by `Context::suspend` with input left. The message says where its state is.
class Suspended : public Error {
 public:
  using Error::Error;
};

namespace detail {

/// For a record whose timestamp is needed.
[[noreturn]] void refuse_unstamped();

}  // namespace detail

}  // namespace weir
