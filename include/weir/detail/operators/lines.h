#pragma once

#include <functional>
#include <string_view>

#include "weir/codec.h"
#include "weir/detail/runtime/batch_of.h"

namespace weir::detail {

/// Appends each record of a batch as a line of text.
using LineFormat = std::function<void(const Batch& batch, ByteWriter& out)>;

template <class T>
LineFormat line_format() {
  if constexpr (require_encodable<T>()) {
    return [](const Batch& batch, ByteWriter& out) {
      ByteWriter scratch;
      for (const T& record : BatchOf<T>::from(batch).records()) {
        append_text(record, scratch, out);
        out.write_fixed('\n');
      }
    };
  } else {
    return nullptr;
  }
}

/// Writes and flushes whole lines, unmixed with other threads' output. Throws if it cannot.
void print_lines(std::string_view lines);

}  // namespace weir::detail
