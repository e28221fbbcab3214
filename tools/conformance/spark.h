#pragma once

#include <weir/context.h>

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "answers.h"

/// The programs of tests/conformance/spark-*.jsonl, written with Weir's public API.
namespace conformance {

using Row = std::pair<long, long>;
using Rows = weir::Dataset<Row>;

struct Step {
  const Json& json;
  std::vector<Rows> inputs;

  const Rows& a() const { return inputs.at(0); }
  const Rows& b() const { return inputs.at(1); }
  std::string function() const { return json.at("fn").at(0); }
  long argument(std::size_t number) const {
    return json.at("fn").size() > number ? json.at("fn").at(number).get<long>() : 0;
  }
  std::optional<int> partitions() const {
    return json.contains("partitions") ? std::optional(json.at("partitions").get<int>()) : std::nullopt;
  }
};

inline long mod(long x, long m) { return (x % m + m) % m; }
inline long mix(long x, long y) { return mod(31 * x + y, 1'000'003); }

inline long digest(const weir::Group<long>& values) {
  return mix(std::ranges::fold_left(values, 0L, std::plus{}), static_cast<long>(values.size()));
}

inline auto merger(const std::string& name) {
  return [name](long a, long b) {
    return name == "sum" ? a + b : name == "min" ? std::min(a, b) : name == "max" ? std::max(a, b) : a ^ b;
  };
}

/// Each returns nothing for an operation that is another's.
std::optional<Rows> narrow_step(const std::string& op, const Step& step);
std::optional<Rows> by_key_step(const std::string& op, const Step& step);
std::optional<Rows> two_input_step(const std::string& op, const Step& step);

Json run_action(const std::string& action, const Step& step);

}  // namespace conformance
