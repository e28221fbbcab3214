#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "weir/file_system.h"
#include "weir/schema.h"
#include "weir/time.h"

namespace weir {

/// A savepoint or checkpoint, opened without its job's code.
class Savepoint {
 public:
  struct State {
    std::string operator_id;
    /// "keyed", "broadcast" and so on.
    std::string kind;
    /// Of the operator, when it was saved.
    int parallelism;
    std::optional<Schema> key;
    Schema value;
    std::uint64_t bytes;
  };

  /// Takes what `--restore` takes. Throws if that is damaged.
  explicit Savepoint(const std::string& path, std::shared_ptr<FileSystem> files = local_file_system());

  const std::string& job() const;
  Timestamp taken() const;

  /// Whether its job had run to its end, or had been drained.
  bool finished() const;
  bool drained() const;

  const std::vector<State>& states() const;

  /// For one of `states()`.
  std::uint64_t count(const State& state) const;

  /// Gives each entry as a line of JSON, without a line break.
  void for_each_entry(const State& state, const std::function<void(std::string_view json)>& use) const;

 private:
  struct Content;
  std::shared_ptr<const Content> content_;
};

}  // namespace weir
