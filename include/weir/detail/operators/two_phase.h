#pragma once

#include <exception>
#include <map>
#include <memory>
#include <mutex>
#include <utility>

#include "weir/detail/operators/transform.h"

namespace weir::detail {

/// Holds what each subtask has prepared, until the job has succeeded or failed.
template <class Token, class Commit, class Abort>
class Prepared final : public Committer {
 public:
  Prepared(Commit commit, Abort abort) : commit_(std::move(commit)), abort_(std::move(abort)) {}

  void add(int subtask, Token token) {
    const std::scoped_lock lock(mutex_);
    // That of an earlier try, which failed after this sink had ended.
    if (const auto earlier = tokens_.extract(subtask)) std::invoke(abort_, std::as_const(earlier.mapped()));
    tokens_.emplace(subtask, std::move(token));
  }

  void prepare() override {}

  void commit() override {
    for (; !tokens_.empty(); tokens_.erase(tokens_.begin()))
      std::invoke(commit_, std::as_const(tokens_.begin()->second));
  }

  void abort() override {
    std::exception_ptr failure;
    for (const auto& [subtask, token] : std::exchange(tokens_, {})) {
      try {
        std::invoke(abort_, token);
      } catch (...) {
        failure = std::current_exception();
      }
    }
    if (failure) std::rethrow_exception(failure);
  }

 private:
  Commit commit_;
  Abort abort_;
  std::mutex mutex_;
  std::map<int, Token> tokens_;
};

template <class In, class Given, class Tokens>
class TwoPhaseSink final : public StepOperator<SinkStep, Nothing, Given> {
 public:
  TwoPhaseSink(const Placement& placement, const Given& given, std::shared_ptr<Tokens> tokens)
      : StepOperator<SinkStep, Nothing, Given>(placement, given), tokens_(std::move(tokens)) {}

  void push(int, Batch& batch) override { this->run(BatchOf<In>::from(batch).records(), batch.times); }
  void end_port(int) override { tokens_->add(this->task().info.index, this->function().prepare()); }

 private:
  std::shared_ptr<Tokens> tokens_;
};

}  // namespace weir::detail
