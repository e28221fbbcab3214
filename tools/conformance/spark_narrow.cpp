#include "spark.h"

namespace conformance {
namespace {

Rows map(const Step& step) {
  return step.a().map([name = step.function(), c = step.argument(1)](Row row) -> Row {
    const auto [k, v] = row;
    if (name == "failOnKey" && k == c) throw std::runtime_error("failOnKey");
    return name == "swap" ? Row(v, k) : name == "keyMod" ? Row(mod(k, c), v) : name == "addKey" ? Row(k + c, v) : row;
  });
}

Rows flat_map(const Step& step) {
  return step.a().flat_map([name = step.function(), m = step.argument(1)](Row row, weir::Emitter<Row>& out) {
    const auto [k, v] = row;
    if (name == "mirror") {
      out(row);
      out({v, k});
    } else {
      for (long i = 0; i < mod(v, m); ++i) out({k + i, v});
    }
  });
}

Rows flat_map_values(const Step& step) {
  return step.a().flat_map_values([repeat = step.function() == "repeat", n = step.argument(1)](long v) {
    return std::views::iota(0L, repeat ? n : mod(v, n)) |
           std::views::transform([=](long i) { return repeat ? v : v + i; });
  });
}

Rows map_partitions(const Step& step) {
  const auto function = [name = step.function()](const weir::Group<Row>& rows, weir::Emitter<Row>& out) {
    long sum = 0;
    for (const auto& [k, v] : rows) {
      sum += v;
      if (name != "total") out({k, name == "negate" ? -v : sum});
    }
    if (name == "total") out({static_cast<long>(rows.size()), sum});
  };
  return step.a().map_partitions(function, step.json.at("preserves") ? weir::Keys::kept : weir::Keys::changed);
}

}  // namespace

std::optional<Rows> narrow_step(const std::string& op, const Step& step) {
  if (op == "map") return map(step);
  if (op == "flatMap") return flat_map(step);
  if (op == "flatMapValues") return flat_map_values(step);
  if (op == "mapPartitions") return map_partitions(step);
  if (op == "filter") {
    return step.a().filter([by_value = step.function() == "valueBelow", c = step.argument(1), r = step.argument(2)](
                               Row row) { return by_value ? row.second < c : mod(row.first, c) != r; });
  }
  if (op == "mapValues") {
    return step.a().map_values([affine = step.function() == "affine", p = step.argument(1),
                                q = step.argument(2)](long v) { return affine ? p * v + q : mod(v, p); });
  }
  if (op == "cache") return step.a().cache();
  if (op == "union") return weir::union_of(step.inputs);
  if (op == "repartition" || (op == "coalesce" && step.json.at("shuffle")))
    return step.a().repartition(*step.partitions());
  if (op == "coalesce") return step.a().coalesce(*step.partitions());
  if (op == "zipWithIndex") {
    return step.a().zip_with_index().map(
        [](std::pair<Row, long> row) { return Row(row.first.first, mix(row.first.second, row.second)); });
  }
  return std::nullopt;
}

}  // namespace conformance
