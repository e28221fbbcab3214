#pragma once

#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "weir/options.h"

namespace weir {

class Context;

/// A command-line option of the program's own. What `value` points to is its default, and is set before the job runs.
struct Flag {
  std::string name;
  std::variant<std::string*, int*, long*, double*, bool*> value;
  std::string help;
  bool required = false;
};

template <class T>
Flag optional_flag(std::string name, T& value, std::string help) {
  return {std::move(name), &value, std::move(help)};
}

template <class T>
Flag required_flag(std::string name, T& value, std::string help) {
  return {std::move(name), &value, std::move(help), true};
}

struct Program {
  /// The first line of `--help`.
  std::string about{};
  std::vector<Flag> flags{};

  /// The command line overrides these.
  Options options{};
};

/// Owns the process: reads the command line, suspends on SIGINT and SIGTERM, runs `body` and reports its failure in one
/// line. Returns the exit status: 0, 1 for a failure, 2 for a wrong command line, and 128 plus a signal's number.
int main(int argc, char** argv, Program program, const std::function<void(Context&)>& body);

inline int main(int argc, char** argv, const std::function<void(Context&)>& body) { return main(argc, argv, {}, body); }

}  // namespace weir
