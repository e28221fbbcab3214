#include "codec/evolution.h"

#include <algorithm>
#include <optional>
#include <ranges>
#include <vector>

#include "base/errors.h"
#include "codec/encoded.h"

namespace weir::detail {
namespace {

using enum Schema::Kind;

/// Apart from the names of the fields that they are.
bool same_type(const Schema& a, const Schema& b) {
  return a.kind == b.kind && a.bits == b.bits && a.meaning == b.meaning && a.unit == b.unit && a.parts == b.parts;
}

bool widens(const Schema& from, const Schema& to) {
  const bool holds = from.kind == to.kind || (from.kind == unsigned_integer && to.kind == signed_integer);
  return holds && from.bits < to.bits && from.meaning == to.meaning && from.unit == to.unit;
}

bool has_names(const Schema& schema) { return !schema.parts.empty() && !schema.parts.front().name.empty(); }

Conversion widening(const Schema& from, const Schema& to) {
  if (from.kind == floating)
    return [](ByteReader& in, ByteWriter& out) { out.write_fixed(double{in.read_fixed<float>()}); };
  return [size = from.bits / 8, more = (to.bits - from.bits) / 8, has_sign = from.kind == signed_integer](
             ByteReader& in, ByteWriter& out) {
    const std::string_view bytes = in.read(size);
    out.write(bytes);
    std::fill_n(out.extend(more), more, has_sign && bytes.back() & 128 ? '\xff' : '\0');
  };
}

class Planner {
 public:
  explicit Planner(std::span<const Migration> migrations) : migrations_(migrations) {}

  Conversion plan(const Schema& from, const Schema& to, const std::string& path) const {
    if (same_type(from, to)) return [from](ByteReader& in, ByteWriter& out) { out.write(take_value(from, in)); };
    for (const Migration& migration : migrations_) {
      if (same_type(migration.from, from) && same_type(migration.to, to)) return migration.convert;
    }
    if (widens(from, to)) return widening(from, to);
    if (to.kind == optional && from.kind != optional) {
      return [inner = plan(from, to.parts[0], path)](ByteReader& in, ByteWriter& out) {
        out.write_size(1);
        inner(in, out);
      };
    }
    if (from.kind == record && to.kind == record && has_names(to) && (has_names(from) || from.parts.empty()))
      return by_name(from, to, path);
    const bool as_many =
        from.parts.size() == to.parts.size() || (to.kind == variant && from.parts.size() < to.parts.size());
    if (from.kind != to.kind || from.meaning != to.meaning || from.parts.empty() || !as_many)
      fail(path, " was ", from.describe(), " and is now ", to.describe());
    return by_position(from, to, path);
  }

 private:
  Conversion by_position(const Schema& from, const Schema& to, const std::string& path) const {
    std::vector<Conversion> parts;
    for (std::size_t at = 0; at < from.parts.size(); ++at) {
      const bool numbered = from.kind == record || from.kind == variant;
      parts.push_back(plan(from.parts[at], to.parts[at], numbered ? concat(path, '.', at) : path));
    }
    return [parts, kind = from.kind](ByteReader& in, ByteWriter& out) {
      const std::size_t prefix = kind == record ? 1 : kind == variant ? in.read_choice(parts.size()) : in.read_size();
      if (kind != record) out.write_size(prefix);
      if (kind == variant) return parts[prefix](in, out);
      for (std::size_t left = prefix; left > 0; --left) {
        for (const Conversion& part : parts) part(in, out);
      }
    };
  }

  Conversion by_name(const Schema& from, const Schema& to, const std::string& path) const {
    for (const Schema& old : from.parts) {
      if (!std::ranges::contains(to.parts, old.name, &Schema::name))
        fail(path, '.', old.name, " (", old.describe(), ") is gone");
    }
    /// The old field and its conversion, or else the default.
    struct Filler {
      std::size_t source;
      Conversion convert;
      std::string blank;
    };
    std::vector<Filler> fillers;
    const std::string blank = to.blank ? to.blank() : "";
    ByteReader defaults(blank);
    for (const Schema& field : to.parts) {
      const std::string name = concat(path, '.', field.name);
      const std::size_t source = std::ranges::find(from.parts, field.name, &Schema::name) - from.parts.begin();
      const bool is_new = source == from.parts.size();
      if (is_new && !to.blank) fail(name, " is new, and its struct has no default value");
      fillers.push_back({source, is_new ? nullptr : plan(from.parts[source], field, name),
                         std::string(to.blank ? take_value(field, defaults) : "")});
    }
    return [from, fillers](ByteReader& in, ByteWriter& out) {
      if (from.parts.empty()) in.read_choice(1);
      std::vector<ByteReader> old;
      old.reserve(from.parts.size());
      for (const Schema& part : from.parts) old.emplace_back(take_value(part, in));
      for (const Filler& filler : fillers)
        filler.convert ? filler.convert(old[filler.source], out) : out.write(filler.blank);
    };
  }

  std::span<const Migration> migrations_;
};

bool keeps_hash(const Schema& from, const Schema& to) {
  if (from.parts.empty()) return same_type(from, to) || widens(from, to);
  return from.kind == to.kind && std::ranges::equal(from.parts, to.parts, [](const Schema& a, const Schema& b) {
           return a.name == b.name && keeps_hash(a, b);
         });
}

}  // namespace

Conversion plan_conversion(const Schema& from, const Schema& to, const std::string& root,
                           std::span<const Migration> migrations) {
  return same_type(from, to) ? nullptr : Planner(migrations).plan(from, to, root);
}

Conversion plan_key_conversion(const Schema& from, const Schema& to) {
  if (!keeps_hash(from, to)) fail("the key was ", from.describe(), " and is now ", to.describe());
  return plan_conversion(from, to, "the key");
}

std::string_view convert(const Conversion& conversion, std::string_view value, ByteWriter& room) {
  if (!conversion) return value;
  room.clear();
  ByteReader in(value);
  conversion(in, room);
  in.expect_end();
  return room.view();
}

}  // namespace weir::detail
