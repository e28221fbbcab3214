#include "weir/schema.h"

#include <utility>

#include <algorithm>
#include <tuple>
#include "base/strings.h"

namespace weir {
namespace {

using detail::concat;

std::string describe_parts(const Schema& schema) {
  const std::vector<Schema>& parts = schema.parts;
  if (parts.size() > 4 && std::ranges::count(parts, parts[0]) == std::ssize(parts))
    return concat(parts.size(), " x ", parts[0].describe());
  return detail::join(schema.parts, ", ", [](const Schema& part) {
    return concat(part.name, part.name.empty() ? "" : ": ", part.describe());
  });
}

std::string describe_kind(const Schema& schema) {
  using enum Schema::Kind;
  switch (schema.kind) {
    case boolean:
      return "bool";
    case signed_integer:
      return concat("int", schema.bits);
    case unsigned_integer:
      return concat("uint", schema.bits);
    case floating:
      return concat("float", schema.bits);
    case text:
      return "text";
    case optional:
      return concat("optional<", describe_parts(schema), '>');
    case variant:
      return concat("variant<", describe_parts(schema), '>');
    case list:
      return concat("list<", describe_parts(schema), '>');
    case map:
      return concat("map<", describe_parts(schema), '>');
    case record:
      return concat('{', describe_parts(schema), '}');
  }
  std::unreachable();
}

}  // namespace

bool Schema::operator==(const Schema& other) const {
  const auto compared = [](const Schema& of) {
    return std::tie(of.kind, of.bits, of.meaning, of.unit, of.name, of.parts);
  };
  return compared(*this) == compared(other);
}

std::string Schema::describe() const {
  std::string stored = describe_kind(*this);
  const std::string ratio = concat(unit.numerator, unit.denominator == 1 ? "" : concat('/', unit.denominator));
  switch (meaning) {
    case Meaning::plain:
    case Meaning::tracked:
      return stored;
    case Meaning::character:
      return "char";
    case Meaning::enumeration:
      return concat("enum<", stored, '>');
    case Meaning::bytes:
      return "bytes";
    case Meaning::decimal:
      return concat("decimal<", stored, ", ", ratio, '>');
    case Meaning::duration:
      return concat("duration<", stored, ", ", ratio, " s>");
    case Meaning::timestamp:
      return concat("timestamp<", stored, ", ", ratio, " s>");
  }
  std::unreachable();
}

}  // namespace weir
