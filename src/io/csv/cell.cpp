#include "weir/detail/csv/cell.h"

#include <algorithm>
#include <charconv>
#include <optional>
#include <utility>

#include "base/strings.h"

namespace weir::detail {
namespace {

using Wide = __int128_t;

[[noreturn]] void refuse(const Cell& cell, std::string cause) {
  throw BadCell{&cell, cell.trimmed().empty() ? "is empty, which only a std::optional may be" : std::move(cause)};
}

bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }

/// Reads a cell from the left.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  bool at_end() const { return rest_.empty(); }

  /// Takes the next byte if it is one of `choices`, and otherwise returns 0.
  char take(std::string_view choices) {
    if (rest_.empty() || !choices.contains(rest_.front())) return 0;
    return std::exchange(rest_, rest_.substr(1)).front();
  }

  std::string_view digits() {
    const std::string_view found(rest_.begin(), std::ranges::find_if_not(rest_, is_digit));
    rest_.remove_prefix(found.size());
    return found;
  }

  /// A number with from `fewest` to `most` digits, or -1.
  int number(std::size_t fewest, std::size_t most) {
    const std::string_view found = digits();
    int value = -1;
    if (found.size() >= fewest && found.size() <= most) std::from_chars(found.begin(), found.end(), value);
    return value;
  }

 private:
  std::string_view rest_;
};

/// `whole.fraction` in units of which `units_in_one` make one. Empty if that would lose a digit.
std::optional<Wide> to_units(std::string_view whole, std::string_view fraction, Wide units_in_one) {
  constexpr Wide too_large = Wide{1} << 64;
  Wide value = 0;
  for (const char digit : whole) value = std::min(value * 10 + (digit - '0'), too_large);
  value *= units_in_one;
  for (const char digit : fraction) {
    units_in_one /= 10;
    if (units_in_one == 0 && digit != '0') return std::nullopt;
    value += (digit - '0') * units_in_one;
  }
  return value;
}

Wide parse_exact(const Cell& cell, std::int64_t units_in_one, Wide least, Wide most) {
  Scanner scanner(cell.trimmed());
  const bool negative = scanner.take("+-") == '-';
  const std::string_view whole = scanner.digits();
  const std::string_view fraction = scanner.take(".") ? scanner.digits() : "";
  const std::string kind = units_in_one == 1 ? "a whole number" : "a decimal number";
  if (!scanner.at_end() || (whole.empty() && fraction.empty()))
    refuse(cell, concat("is not ", kind, " in plain digits"));
  if (units_in_one == 1 && fraction == "000") refuse(cell, "is ambiguous: the point may mark thousands");
  const std::optional<Wide> size = to_units(whole, fraction, units_in_one);
  if (!size) refuse(cell, units_in_one == 1 ? "is not a whole number" : "has more decimal places than the field");
  const Wide value = negative ? -*size : *size;
  if (value < least || value > most) refuse(cell, "is out of the field's range");
  return value;
}

template <class Real>
Real parse_real(const Cell& cell) {
  std::string_view text = cell.trimmed();
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Real value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error == std::errc::result_out_of_range) refuse(cell, "is out of the field's range");
  if (error != std::errc{} || end != text.end())
    refuse(cell, "is not a number with a decimal point and no other marks");
  return value;
}

constexpr Wide nanoseconds_in_second = 1'000'000'000;

/// `HH:MM[:SS[.fraction]][Z|+HH[:MM]]`, as nanoseconds from midnight UTC.
std::optional<Wide> scan_time(Scanner& scanner) {
  const int hour = scanner.number(1, 2);
  const int minute = scanner.take(":") ? scanner.number(2, 2) : -1;
  const int second = scanner.take(":") ? scanner.number(2, 2) : 0;
  const auto fraction = to_units("", scanner.take(".") ? scanner.digits() : "", nanoseconds_in_second);
  int offset = 0;
  if (const char sign = scanner.take("Z+-"); sign && sign != 'Z') {
    const int hours = scanner.number(2, 2);
    const int minutes = scanner.take(":") ? scanner.number(2, 2) : 0;
    if (hours < 0 || hours > 23 || minutes < 0 || minutes > 59) return std::nullopt;
    offset = (sign == '-' ? -1 : 1) * (hours * 60 + minutes);
  }
  if (hour < 0 || hour > 23 || minute < 0 || minute > 59 || second < 0 || second > 59 || !fraction) return std::nullopt;
  return ((hour * 60 + minute - offset) * 60 + second) * nanoseconds_in_second + *fraction;
}

}  // namespace

std::string_view Cell::trimmed() const {
  constexpr std::string_view blanks = " \t";
  std::string_view rest(data, size);
  rest.remove_prefix(std::min(rest.find_first_not_of(blanks), rest.size()));
  return rest.substr(0, rest.find_last_not_of(blanks) + 1);
}

Wide parse_integer(const Cell& cell, Wide least, Wide most) { return parse_exact(cell, 1, least, most); }

std::int64_t parse_decimal(const Cell& cell, std::int64_t units_in_one) {
  return static_cast<std::int64_t>(parse_exact(cell, units_in_one, INT64_MIN, INT64_MAX));
}

float parse_float(const Cell& cell) { return parse_real<float>(cell); }
double parse_double(const Cell& cell) { return parse_real<double>(cell); }

bool parse_bool(const Cell& cell) {
  const std::string word = lower_case(cell.trimmed());
  if (word != "true" && word != "false" && word != "1" && word != "0") refuse(cell, "is not true, false, 1 or 0");
  return word == "true" || word == "1";
}

char parse_char(const Cell& cell) {
  if (cell.text().size() != 1) refuse(cell, "is not one character");
  return cell.text().front();
}

std::int64_t parse_timestamp(const Cell& cell, Schema::Unit unit) {
  using namespace std::chrono;
  Scanner scanner(cell.trimmed());
  const int year_number = scanner.number(4, 4);
  const int month_number = scanner.take("-/.") ? scanner.number(1, 2) : -1;
  const int day_number = scanner.take("-/.") ? scanner.number(1, 2) : -1;
  const std::optional<Wide> time = scanner.take("T ") ? scan_time(scanner) : 0;
  if (year_number < 0 || month_number < 0 || day_number < 0 || !time || !scanner.at_end()) {
    refuse(cell,
           "is not a date or time like 2024-01-31 or 2024-01-31T09:30:00Z; the year must come first, so that day and "
           "month cannot be swapped");
  }
  const year_month_day date{year(year_number), month(month_number), day(day_number)};
  if (!date.ok()) refuse(cell, "is not a day of the calendar");
  const Wide ticks =
      (sys_seconds(sys_days(date)).time_since_epoch().count() * nanoseconds_in_second + *time) * unit.denominator;
  const Wide per_unit = nanoseconds_in_second * unit.numerator;
  if (ticks % per_unit != 0) refuse(cell, "is more precise than the field");
  if (ticks / per_unit != static_cast<std::int64_t>(ticks / per_unit)) refuse(cell, "is out of the field's range");
  return static_cast<std::int64_t>(ticks / per_unit);
}

}  // namespace weir::detail
