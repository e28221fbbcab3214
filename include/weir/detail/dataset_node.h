#pragma once

#include <memory>
#include <optional>
#include <source_location>
#include <span>
#include <string>
#include <vector>

#include "weir/detail/operators/lines.h"
#include "weir/detail/runtime/logic.h"
#include "weir/options.h"

namespace weir::plan {
struct Rdd;
}

namespace weir::detail {

class Engine;
using Site = std::source_location;

/// A `Dataset` without its element type: an RDD, and the engine that can run it.
class DatasetNode {
 public:
  DatasetNode(std::shared_ptr<Engine> engine, std::shared_ptr<plan::Rdd> rdd)
      : engine_(std::move(engine)), rdd_(std::move(rdd)) {}

  int id() const;
  int partitions() const;
  void rename(std::string name) const;

  DatasetNode narrow(std::string name, Site site, OperatorFactory make, bool keeps_keys) const;
  DatasetNode unite(std::span<const DatasetNode> others, Site site) const;

  /// `shuffle` serves only if the input is not yet partitioned as the result will be.
  DatasetNode aggregate(std::string name, Site site, std::optional<int> partitions, Logic shuffle) const;
  DatasetNode join(const DatasetNode& right, Site site, std::optional<int> partitions, Logic left_shuffle,
                   Logic right_shuffle, OperatorFactory make) const;

  std::vector<BatchPtr> collect(Site site, const RecordType* type) const;
  void print(Site site, LineFormat format) const;
  void write_text(Site site, const std::string& folder, LineFormat format) const;
  std::string explain(ExplainFormat format) const;

 private:
  const std::shared_ptr<plan::Rdd>& rdd_of(const DatasetNode& other) const;

  std::shared_ptr<Engine> engine_;
  std::shared_ptr<plan::Rdd> rdd_;
};

}  // namespace weir::detail
