#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "plan/node.h"
#include "weir/detail/needs.h"
#include "weir/detail/partitioning.h"
#include "weir/time.h"

namespace weir::plan {

inline constexpr int key_group_limit = 32'768;

struct Transformation;
using TransformationPtr = std::shared_ptr<Transformation>;

/// One call on a `Stream`, as it was recorded.
struct Transformation : Node {
  /// The last three are virtual: they only say how records travel, and become part of an edge.
  enum class Kind { source, one_input, two_input, sink, partition, union_all, side_output };

  Kind kind = Kind::one_input;
  std::vector<TransformationPtr> inputs{};

  std::optional<std::string> given_name{};
  std::optional<std::string> uid{};
  std::optional<int> parallelism{};
  std::optional<int> max_parallelism{};
  std::optional<std::string> slot_sharing_group{};
  Chaining chaining = Chaining::allowed;
  Needs needs{};

  /// Of a source.
  bool bounded = true;

  /// Set where event time is declared.
  std::optional<Late> late{};

  /// Of a partition, and of a side output.
  Partitioning partitioning = Partitioning::forward;
  std::string tag{};
  const void* tag_type = nullptr;

  bool is_virtual() const { return kind >= Kind::partition; }
  bool is_key_by() const { return kind == Kind::partition && partitioning == Partitioning::hash; }

  /// Its name as Flink shows it, such as "Source: socket".
  std::string display_name() const;

  /// Throws if a setting or an input is one that no job could have.
  void validate() const;
};

}  // namespace weir::plan
