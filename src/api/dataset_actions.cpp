#include <algorithm>

#include "api/engine.h"
#include "io/text_sink.h"
#include "plan/explain/explain.h"
#include "runtime/storage/cache_operators.h"
#include "weir/detail/dataset_node.h"
#include "weir/detail/runtime/record_type.h"
#include "weir/emitter.h"
#include "weir/rows.h"

namespace weir::detail {
namespace {

class Counter final : public Operator {
 public:
  using Operator::Operator;

  void push(int, Batch& batch) override { count_ += static_cast<long>(batch.size()); }

  void finish() override {
    OutputBuffer<long> out(*this);
    out.add(count_);
    out.drain();
  }

 private:
  long count_ = 0;
};

/// Ends its task once it has passed on enough.
class Limit final : public Operator {
 public:
  Limit(const Placement& placement, std::size_t wanted) : Operator(placement), wanted_(wanted) {}

  void push(int, Batch& batch) override {
    wanted_ -= std::min(wanted_, batch.size());
    outlet().emit(batch);
    if (wanted_ == 0) outlet().halt();
  }

 private:
  std::size_t wanted_;
};

class LazyReader final : public BlockReader {
 public:
  LazyReader(DatasetNode node, Call call, const RecordType* type, int stride)
      : node_(std::move(node)), call_(std::move(call)), type_(type), stride_(stride) {}

  std::shared_ptr<const Batch> next() override { return take_next(); }

  BatchPtr take_next() override {
    for (;;) {
      if (BatchPtr batch = reader_ ? reader_->take_next() : nullptr) return batch;
      if (computed_ == node_.partitions()) return nullptr;
      const int end = std::min(computed_ + stride_, node_.partitions());
      reader_ = node_.run(call_, {.type = type_}, computed_, end);
      computed_ = end;
    }
  }

 private:
  DatasetNode node_;
  Call call_;
  const RecordType* type_;
  int stride_;
  int computed_ = 0;
  std::unique_ptr<BlockReader> reader_;
};

}  // namespace

std::unique_ptr<BlockReader> DatasetNode::run(Call call, Logic action, int first, std::optional<int> end) const {
  return read_all(
      engine_->run(*rdd_, {std::move(call.name), call.site, std::move(action), {first, end.value_or(partitions())}}));
}

std::vector<long> DatasetNode::count(Call call, bool by_partition) const {
  return to_vector<long>(
      run(std::move(call), {.make = factory<Counter>(), .type = record_type<long>(), .divisible = {!by_partition}}));
}

std::vector<BatchPtr> DatasetNode::take(const Call& call, std::size_t wanted, const RecordType* type) const {
  std::vector<BatchPtr> batches;
  for (int tried = 0; wanted > 0 && tried < partitions();) {
    const int end = std::clamp(4 * tried, 1, partitions());
    const auto reader = run(call, {factory<Limit>(wanted), type}, std::exchange(tried, end), end);
    while (BatchPtr batch = wanted > 0 ? reader->take_next() : nullptr) {
      wanted -= std::min(wanted, batch->size());
      batches.push_back(std::move(batch));
    }
  }
  return batches;
}

std::unique_ptr<BlockReader> DatasetNode::read_lazily(Call call, const RecordType* type) const {
  return std::make_unique<LazyReader>(*this, std::move(call), type, engine_->options().threads);
}

DatasetNode DatasetNode::checkpoint(Site site, const RecordType* type) const {
  auto stored = engine_->run(*rdd_, {"checkpoint", site, {.type = type}, {0, partitions()}});
  plan::Rdd rdd = plan::source_rdd(engine_->new_rdd({"checkpoint", site}, {checkpoint_reader(std::move(stored))}),
                                   partitions(), rdd_->bytes);
  rdd.partitioner = partitioner();
  return wrap(std::move(rdd));
}

void DatasetNode::print(Site site, LineFormat format) const { run({"print", site}, print_sink(std::move(format))); }

void DatasetNode::write(Call call, const std::string& folder, LineFormat format, std::string header) const {
  run(std::move(call),
      text_sink(engine_->options().file_system, folder, engine_->new_run_id(), std::move(format), std::move(header)));
}

std::string DatasetNode::explain(ExplainFormat format) const {
  return plan::explain(plan_stages(*rdd_, {0, partitions()}), format);
}

}  // namespace weir::detail
