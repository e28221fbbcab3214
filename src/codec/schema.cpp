#include "weir/schema.h"

#include <utility>

#include "base/strings.h"

namespace weir {
namespace {

using detail::concat;

std::string describe_parts(const Schema& schema) {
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

std::string Schema::describe() const {
  std::string stored = describe_kind(*this);
  const std::string ratio = concat(unit.numerator, unit.denominator == 1 ? "" : concat('/', unit.denominator));
  switch (meaning) {
    case Meaning::plain:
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
