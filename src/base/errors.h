#pragma once

#include <exception>
#include <string>
#include <string_view>

#include "base/strings.h"
#include "weir/error.h"

namespace weir::detail {

template <class... Parts>
[[noreturn]] void fail(const Parts&... parts) {
  throw Error(concat(parts...));
}

/// Throws "cannot `action` `subject`: " and the meaning of `error`, an `errno` value. Those that a network
/// file system gives for a while are a `TransientError`.
[[noreturn]] void fail_system(int error, std::string_view action, std::string_view subject);

/// The message of anything that can be thrown.
std::string describe(const std::exception_ptr& thrown);

}  // namespace weir::detail
