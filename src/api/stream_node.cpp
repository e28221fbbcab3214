#include "weir/detail/stream_node.h"

#include "api/engine.h"
#include "base/errors.h"
#include "io/text_sink.h"

namespace weir::detail {
namespace {

using plan::Transformation;
using Kind = Transformation::Kind;

Transformation step_of(Kind kind, std::string name, Site site) {
  return {{.name = std::move(name), .site = site}, kind};
}

/// The call that asks for a partitioning.
std::string call_for(plan::Partitioning partitioning) {
  if (partitioning == plan::Partitioning::hash) return "key_by";
  return lower_case(plan::name_of(partitioning));
}

}  // namespace

template <class Change>
void StreamNode::configure(std::string_view setting, Change change) const {
  if (transformation_->is_virtual()) {
    fail(transformation_->name, " at ", spell_site(transformation_->site), " only routes records, so it has no ",
         setting, "; set it on the operator that follows");
  }
  Transformation changed = *transformation_;
  change(changed);
  changed.validate();
  *transformation_ = std::move(changed);
}

void StreamNode::set_name(std::string name) const {
  configure("name", [&](Transformation& step) { step.given_name = std::move(name); });
}

void StreamNode::set_uid(std::string uid) const {
  configure("uid", [&](Transformation& step) { step.uid = std::move(uid); });
}

void StreamNode::set_parallelism(int parallelism) const {
  configure("parallelism", [&](Transformation& step) { step.parallelism = parallelism; });
}

void StreamNode::set_max_parallelism(int max_parallelism) const {
  configure("maximum parallelism", [&](Transformation& step) { step.max_parallelism = max_parallelism; });
}

void StreamNode::set_slot_sharing_group(std::string group) const {
  configure("slot sharing group", [&](Transformation& step) { step.slot_sharing_group = std::move(group); });
}

void StreamNode::set_chaining(plan::Chaining chaining) const {
  configure("chain", [&](Transformation& step) { step.chaining = chaining; });
}

StreamNode StreamNode::apply(std::string name, Site site, Logic logic, bool stateful) const {
  Transformation step = step_of(Kind::one_input, std::move(name), site);
  step.stateful = stateful;
  return add(std::move(step), std::move(logic));
}

StreamNode StreamNode::partition(plan::Partitioning partitioning, Site site, Logic logic) const {
  Transformation step = step_of(Kind::partition, call_for(partitioning), site);
  step.partitioning = partitioning;
  return add(std::move(step), std::move(logic));
}

StreamNode StreamNode::unite(const StreamNode& other, Site site) const {
  if (other.engine_ != engine_) fail("Streams of different contexts cannot be combined");
  Transformation step = step_of(Kind::union_all, "union", site);
  step.inputs = {other.transformation_};
  return add(std::move(step), {});
}

StreamNode StreamNode::sink(std::string name, Site site, Logic logic) const {
  return add(step_of(Kind::sink, std::move(name), site), std::move(logic));
}

StreamNode StreamNode::print(Site site, LineFormat format) const {
  return sink("Print", site, print_sink(std::move(format)));
}

StreamNode StreamNode::write(std::string name, Site site, const std::string& folder, LineFormat format,
                             std::string header) const {
  return sink(
      std::move(name), site,
      text_sink(engine_->options().file_system, folder, engine_->new_run_id(), std::move(format), std::move(header)));
}

std::unique_ptr<BlockReader> StreamNode::collect(Site site, const RecordType* type) const {
  // One subtask, as in Flink, so that records which were in order stay so.
  sink("Collect", site, {.type = type}).set_parallelism(1);
  return read_all(engine_->execute(concat("collect at ", spell_site(site))));
}

StreamNode StreamNode::add(Transformation step, Logic logic) const {
  step.inputs.insert(step.inputs.begin(), transformation_);
  return {engine_, engine_->record(std::move(step), std::move(logic))};
}

}  // namespace weir::detail
