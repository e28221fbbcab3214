#pragma once

#include <string>
#include <utility>

#include "weir/detail/stream_node.h"

namespace weir {

template <class T>
class Dataset;

/// The settings of a source, operator or sink. Each changes the one that this handle stands for, and returns the
/// handle.
class Configurable {
 public:
  explicit Configurable(detail::StreamNode node) : node_(std::move(node)) {}

  /// Names it in plans and errors.
  auto name(this auto self, std::string name) {
    self.node().set_name(std::move(name));
    return self;
  }

  /// The identity of its state. Without one, state goes by its name, and else by its kind and order.
  auto uid(this auto self, std::string uid) {
    self.node().set_uid(std::move(uid));
    return self;
  }

  auto parallelism(this auto self, int parallelism) {
    self.node().set_parallelism(parallelism);
    return self;
  }

  /// The number of key groups, from 1 to 32,768.
  auto max_parallelism(this auto self, int max_parallelism) {
    self.node().set_max_parallelism(max_parallelism);
    return self;
  }

  /// Operators in different groups are not chained. Those downstream inherit the group.
  auto slot_sharing_group(this auto self, std::string group) {
    self.node().set_slot_sharing_group(std::move(group));
    return self;
  }

  /// Keeps it out of its input's chain.
  auto start_new_chain(this auto self) {
    self.node().set_chaining(plan::Chaining::starts_chain);
    return self;
  }

  /// Keeps it out of every chain.
  auto disable_chaining(this auto self) {
    self.node().set_chaining(plan::Chaining::never);
    return self;
  }

  /// On a restore, `convert(Old)` gives the new value wherever the saved state has an `Old` and this operator has what
  /// it returns. Subtasks call it side by side.
  template <Encodable Old, std::invocable<Old> Convert>
  auto migrate_state(this auto self, Convert convert) {
    self.node().add_migration(detail::migration<Old>(std::move(convert)));
    return self;
  }

  /// Starts a keyed `with_state`, `process` or `reduce` with these states, unless it has a saved one. Of two for one
  /// key, the later stands.
  template <class Key, class State>
  auto seed_state(this auto self, Dataset<std::pair<Key, State>> states) {
    self.node().set_seed(detail::seed<Key, State>(std::move(states)));
    return self;
  }

  const detail::StreamNode& node() const { return node_; }

 private:
  detail::StreamNode node_;
};

class Sink : public Configurable {
 public:
  using Configurable::Configurable;
};

}  // namespace weir
