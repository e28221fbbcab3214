#include "io/csv/columns.h"

#include "base/errors.h"

namespace weir::detail {
namespace {

void flatten(const Schema& schema, const std::string& name, Columns& columns) {
  if (schema.kind != Schema::Kind::record) {
    columns.names.push_back(name);
    columns.all_named &= !name.empty();
    columns.all_optional &= schema.kind == Schema::Kind::optional;
    return;
  }
  for (int index = 0; const Schema& part : schema.parts) {
    flatten(part, name.empty() ? part.name : concat(name, '.', part.name.empty() ? concat(index) : part.name), columns);
    ++index;
  }
}

}  // namespace

Columns::Columns(const Schema& row) { flatten(row, "", *this); }

void check(const CsvOptions& options) {
  constexpr std::string_view allowed = ",;\t|^~#!$%&*/=?@\\\x01\x1f";
  if (options.separator != 0 && !allowed.contains(options.separator)) {
    fail("a CSV separator must be a tab, or punctuation that is no part of a number or a time");
  }
}

}  // namespace weir::detail
