#pragma once

#include <memory>
#include <source_location>
#include <span>
#include <string>
#include <vector>

#include "weir/detail/needs.h"
#include "weir/detail/operators/lines.h"
#include "weir/detail/partitioning.h"
#include "weir/detail/runtime/blocks.h"
#include "weir/detail/runtime/logic.h"
#include "weir/detail/state/upgrade.h"
#include "weir/options.h"

namespace weir::plan {
struct Transformation;
}

namespace weir::detail {

class DatasetNode;
class Engine;
using Site = std::source_location;

/// A `Stream` without its element type: a transformation, and the engine that records it.
class StreamNode {
 public:
  StreamNode(std::shared_ptr<Engine> engine, std::shared_ptr<plan::Transformation> transformation)
      : engine_(std::move(engine)), transformation_(std::move(transformation)) {}

  // Out of line, since each call in a user's program would compile them again.
  StreamNode(const StreamNode&) noexcept;
  StreamNode(StreamNode&&) noexcept;
  StreamNode& operator=(const StreamNode&) noexcept;
  StreamNode& operator=(StreamNode&&) noexcept;
  ~StreamNode();

  void set_name(std::string name) const;
  void set_uid(std::string uid) const;
  void set_parallelism(int parallelism) const;
  void set_max_parallelism(int max_parallelism) const;
  void set_slot_sharing_group(std::string group) const;
  void set_chaining(plan::Chaining chaining) const;

  void take_parallelism_of_input() const;
  void add_migration(Migration migration) const;
  void set_seed(Seed seed) const;

  StreamNode apply(std::string name, Site site, Logic logic, const plan::Needs& needs = {}) const;
  StreamNode combine(const StreamNode& second, std::string name, Site site, Logic logic,
                     const plan::Needs& needs = {}) const;
  StreamNode side_output(Site site, std::string tag, const RecordType* type) const;
  StreamNode with_event_time(Site site, Logic assigner, Late late) const;
  StreamNode partition(plan::Partitioning partitioning, Site site, Logic logic = {}) const;
  StreamNode unite(std::span<const StreamNode> others, Site site) const;
  StreamNode sink(std::string name, Site site, Logic logic) const;
  StreamNode print(Site site, LineFormat format) const;
  StreamNode write(std::string name, Site site, const std::string& folder, LineFormat format, std::string header,
                   const RollOptions& roll) const;
  std::unique_ptr<BlockReader> collect(Site site, const RecordType* type) const;
  DatasetNode to_dataset(Site site, const RecordType* type) const;

 private:
  /// Throws, and changes nothing, if the step has no settings or the new one is wrong.
  template <class Change>
  void configure(std::string_view setting, Change change) const;

  template <class Change>
  void upgrade(std::string_view setting, Change change) const;
  const std::shared_ptr<plan::Transformation>& step_of(const StreamNode& other) const;
  StreamNode add(plan::Transformation step, Logic logic) const;

  std::shared_ptr<Engine> engine_;
  std::shared_ptr<plan::Transformation> transformation_;
};

}  // namespace weir::detail
