#include "codec/encoded.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <deque>
#include <limits>
#include <map>
#include <utility>
#include <vector>

#include "base/errors.h"

namespace weir::detail {
namespace {

using enum Schema::Kind;

/// Calls `on_float` with the bytes of each floating-point number on the way.
void walk(const Schema& schema, ByteReader& in, auto on_float) {
  switch (schema.kind) {
    case boolean:
      return void(in.read_choice(2));
    case signed_integer:
    case unsigned_integer:
      return void(in.read(schema.bits / 8));
    case floating:
      return on_float(in.read(schema.bits / 8));
    case text:
      return void(in.read(in.read_size()));
    case optional:
      if (in.read_choice(2)) walk(schema.parts[0], in, on_float);
      return;
    case variant:
      return walk(schema.parts[in.read_choice(schema.parts.size())], in, on_float);
    case list:
    case map:
    case record:
      if (schema.parts.empty()) in.read_choice(1);
      for (std::size_t left = schema.kind == record ? 1 : in.read_count(); left > 0; --left) {
        for (const Schema& part : schema.parts) walk(part, in, on_float);
      }
  }
}

template <class Float>
void make_canonical(char* bytes) {
  Float number;
  std::memcpy(&number, bytes, sizeof number);
  if (number == 0) number = 0;
  if (std::isnan(number)) number = std::numeric_limits<Float>::quiet_NaN();
  std::memcpy(bytes, &number, sizeof number);
}

/// A stretch of a value that a patch replaces whole, unless it is a tracked list or map.
class Field {
 public:
  Field(const Schema& schema, ByteReader& base) : schema_(schema) {
    is_tracked() ? add_items(base) : void(whole_ = take_value(schema_, base));
  }

  void patch(ByteReader& in) {
    if (!is_tracked()) return void(whole_ = take_value(schema_, in));
    if (in.read_choice(2) == 0) {
      items_.clear();
      by_key_.clear();
    } else if (schema_.kind == list) {
      const auto dropped = static_cast<std::ptrdiff_t>(in.read_choice(items_.size() + 1));
      items_.erase(items_.begin(), items_.begin() + dropped);
    } else {
      for (std::size_t left = in.read_count(); left > 0; --left) by_key_.erase(take_value(schema_.parts[0], in));
    }
    add_items(in);
  }

  void write(ByteWriter& out) const {
    if (!is_tracked()) return out.write(whole_);
    out.write_size(items_.size() + by_key_.size());
    for (const std::string_view item : items_) out.write(item);
    for (const auto& [key, value] : by_key_) {
      out.write(key);
      out.write(value);
    }
  }

 private:
  bool is_tracked() const { return schema_.meaning == Schema::Meaning::tracked; }

  void add_items(ByteReader& in) {
    for (std::size_t left = in.read_count(); left > 0; --left) {
      const std::string_view first = take_value(schema_.parts[0], in);
      schema_.kind == list ? items_.push_back(first) : void(by_key_[first] = take_value(schema_.parts[1], in));
    }
  }

  const Schema& schema_;
  std::string_view whole_;
  std::deque<std::string_view> items_;
  std::map<std::string_view, std::string_view> by_key_;
};

void add_fields(const Schema& schema, ByteReader& base, std::deque<Field>& fields) {
  if (schema.kind != record || schema.parts.empty()) return void(fields.emplace_back(schema, base));
  for (const Schema& part : schema.parts) add_fields(part, base, fields);
}

void write_schema(const Schema& schema, ByteWriter& out) {
  out.write_size(std::to_underlying(schema.kind));
  out.write_size(std::to_underlying(schema.meaning));
  out.write_size(schema.bits);
  out.write_size(schema.unit.numerator);
  out.write_size(schema.unit.denominator);
  out.write_size(schema.name.size());
  out.write(schema.name);
  out.write_size(schema.parts.size());
  for (const Schema& part : schema.parts) write_schema(part, out);
}

bool is_sound(const Schema& schema) {
  if (schema.unit.numerator < 1 || schema.unit.denominator < 1) return false;
  if (schema.kind == signed_integer || schema.kind == unsigned_integer || schema.kind == floating)
    return std::has_single_bit(static_cast<unsigned>(schema.bits)) && schema.bits >= (schema.kind == floating ? 32 : 8);
  if (schema.kind == optional || schema.kind == list) return schema.parts.size() == 1;
  return schema.kind == map ? schema.parts.size() == 2 : schema.meaning != Schema::Meaning::tracked;
}

Schema read_schema(ByteReader& in, int depth) {
  constexpr int deepest = 256;
  if (depth > deepest) fail("a schema nests over ", deepest, " deep");
  Schema schema;
  schema.kind = static_cast<Schema::Kind>(in.read_choice(std::to_underlying(record) + 1));
  schema.meaning = static_cast<Schema::Meaning>(in.read_choice(std::to_underlying(Schema::Meaning::tracked) + 1));
  schema.bits = static_cast<int>(in.read_choice(65));
  schema.unit = {static_cast<std::int64_t>(in.read_size()), static_cast<std::int64_t>(in.read_size())};
  schema.name = in.read(in.read_size());
  for (std::size_t left = in.read_count(); left > 0; --left) schema.parts.push_back(read_schema(in, depth + 1));
  if (!is_sound(schema)) fail("a schema describes no type");
  return schema;
}

}  // namespace

std::string_view take_value(const Schema& schema, ByteReader& in) {
  const std::string_view before = in.rest();
  walk(schema, in, [](std::string_view) {});
  return before.substr(0, before.size() - in.rest().size());
}

bool has_floats(const Schema& schema) {
  return schema.kind == floating || std::ranges::any_of(schema.parts, has_floats);
}

void make_canonical(const Schema& schema, std::span<char> value) {
  ByteReader in({value.data(), value.size()});
  walk(schema, in, [=](std::string_view number) {
    char* bytes = value.data() + (number.data() - value.data());
    number.size() == sizeof(float) ? make_canonical<float>(bytes) : make_canonical<double>(bytes);
  });
}

void apply_patches(const Schema& schema, std::string_view base, std::string_view patches, ByteWriter& out) {
  std::deque<Field> fields;
  ByteReader in(base);
  add_fields(schema, in, fields);
  for (in = ByteReader(patches); !in.at_end();) {
    for (Field& field : fields) field.patch(in);
  }
  for (const Field& field : fields) field.write(out);
}

std::string encode_schema(const Schema& schema) {
  ByteWriter out;
  write_schema(schema, out);
  return out.take();
}

Schema decode_schema(std::string_view bytes) {
  ByteReader in(bytes);
  Schema schema = read_schema(in, 0);
  in.expect_end();
  return schema;
}

}  // namespace weir::detail
