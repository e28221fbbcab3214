#include "codec/json.h"

#include <nlohmann/json.hpp>

#include "weir/detail/codec/render.h"

namespace weir::detail {
namespace {

using enum Schema::Kind;

void render_scalar(const Schema& schema, ByteReader& in, ByteWriter& out) {
  using enum Schema::Meaning;
  ByteWriter spelt;
  render(schema, in, spelt);
  const bool is_number = schema.kind != text && (schema.meaning == plain || schema.meaning == enumeration);
  const bool is_finite = schema.kind != floating || !spelt.view().contains('n');
  is_number&& is_finite ? out.write(spelt.view()) : write_json_text(spelt.view(), out);
}

void render_fields(const Schema& schema, ByteReader& in, ByteWriter& out) {
  const bool named = schema.parts.empty() || !schema.parts.front().name.empty();
  if (schema.parts.empty()) in.read_choice(1);
  out.write(named ? "{" : "[");
  for (const Schema& part : schema.parts) {
    if (&part != &schema.parts.front()) out.write(",");
    if (named) write_json_text(part.name, out);
    if (named) out.write(":");
    render_json(part, in, out);
  }
  out.write(named ? "}" : "]");
}

}  // namespace

void write_json_text(std::string_view text, ByteWriter& out) {
  out.write(nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

void render_json(const Schema& schema, ByteReader& in, ByteWriter& out) {
  if (schema.kind == record) return render_fields(schema, in, out);
  if (schema.parts.empty() || schema.meaning == Schema::Meaning::bytes) return render_scalar(schema, in, out);
  if (schema.kind == optional) return in.read_choice(2) ? render_json(schema.parts[0], in, out) : out.write("null");
  if (schema.kind == variant) return render_json(schema.parts[in.read_choice(schema.parts.size())], in, out);
  out.write("[");
  for (std::size_t left = in.read_count(); left > 0; --left) {
    schema.kind == map ? render_fields(schema, in, out) : render_json(schema.parts[0], in, out);
    if (left > 1) out.write(",");
  }
  out.write("]");
}

}  // namespace weir::detail
