#pragma once

#include <memory>
#include <optional>
#include <source_location>
#include <span>
#include <string>
#include <vector>

#include "weir/detail/operators/lines.h"
#include "weir/detail/partitioning.h"
#include "weir/detail/runtime/blocks.h"
#include "weir/detail/runtime/logic.h"
#include "weir/options.h"

namespace weir::plan {
struct Rdd;
}

namespace weir::detail {

class Engine;
class StreamNode;
using Site = std::source_location;

/// A call in the user's program.
struct Call {
  std::string name;
  Site site;
};

/// Throws unless the call could make that many partitions.
void check_partitions(Call call, int partitions);

/// A `Dataset` without its element type: an RDD, and the engine that can run it.
class DatasetNode {
 public:
  /// An input, and how it is shuffled if it must be.
  struct Keyed {
    const DatasetNode& node;
    Logic shuffle;
  };

  DatasetNode(std::shared_ptr<Engine> engine, std::shared_ptr<plan::Rdd> rdd)
      : engine_(std::move(engine)), rdd_(std::move(rdd)) {}

  // Out of line, since each call in a user's program would compile them again.
  DatasetNode(const DatasetNode&) noexcept;
  DatasetNode(DatasetNode&&) noexcept;
  DatasetNode& operator=(const DatasetNode&) noexcept;
  DatasetNode& operator=(DatasetNode&&) noexcept;
  ~DatasetNode();

  int id() const;
  int partitions() const;
  const std::optional<plan::Partitioner>& partitioner() const;
  void rename(std::string name) const;
  Storage& storage() const;

  /// Null turns the cache off.
  void set_cached(const RecordType* type) const;

  DatasetNode narrow(Call call, Logic logic, bool keeps_keys) const;
  DatasetNode unite(Site site, std::span<const DatasetNode> others) const;
  DatasetNode coalesce(Site site, int partitions) const;
  DatasetNode repartition(Call call, int partitions, const RecordType* type) const;
  DatasetNode cartesian(Site site, const DatasetNode& other, Logic logic) const;
  DatasetNode zip(Site site, const DatasetNode& other, Logic logic) const;

  /// Shuffles those inputs that are not yet placed by the partitioner, or by Spark's default for them. If it shuffles
  /// one that combines on the way, `after_combining` takes the place of `logic.make`.
  static DatasetNode by_key(Call call, std::vector<Keyed> inputs, std::optional<plan::Partitioner> partitioner,
                            Logic logic, OperatorFactory after_combining = {});

  /// Always shuffles.
  DatasetNode shuffle(Call call, Logic shuffle, plan::Partitioner partitioner, Logic logic, int sections = 1) const;

  /// Into how many sections a shuffle of this dataset should cut each of its partitions.
  int sections_for(Call call, int partitions) const;

  /// Runs a job on the partitions from `first` up to `end`, or on all, and reads what `action` sent back in their
  /// order.
  std::unique_ptr<BlockReader> run(Call call, Logic action, int first = 0, std::optional<int> end = {}) const;

  /// With `by_partition`, there is exactly one number for each.
  std::vector<long> count(Call call, bool by_partition) const;

  /// At least `wanted` records if there are that many, from as few partitions as it can.
  std::vector<BatchPtr> take(const Call& call, std::size_t wanted, const RecordType* type) const;

  /// Computes the partitions as they are read, a few at a time.
  std::unique_ptr<BlockReader> read_lazily(Call call, const RecordType* type) const;

  DatasetNode checkpoint(Site site, const RecordType* type) const;
  StreamNode to_stream(Site site, const RecordType* type) const;
  void print(Site site, LineFormat format) const;
  void write(Call call, const std::string& folder, LineFormat format, std::string header = "") const;
  std::string explain(ExplainFormat format) const;

 private:
  const std::shared_ptr<plan::Rdd>& rdd_of(const DatasetNode& other) const;
  DatasetNode wrap(plan::Rdd rdd) const;

  std::shared_ptr<Engine> engine_;
  std::shared_ptr<plan::Rdd> rdd_;
};

}  // namespace weir::detail
