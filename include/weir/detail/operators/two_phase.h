#pragma once

#include <exception>
#include <map>
#include <memory>
#include <mutex>
#include <utility>

#include "weir/detail/operators/transform.h"

namespace weir::detail {

/// The driver's side of a user's sink in two phases. Without checkpoints it holds what the subtasks have prepared,
/// until the job has succeeded or failed.
class Prepared final : public Committer {
 public:
  using Action = std::function<void(std::string_view token)>;

  Prepared(Action commit, Action abort) : commit_(std::move(commit)), abort_(std::move(abort)) {}

  /// From the subtask that has prepared it.
  void add(const Operator& sink, std::string token);

  void prepare() override {}
  void publish(Tokens tokens, CheckpointId) override;
  void discard(Tokens tokens) override;
  void commit() override;
  void abort() override;

 private:
  Action commit_;
  Action abort_;
  std::mutex mutex_;
  std::multimap<int, std::string> held_;
};

template <class Token, class Function>
Prepared::Action on_token(Function function) {
  return [function = std::make_shared<Function>(std::move(function))](std::string_view bytes) {
    const auto token = decode<Token>(bytes);
    std::invoke(*function, token);
  };
}

template <class In, class Given, class Token>
class TwoPhaseSink final : public StepOperator<SinkStep, Nothing, Given> {
 public:
  TwoPhaseSink(const Placement& placement, const Given& given, std::shared_ptr<Prepared> prepared)
      : StepOperator<SinkStep, Nothing, Given>(placement, given), prepared_(std::move(prepared)) {}

  void push(int, Batch& batch) override {
    has_records_ |= batch.size() > 0;
    this->run(BatchOf<In>::from(batch).records(), batch.times);
  }

  void end_port(int) override {
    if (has_records_ || !this->journal() || !this->journal()->is_periodic()) prepare();
  }

  void snapshot(const Barrier& barrier) override {
    if (has_records_) prepare();
    StepOperator<SinkStep, Nothing, Given>::snapshot(barrier);
  }

 private:
  void prepare() {
    has_records_ = false;
    prepared_->add(*this, encode<Token>(this->function().prepare()));
  }

  std::shared_ptr<Prepared> prepared_;
  bool has_records_ = false;
};

}  // namespace weir::detail
