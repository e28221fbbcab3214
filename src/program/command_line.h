#pragma once

#include <optional>

#include "weir/main.h"

namespace weir::detail {

/// Sets the program's flags and options. Returns an exit status if the program should end instead, having printed its
/// help or what is wrong.
std::optional<int> read_command_line(int argc, char** argv, Program& program);

}  // namespace weir::detail
