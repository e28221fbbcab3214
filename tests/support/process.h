#pragma once

#include <sys/resource.h>
#include <sys/types.h>

#include <string>
#include <vector>

namespace weir::test {

struct Outcome {
  /// The exit status, or minus the signal that killed it.
  int status;
  std::string out;
  std::string err;
  rusage usage;
};

/// A child whose standard output is a pipe. It is killed if the test ends first.
class Process {
 public:
  explicit Process(std::vector<std::string> command);
  Process(const Process&) = delete;
  ~Process();

  pid_t pid() const { return pid_; }

  /// Blocks for the next line of standard output.
  std::string read_line();
  void close_output();
  Outcome wait();

 private:
  bool read_more();

  pid_t pid_ = 0;
  int out_ = -1;
  int err_ = -1;
  std::string unread_;
};

inline Outcome run(std::vector<std::string> command) { return Process(std::move(command)).wait(); }

/// The path of one of the programs that were built with the tests.
std::string program(const std::string& name);

}  // namespace weir::test
