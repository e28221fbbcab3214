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

/// Whether the failure, or the one nested in it, is a `Kind`.
template <class Kind>
bool caused_by(const std::exception_ptr& failure) {
  try {
    std::rethrow_exception(failure);
  } catch (const Kind&) {
    return true;
  } catch (const std::nested_exception& outer) {
    return outer.nested_ptr() && caused_by<Kind>(outer.nested_ptr());
  } catch (...) {
    return false;
  }
}

}  // namespace weir::detail
