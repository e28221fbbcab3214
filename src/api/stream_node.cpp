#include "weir/detail/stream_node.h"

#include <algorithm>
#include "api/engine.h"
#include "base/errors.h"
#include "io/rolling_sink.h"
#include "io/text_sink.h"

namespace weir::detail {
namespace {

using plan::Transformation;
using Kind = Transformation::Kind;

Transformation new_step(Kind kind, std::string name, Site site) {
  return {{.name = std::move(name), .site = site}, kind};
}

/// The call that asks for a partitioning.
std::string call_for(plan::Partitioning partitioning) {
  if (partitioning == plan::Partitioning::hash) return "key_by";
  return lower_case(plan::name_of(partitioning));
}

}  // namespace

StreamNode::StreamNode(const StreamNode&) noexcept = default;
StreamNode::StreamNode(StreamNode&&) noexcept = default;
StreamNode& StreamNode::operator=(const StreamNode&) noexcept = default;
StreamNode& StreamNode::operator=(StreamNode&&) noexcept = default;
StreamNode::~StreamNode() = default;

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

template <class Change>
void StreamNode::upgrade(std::string_view setting, Change change) const {
  configure(setting, [&](Transformation& step) {
    Logic logic = *step.logic;
    Upgrade changed = logic.upgrade ? *logic.upgrade : Upgrade{};
    if (!change(step, changed)) fail(step.name, " at ", spell_site(step.site), " has no ", setting);
    logic.upgrade = std::make_shared<const Upgrade>(std::move(changed));
    step.logic = std::make_shared<const Logic>(std::move(logic));
  });
}

void StreamNode::add_migration(Migration migration) const {
  if (migration.from == migration.to)
    fail("a migration's two types are stored alike, so it could not tell whether it has been done; rename a field");
  upgrade("state to migrate", [&](const Transformation& step, Upgrade& changed) {
    changed.migrations.push_back(std::move(migration));
    return !step.logic->states.empty();
  });
}

void StreamNode::set_seed(Seed seed) const {
  upgrade("keyed state that can be seeded", [&](Transformation& step, Upgrade& changed) {
    changed.seed = std::move(seed);
    return step.needs.seed = std::ranges::any_of(step.logic->states, &StateSpec::seed_path);
  });
}

void StreamNode::take_parallelism_of_input() const {
  const Transformation* input = transformation_->inputs.front().get();
  while (input->is_virtual()) input = input->inputs.front().get();
  transformation_->parallelism = input->parallelism;
}

StreamNode StreamNode::apply(std::string name, Site site, Logic logic, const plan::Needs& needs) const {
  Transformation step = new_step(Kind::one_input, std::move(name), site);
  step.needs = needs;
  if (needs.one_subtask) step.parallelism = 1;
  return add(std::move(step), std::move(logic));
}

StreamNode StreamNode::combine(const StreamNode& second, std::string name, Site site, Logic logic,
                               const plan::Needs& needs) const {
  Transformation step = new_step(Kind::two_input, std::move(name), site);
  step.needs = needs;
  step.inputs = {step_of(second)};
  return add(std::move(step), std::move(logic));
}

StreamNode StreamNode::side_output(Site site, std::string tag, const RecordType* type) const {
  Transformation step = new_step(Kind::side_output, "side_output", site);
  step.tag = std::move(tag);
  step.tag_type = type;
  return add(std::move(step), {.type = type});
}

StreamNode StreamNode::with_event_time(Site site, Logic assigner, Late late) const {
  if (transformation_->kind == Kind::source && !transformation_->late) {
    Logic logic = *transformation_->logic;
    logic.then.push_back(std::move(assigner.make));
    transformation_->logic = std::make_shared<const Logic>(std::move(logic));
    transformation_->late = late;
    return *this;
  }
  StreamNode added = apply("Timestamps/Watermarks", site, std::move(assigner));
  added.transformation_->late = late;
  added.take_parallelism_of_input();
  return added;
}

StreamNode StreamNode::partition(plan::Partitioning partitioning, Site site, Logic logic) const {
  Transformation step = new_step(Kind::partition, call_for(partitioning), site);
  step.partitioning = partitioning;
  return add(std::move(step), std::move(logic));
}

StreamNode StreamNode::unite(std::span<const StreamNode> others, Site site) const {
  Transformation step = new_step(Kind::union_all, "union", site);
  for (const StreamNode& other : others) step.inputs.push_back(step_of(other));
  return add(std::move(step), {});
}

StreamNode StreamNode::sink(std::string name, Site site, Logic logic) const {
  return add(new_step(Kind::sink, std::move(name), site), std::move(logic));
}

StreamNode StreamNode::print(Site site, LineFormat format) const {
  return sink("Print", site, print_sink(std::move(format)));
}

StreamNode StreamNode::write(std::string name, Site site, const std::string& folder, LineFormat format,
                             std::string header, const RollOptions& roll) const {
  const std::shared_ptr<FileSystem>& files = engine_->options().file_system;
  const std::uint64_t run = engine_->new_run_id();
  Logic logic = text_sink(files, folder, run, format, header);
  logic.when_streaming =
      std::make_shared<const Logic>(rolling_sink(files, folder, run, std::move(format), std::move(header), roll));
  return sink(std::move(name), site, std::move(logic));
}

std::unique_ptr<BlockReader> StreamNode::collect(Site site, const RecordType* type) const {
  // One subtask, as in Flink, so that records which were in order stay so.
  sink("Collect", site, {.type = type}).set_parallelism(1);
  return read_all(engine_->execute(concat("collect at ", spell_site(site)), false).results);
}

const plan::TransformationPtr& StreamNode::step_of(const StreamNode& other) const {
  if (other.engine_ != engine_) fail("Streams of different contexts cannot be combined");
  return other.transformation_;
}

StreamNode StreamNode::add(Transformation step, Logic logic) const {
  step.inputs.insert(step.inputs.begin(), transformation_);
  return {engine_, engine_->record(std::move(step), std::move(logic))};
}

}  // namespace weir::detail
