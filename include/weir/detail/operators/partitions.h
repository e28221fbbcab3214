#pragma once

#include <array>
#include <memory>
#include <tuple>
#include <utility>

#include "weir/detail/operators/transform.h"
#include "weir/detail/operators/wide.h"
#include "weir/detail/runtime/record_type.h"
#include "weir/group.h"

/// Operations on a whole partition at once.
namespace weir::detail {

/// Keeps all of each input in blocks, and then emits one record: a `Group`, or a pair of them for two inputs.
template <class... Inputs>
class Gather final : public Operator {
 public:
  explicit Gather(const Placement& placement)
      : Operator(placement), blocks_{make_blocks(task().storage, *record_type<Inputs>())...} {}

  void push(int port, Batch& batch) override {
    sizes_[port] += batch.size();
    if (batch.size() > 0) blocks_[port]->append(0, batch.take());
  }

  void finish() override {
    [&]<std::size_t... port>(std::index_sequence<port...>) {
      if constexpr (sizeof...(Inputs) == 1) {
        emit(Group<Inputs>(std::move(blocks_[port]), sizes_[port])...);
      } else {
        emit(std::pair(Group<Inputs>(std::move(blocks_[port]), sizes_[port])...));
      }
    }(std::index_sequence_for<Inputs...>{});
  }

 private:
  template <class Whole>
  void emit(Whole whole) {
    OutputBuffer<Whole> out(*this);
    out.add(std::move(whole));
    out.drain();
  }

  std::array<std::shared_ptr<Blocks>, sizeof...(Inputs)> blocks_;
  std::array<std::size_t, sizeof...(Inputs)> sizes_{};
};

/// Follows `Gather`, and calls a step with the partition's index before its records.
template <class Step, class T, class Out, class Given>
class WithIndex final : public StepOperator<Step, Out, Given> {
 public:
  WithIndex(const Placement& placement, const Given& given)
      : StepOperator<Step, Out, Given>(placement, given), index_(placement.info.index) {}

  void push(int, Batch& batch) override {
    this->run(std::span(&index_, 1), {},
              [&](std::size_t) -> Group<T>& { return BatchOf<Group<T>>::from(batch).records().front(); });
  }

 private:
  int index_;
};

/// Folds a partition into one record, starting from a copy of `zero`.
template <class T, class Total, class Given>
class Fold final : public Operator {
 public:
  Fold(const Placement& placement, Total zero, const Given& given)
      : Operator(placement), total_(std::move(zero)), function_(given, placement.info), out_(*this) {}

  void push(int, Batch& batch) override {
    const std::span<T> records = BatchOf<T>::from(batch).records();
    run_wide_for<T>([=, this] {
      for_each_row(records.size(), [=, this](std::size_t row) {
        Offered<T> record = records[row];
        fold_into(*function_, total_, record);
        out_.check_in();
      });
    });
  }

  bool only_reads() const override { return offered_as_copy<T>; }

  void finish() override {
    out_.add(std::move(total_));
    out_.drain();
    function_.close();
  }

 private:
  Total total_;
  UserFunction<Given> function_;
  OutputBuffer<Total> out_;
};

}  // namespace weir::detail
