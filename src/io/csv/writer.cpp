#include <algorithm>

#include "io/csv/columns.h"
#include "weir/detail/csv/write.h"

namespace weir::detail {

CsvWriter::CsvWriter(ByteWriter& out, const CsvOptions& options)
    : out_(out), separator_(options.separator ? options.separator : ','), for_spreadsheet_(options.for_spreadsheet) {}

void CsvWriter::text(std::string_view text) {
  const auto is_blank = [](unsigned char byte) { return byte <= ' '; };
  const auto is_special = [this](char byte) {
    return byte == separator_ || std::string_view("\"\n\r,;\t|").contains(byte);
  };
  const bool formula = for_spreadsheet_ && !text.empty() && std::string_view("=+-@\t\r").contains(text.front());
  if (!formula && !text.empty() && !is_blank(text.front()) && !is_blank(text.back()) &&
      std::ranges::none_of(text, is_special)) {
    out_.write(text);
  } else {
    out_.write(formula ? "\"'" : "\"");
    for (const char byte : text) byte == '"' ? out_.write("\"\"") : out_.write_fixed(byte);
    out_.write("\"");
  }
  out_.write_fixed(separator_);
}

std::string csv_header(const Schema& row, const CsvOptions& options) {
  check(options);
  const Columns columns(row);
  if (options.header == Header::none || !columns.all_named) return "";
  ByteWriter line;
  CsvWriter writer(line, options);
  for (const std::string& name : columns.names) writer.text(name);
  writer.end_row();
  return line.take();
}

}  // namespace weir::detail
