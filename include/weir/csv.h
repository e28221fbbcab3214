#pragma once

namespace weir {

enum class Header {
  /// Reading: columns go by name if a line near the top names the struct's fields, and otherwise by position.
  /// Writing: a struct's fields are named in each part.
  automatic,
  none,
};

struct CsvOptions {
  Header header = Header::automatic;

  /// 0 writes a comma, and reads whichever of `,`, `;`, tab and `|` fits the file.
  char separator = 0;

  /// Writing: puts `'` before text that a spreadsheet would run as a formula. Other readers will see the `'`.
  bool for_spreadsheet = false;
};

}  // namespace weir
