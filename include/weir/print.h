#pragma once

#include "weir/codec.h"
#include "weir/detail/operators/lines.h"

namespace weir {

/// Writes `to_string(value)` as a line of standard output and flushes it. Lines from several threads do not mix.
/// Throws if it cannot, so that a job whose reader has gone ends.
template <Encodable T>
void print_line(const T& value) {
  detail::print_lines(to_string(value) + '\n');
}

}  // namespace weir
