#include "base/errors.h"

#include <cerrno>
#include <system_error>
#include <utility>

namespace weir {

JobError::JobError(std::string operator_name, std::string position, const std::string& cause)
    : Error(detail::one_line(detail::concat(operator_name, " failed on ", position, ": ", cause))),
      operator_name_(std::move(operator_name)),
      position_(std::move(position)) {}

namespace detail {

void fail_system(int error, std::string_view action, std::string_view subject) {
  const std::string message = concat("cannot ", action, ' ', subject, ": ", std::generic_category().message(error));
  if (error == EIO || error == ESTALE || error == ETIMEDOUT || error == EAGAIN) throw TransientError(message);
  throw Error(message);
}

void refuse_unstamped() { fail("the record has no timestamp; call with_event_time on its stream"); }

std::string describe(const std::exception_ptr& thrown) {
  try {
    std::rethrow_exception(thrown);
  } catch (const std::exception& error) {
    return error.what();
  } catch (const std::string& text) {
    return text;
  } catch (const char* text) {
    return text;
  } catch (...) {
    return "it threw something that is not a std::exception";
  }
}

}  // namespace detail
}  // namespace weir
