#include "plan/transformation.h"

#include "base/errors.h"

namespace weir::plan {

std::string Transformation::display_name() const {
  return detail::concat(kind == Kind::source ? "Source: "
                        : kind == Kind::sink ? "Sink: "
                                             : "",
                        given_name.value_or(name));
}

void Transformation::validate() const {
  const auto refuse = [&](const auto&... why) {
    detail::fail(display_name(), " at ", detail::spell_site(site), why...);
  };
  if (parallelism && *parallelism < 1) refuse(" has parallelism ", *parallelism, ", but needs at least 1");
  if (needs.one_subtask && parallelism != 1) refuse(" cannot be shared out, so its parallelism must be 1");
  if (kind == Kind::side_output && inputs.front()->is_virtual())
    refuse(" must come straight after the operator that writes it");
  if (max_parallelism && (*max_parallelism < 1 || *max_parallelism > key_group_limit)) {
    refuse(" has maximum parallelism ", *max_parallelism, ", but needs from 1 to ", key_group_limit);
  }
  if (kind == Kind::partition && !is_key_by() && inputs.front()->is_key_by()) {
    refuse(" would undo the key_by just before it; remove one of the two");
  }
}

}  // namespace weir::plan
