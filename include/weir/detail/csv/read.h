#pragma once

#include "weir/detail/csv/cell.h"
#include "weir/detail/csv/row.h"
#include "weir/detail/runtime/record_type.h"

namespace weir::detail {

template <class T>
T read_cell(const Cell& cell) {
  if constexpr (form_of<T>() == Form::optional) {
    using Value = T::value_type;
    // Quotes tell empty text from none.
    const bool missing = cell.text().empty() && !(cell.quoted && form_of<Value>() == Form::text);
    return missing ? T() : T(read_cell<Value>(cell));
  } else if constexpr (form_of<T>() == Form::text) {
    return T(cell.text());
  } else if constexpr (std::same_as<T, bool>) {
    return parse_bool(cell);
  } else if constexpr (std::same_as<T, char>) {
    return parse_char(cell);
  } else if constexpr (std::integral<T>) {
    return read_integer<T>(cell);
  } else if constexpr (std::same_as<T, double>) {
    return read_double(cell);
  } else if constexpr (std::same_as<T, float>) {
    return parse_float(cell);
  } else if constexpr (std::same_as<T, std::chrono::year_month_day> || std::same_as<T, std::chrono::sys_days>) {
    return read_date(cell);
  } else if constexpr (TimePoint<T>) {
    const std::int64_t count = parse_timestamp(cell, {T::period::num, T::period::den});
    if (static_cast<std::int64_t>(static_cast<T::rep>(count)) != count) throw BadCell{&cell, "is out of range"};
    return T(typename T::duration(count));
  } else if constexpr (FixedPoint<T>) {
    return T::from_units(parse_decimal(cell, schema_of<T>().unit.denominator));
  } else {
    return Codec<T>::from(read_cell<typename Shape<T>::Representation>(cell));
  }
}

/// Takes as many cells as `T` has columns.
template <class T>
[[gnu::always_inline]] inline T read_row(const Cell*& cells) {
  if constexpr (std::integral<T> && sizeof(T) > 1) {
    return read_integer<T>(*cells++);
  } else if constexpr (is_cell<T>()) {
    return read_cell<T>(*cells++);
  } else if constexpr (form_of<T>() == Form::represented) {
    return Codec<T>::from(read_row<typename Shape<T>::Representation>(cells));
  } else if constexpr (is_std_array<T>) {
    T items;
    for (auto& item : items) item = read_row<typename T::value_type>(cells);
    return items;
  } else {
    return
        [&]<class... Fields>(TypeList<Fields...>) { return T{read_row<Fields>(cells)...}; }(typename Shape<T>::Parts{});
  }
}

/// The typed half of a CSV source.
struct CsvRows {
  const RecordType* type = nullptr;

  /// Fills an empty batch from cells that lie row by row, in the order of the fields. Throws `BadCell`.
  void (*build)(const Cell* cells, std::size_t rows, Batch& batch) = nullptr;
};

template <class T>
CsvRows csv_rows() {
  if constexpr (require_csv_row<T>()) {
    return {record_type<T>(), [](const Cell* cells, std::size_t rows, Batch& untyped) {
              BatchOf<T>& batch = BatchOf<T>::from(untyped);
              batch.reserve(rows);
              for (; rows > 0; --rows) batch.add(read_row<T>(cells));
            }};
  } else {
    return {};
  }
}

}  // namespace weir::detail
