#pragma once

#include <charconv>
#include <string>
#include <string_view>

#include "weir/csv.h"
#include "weir/detail/csv/row.h"
#include "weir/detail/operators/lines.h"

namespace weir::detail {

/// Writes cells, each followed by the separator.
class CsvWriter {
 public:
  CsvWriter(ByteWriter& out, const CsvOptions& options);

  /// Quotes what would not read back as it is.
  void text(std::string_view text);

  template <class T>
  void write(const T& value) {
    if constexpr (form_of<T>() == Form::text) {
      text(value);
    } else if constexpr (std::same_as<T, char>) {
      text({&value, 1});
    } else if constexpr (form_of<T>() == Form::optional) {
      value ? write(*value) : out_.write_fixed(separator_);
    } else if constexpr (std::same_as<T, bool> || TimePoint<T> || FixedPoint<T>) {
      append_text(value, scratch_, out_);
      out_.write_fixed(separator_);
    } else if constexpr (form_of<T>() == Form::number) {
      constexpr std::size_t room = 32;
      char* first = out_.extend(room);
      char* last = std::to_chars(first, first + room - 1, +value).ptr;
      *last++ = separator_;
      out_.retract(first + room - last);
    } else if constexpr (form_of<T>() == Form::represented) {
      write(Codec<T>::to(value));
    } else if constexpr (is_std_array<T>) {
      for (const auto& item : value) write(item);
    } else {
      std::apply([this](const auto&... fields) { (write(fields), ...); }, fields_of(value));
    }
  }

  void end_row() {
    out_.retract(1);
    out_.write_fixed('\n');
  }

 private:
  ByteWriter& out_;
  ByteWriter scratch_;
  char separator_;
  bool for_spreadsheet_;
};

/// The line that names the columns, or nothing. Throws if the options are wrong.
std::string csv_header(const Schema& row, const CsvOptions& options);

template <class T>
LineFormat csv_format(CsvOptions options) {
  return [options](const Batch& batch, ByteWriter& out) {
    CsvWriter writer(out, options);
    for (const T& record : BatchOf<T>::from(batch).records()) {
      writer.write(record);
      writer.end_row();
    }
  };
}

}  // namespace weir::detail
