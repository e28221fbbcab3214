#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "weir/codec.h"
#include "weir/detail/codec/migration.h"

namespace weir::detail {

/// Keys and values for an operator that has no saved state.
struct Seed {
  using Add = std::function<void(std::uint64_t hash, std::string_view key, std::string_view value)>;

  Schema key;
  Schema value;
  std::function<void(const Add&)> read;
};

/// What a user has said of an operator's state, for when a job starts.
struct Upgrade {
  std::vector<Migration> migrations{};
  std::optional<Seed> seed{};
};

template <class Old, class Function>
Migration migration(Function function) {
  using New = std::remove_cvref_t<std::invoke_result_t<const Function&, Old>>;
  return {schema_of<Old>(), schema_of<New>(), [function = std::move(function)](ByteReader& in, ByteWriter& out) {
            Shape<New>::encode(std::invoke(function, Shape<Old>::decode(in)), out);
          }};
}

template <class Key, class Value, class Pairs>
Seed seed(Pairs pairs) {
  return {schema_of<Key>(), schema_of<Value>(), [pairs = std::move(pairs)](const Seed::Add& add) {
            for (const auto& [key, value] : pairs.rows()) add(weir::hash(key), encode(key), encode(value));
          }};
}

}  // namespace weir::detail
