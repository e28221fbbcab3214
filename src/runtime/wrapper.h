#pragma once

#include <memory>
#include <utility>

#include "weir/detail/runtime/logic.h"

namespace weir::detail {

/// An operator that stands in front of another, and passes on whatever it does not override.
class Wrapper : public Operator {
 public:
  Wrapper(const Placement& placement, const OperatorFactory& make) : Operator(placement), inner_(make(placement)) {}

  void push(int port, Batch& batch) override { inner_->push(port, batch); }
  void progress(Progress progress) override { inner_->progress(progress); }
  Time tick(Time now) override { return inner_->tick(now); }
  void resume() override { inner_->resume(); }
  void end_port(int port) override { inner_->end_port(port); }
  void finish() override { inner_->finish(); }
  void snapshot(const Barrier& barrier) override { inner_->snapshot(barrier); }
  void restore() override { inner_->restore(); }

  void connect(Outlet& outlet) override {
    Operator::connect(outlet);
    inner_->connect(outlet);
  }

 protected:
  Operator& inner() const { return *inner_; }

 private:
  std::unique_ptr<Operator> inner_;
};

}  // namespace weir::detail
