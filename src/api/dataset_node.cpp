#include "weir/detail/dataset_node.h"

#include "api/engine.h"
#include "base/errors.h"
#include "io/text_sink.h"
#include "plan/explain/explain.h"
#include "runtime/stage_job.h"

namespace weir::detail {
namespace {

plan::Dependency shuffle_of(plan::RddPtr parent, Logic logic) {
  return {std::move(parent), plan::Dependency::Kind::shuffle, std::make_shared<const Logic>(std::move(logic))};
}

std::vector<BatchPtr> run_action(Engine& engine, const plan::Rdd& rdd, const Label& label, Logic action) {
  if (const auto format = engine.options().explain) throw Explained{plan::explain(rdd, *format)};
  return engine.run(*make_stage_job(rdd, label, std::move(action)), concat(label.name, " at ", spell_site(label.site)));
}

}  // namespace

int DatasetNode::id() const { return rdd_->id; }
int DatasetNode::partitions() const { return rdd_->partitions; }
void DatasetNode::rename(std::string name) const { rdd_->name = std::move(name); }

DatasetNode DatasetNode::narrow(std::string name, Site site, OperatorFactory make, bool keeps_keys) const {
  return {engine_, plan::narrow_rdd(engine_->new_rdd(std::move(name), site, std::move(make)), rdd_, keeps_keys)};
}

DatasetNode DatasetNode::unite(std::span<const DatasetNode> others, Site site) const {
  std::vector inputs{rdd_};
  for (const DatasetNode& other : others) inputs.push_back(rdd_of(other));
  return {engine_, plan::union_rdd(engine_->new_rdd("union", site, nullptr), inputs)};
}

DatasetNode DatasetNode::aggregate(std::string name, Site site, std::optional<int> partitions, Logic shuffle) const {
  plan::Node node = engine_->new_rdd(std::move(name), site, shuffle.make);
  return {engine_, plan::keyed_rdd(std::move(node), {shuffle_of(rdd_, std::move(shuffle))}, partitions,
                                   engine_->stated_parallelism())};
}

DatasetNode DatasetNode::join(const DatasetNode& right, Site site, std::optional<int> partitions, Logic left_shuffle,
                              Logic right_shuffle, OperatorFactory make) const {
  // Spark's three RDDs are planned. The first runs as one hash join, and the others pass its records on.
  std::vector inputs{shuffle_of(rdd_, std::move(left_shuffle)), shuffle_of(rdd_of(right), std::move(right_shuffle))};
  const DatasetNode grouped(engine_, plan::keyed_rdd(engine_->new_rdd("join (cogroup)", site, std::move(make)),
                                                     std::move(inputs), partitions, engine_->stated_parallelism()));
  return grouped.narrow("join (map values)", site, nullptr, true).narrow("join", site, nullptr, true);
}

std::vector<BatchPtr> DatasetNode::collect(Site site, const RecordType* type) const {
  return run_action(*engine_, *rdd_, {"collect", site}, {.type = type});
}

void DatasetNode::print(Site site, LineFormat format) const {
  run_action(*engine_, *rdd_, {"print", site}, print_sink(format));
}

void DatasetNode::write_text(Site site, const std::string& folder, LineFormat format) const {
  run_action(*engine_, *rdd_, {"write_text", site},
             text_sink(engine_->options().file_system, folder, engine_->new_run_id(), format));
}

std::string DatasetNode::explain(ExplainFormat format) const { return plan::explain(*rdd_, format); }

const plan::RddPtr& DatasetNode::rdd_of(const DatasetNode& other) const {
  if (other.engine_ != engine_) fail("Datasets of different contexts cannot be combined");
  return other.rdd_;
}

}  // namespace weir::detail
