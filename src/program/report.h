#pragma once

#include <cstdio>
#include <string>
#include <string_view>

#include "base/strings.h"

namespace weir::detail {

inline std::string program_name(int argc, char** argv) {
  const std::string_view path = argc > 0 ? argv[0] : "weir";
  return std::string(path.substr(path.rfind('/') + 1));
}

/// One line on standard error.
inline void report(std::string_view program, std::string_view message) {
  std::fputs(concat(program, ": ", one_line(message), '\n').c_str(), stderr);
}

}  // namespace weir::detail
