#include "weir/detail/codec/render.h"

#include <array>
#include <charconv>
#include <chrono>
#include <format>

#include "base/strings.h"

namespace weir::detail {
namespace {

using Meaning = Schema::Meaning;
using Wide = __int128_t;

constexpr std::int64_t seconds_per_day = 86'400;

void write_number(auto number, ByteWriter& out) {
  std::array<char, 48> digits;
  out.write({digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr});
}

/// The digits after the point of `numerator / denominator`, as many as the denominator has zeros.
void write_fraction(Wide numerator, std::int64_t denominator, ByteWriter& out) {
  if (denominator > 1) out.write(".");
  for (std::int64_t place = denominator; place > 1; place /= 10) {
    numerator = numerator % denominator * 10;
    write_number(static_cast<int>(numerator / denominator), out);
  }
}

void write_decimal(Wide units, std::int64_t denominator, ByteWriter& out) {
  if (units < 0) out.write("-");
  const Wide size = units < 0 ? -units : units;
  write_number(size / denominator, out);
  write_fraction(size, denominator, out);
}

Wide floor_divide(Wide a, Wide b) { return a / b - (a % b < 0); }

/// ISO 8601, without a zone. Returns false for a time that the calendar cannot name.
bool write_timestamp(Wide count, Schema::Unit unit, ByteWriter& out) {
  constexpr Wide most_days = 10'000'000;
  const Wide ticks = count * unit.numerator;
  const Wide seconds = floor_divide(ticks, unit.denominator);
  if (seconds > most_days * seconds_per_day || seconds < -most_days * seconds_per_day) return false;
  const std::chrono::sys_seconds time(std::chrono::seconds(static_cast<std::int64_t>(seconds)));
  out.write(unit.numerator % seconds_per_day == 0 ? std::format("{:%F}", time) : std::format("{:%FT%T}", time));
  write_fraction(ticks - seconds * unit.denominator, unit.denominator, out);
  return true;
}

std::string unit_suffix(Schema::Unit unit) {
  static constexpr std::pair<Schema::Unit, std::string_view> known[] = {
      {{1, 1'000'000'000}, "ns"}, {{1, 1'000'000}, "us"}, {{1, 1000}, "ms"},          {{1, 1}, "s"},
      {{60, 1}, "min"},           {{3600, 1}, "h"},       {{seconds_per_day, 1}, "d"}};
  for (const auto& [candidate, suffix] : known) {
    if (candidate == unit) return std::string(suffix);
  }
  return concat('[', unit.numerator, '/', unit.denominator, "]s");
}

void write_count(auto number, const Schema& schema, ByteWriter& out) {
  write_number(number, out);
  if (schema.meaning == Meaning::duration || schema.meaning == Meaning::timestamp) out.write(unit_suffix(schema.unit));
}

void render_integer(const Schema& schema, ByteReader& in, ByteWriter& out) {
  const std::string_view bytes = in.read(schema.bits / 8);
  if (schema.meaning == Meaning::character) return out.write(bytes);
  std::uint64_t bits = 0;
  std::memcpy(&bits, bytes.data(), bytes.size());
  const bool negative = schema.kind == Schema::Kind::signed_integer && bits >> (schema.bits - 1);
  const Wide number = Wide{bits} - (Wide{negative} << schema.bits);
  if (schema.meaning == Meaning::decimal) return write_decimal(number, schema.unit.denominator, out);
  if (schema.meaning == Meaning::timestamp && write_timestamp(number, schema.unit, out)) return;
  if (negative) return write_count(static_cast<std::int64_t>(number), schema, out);
  write_count(bits, schema, out);
}

void render_bytes(ByteReader& in, ByteWriter& out) {
  for (const unsigned char byte : in.read(in.read_count())) out.write(std::format("{:02x}", byte));
}

/// `brackets` holds the opening and the closing one.
void render_items(std::string_view brackets, std::size_t count, ByteWriter& out, auto render_item) {
  out.write_fixed(brackets[0]);
  for (std::size_t item = 0; item < count; ++item) {
    if (item > 0) out.write_fixed(',');
    render_item(item);
  }
  out.write_fixed(brackets[1]);
}

}  // namespace

void render(const Schema& schema, ByteReader& in, ByteWriter& out) {
  const auto part = [&](std::size_t index) { render(schema.parts[index], in, out); };
  using enum Schema::Kind;
  switch (schema.kind) {
    case boolean:
      return out.write(in.read_choice(2) ? "true" : "false");
    case signed_integer:
    case unsigned_integer:
      return render_integer(schema, in, out);
    case floating:
      if (schema.bits == 32) return write_count(in.read_fixed<float>(), schema, out);
      return write_count(in.read_fixed<double>(), schema, out);
    case text:
      return out.write(in.read(in.read_size()));
    case optional:
      return in.read_choice(2) ? part(0) : out.write("null");
    case variant:
      return part(in.read_choice(schema.parts.size()));
    case list:
      if (schema.meaning == Meaning::bytes) return render_bytes(in, out);
      return render_items("[]", in.read_count(), out, [&](std::size_t) { part(0); });
    case map:
      return render_items("{}", in.read_count(), out, [&](std::size_t) {
        part(0);
        out.write("=");
        part(1);
      });
    case record:
      if (schema.parts.empty()) in.read_choice(1);
      return render_items("()", schema.parts.size(), out, part);
  }
}

}  // namespace weir::detail
