#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <string>
#include <string_view>

namespace bench {

struct Arguments {
  std::string input;
  std::string output;
  std::size_t threads = 2;
};

/// Skips the options that it does not know, such as those for checkpoints.
inline Arguments parse_arguments(int argc, char** argv) {
  Arguments arguments;
  for (int i = 1; i + 1 < argc; i += 2) {
    const std::string_view option = argv[i];
    const char* value = argv[i + 1];
    if (option == "--input") arguments.input = value;
    if (option == "--output") arguments.output = value;
    if (option == "--parallelism") arguments.threads = std::max(1L, std::strtol(value, nullptr, 10));
  }
  return arguments;
}

}  // namespace bench
