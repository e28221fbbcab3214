#include "state.h"

#include <algorithm>

#include "base/errors.h"
#include "weir/codec.h"
#include "weir/detail/operators/lines.h"
#include "weir/savepoint.h"

namespace weir::tool {
namespace {

using namespace detail;

void print_entries(const Savepoint& savepoint, const Savepoint::State& state) {
  std::string lines;
  savepoint.for_each_entry(state, [&](std::string_view json) {
    lines.append(json).push_back('\n');
    if (lines.size() >= 64 << 10) print_lines(std::exchange(lines, {}));
  });
  print_lines(lines);
}

void print_summary(const Savepoint& savepoint, const Savepoint::State& state) {
  const std::uint64_t count = savepoint.count(state);
  print_lines(
      concat("  ", state.kind, ": ", count, count == 1 ? " entry, " : " entries, ", spell_bytes(state.bytes), '\n'));
  if (state.key) print_lines(concat("    key: ", one_line(state.key->describe()), '\n'));
  print_lines(concat("    value: ", one_line(state.value.describe()), '\n'));
}

}  // namespace

void show_state(const StateRequest& request) {
  const Savepoint savepoint(request.path);
  const std::vector<Savepoint::State>& states = savepoint.states();
  if (request.operator_id && !std::ranges::contains(states, *request.operator_id, &Savepoint::State::operator_id))
    fail(request.path, " has no state \"", *request.operator_id, "\"; without --operator, all are listed");

  if (!request.entries) {
    const std::string_view ending = savepoint.drained()    ? ", after draining"
                                    : savepoint.finished() ? ", at its end"
                                                           : "";
    print_lines(concat(one_line(savepoint.job()), ", saved at ", to_string(savepoint.taken()), " UTC", ending, '\n'));
  }
  const std::string* heading = nullptr;
  for (const Savepoint::State& state : states) {
    if (state.operator_id != request.operator_id.value_or(state.operator_id)) continue;
    if (!request.entries && (!heading || *heading != state.operator_id))
      print_lines(concat("\n\"", one_line(state.operator_id), "\", parallelism ", state.parallelism, '\n'));
    heading = &state.operator_id;
    request.entries ? print_entries(savepoint, state) : print_summary(savepoint, state);
  }
}

}  // namespace weir::tool
