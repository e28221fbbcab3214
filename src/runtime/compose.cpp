#include "weir/detail/operators/compose.h"

#include <map>

#include "runtime/wrapper.h"
#include "weir/detail/runtime/blocks.h"

namespace weir::detail {
namespace {

class SideBySide final : public Wrapper {
 public:
  SideBySide(const Placement& placement, const OperatorFactory& first, const OperatorFactory& second)
      : Wrapper(placement, first), second_(second(placement)) {}

  void push(int port, Batch& batch) override {
    busy_ = port == 0 ? &inner() : second_.get();
    busy_->push(0, batch);
  }

  void progress(Progress progress) override {
    inner().progress(progress);
    second_->progress(progress);
  }

  void finish() override {
    second_->finish();
    inner().finish();
  }

  void connect(Outlet& outlet) override {
    Wrapper::connect(outlet);
    second_->connect(outlet);
  }

  void trace(Origin& origin) override { busy_->trace(origin); }
  std::optional<std::size_t> failed_row() const override { return busy_->failed_row(); }

 private:
  std::unique_ptr<Operator> second_;
  Operator* busy_ = &inner();
};

/// Holding the first input's producers back instead would deadlock where one of them also feeds the second.
class SecondFirst final : public Wrapper {
 public:
  SecondFirst(const Placement& placement, const OperatorFactory& make, const RecordType* first_type)
      : Wrapper(placement, make), held_(make_blocks(task().storage, *first_type)) {}

  void push(int port, Batch& batch) override {
    if (port == 1 || !held_) return inner().push(port, batch);
    held_->append(0, batch.take());
    ++batches_;
  }

  void progress(Progress progress) override {
    if (!held_) return inner().progress(progress);
    progress_after_[batches_] = progress;
  }

  void end_port(int port) override {
    if (port == 0 && held_) {
      first_ended_ = true;
      return;
    }
    inner().end_port(port);
    if (port == 1) release();
  }

 private:
  void release() {
    const auto reader = std::exchange(held_, nullptr)->read(0);
    for (std::size_t done = 0;; ++done) {
      if (const auto due = progress_after_.extract(done)) inner().progress(due.mapped());
      const BatchPtr batch = reader->take_next();
      if (!batch) break;
      inner().push(0, *batch);
    }
    if (first_ended_) inner().end_port(0);
  }

  std::shared_ptr<Blocks> held_;
  std::size_t batches_ = 0;
  std::map<std::size_t, Progress> progress_after_;
  bool first_ended_ = false;
};

class SideOnly final : public Wrapper, Outlet {
 public:
  using Wrapper::Wrapper;

  void connect(Outlet& outlet) override {
    Wrapper::connect(outlet);
    inner().connect(*this);
  }

  std::optional<std::size_t> failed_row() const override { return inner().failed_row(); }

 private:
  void emit(Batch&) override {}
  bool only_reads() const override { return false; }
  void advance(Progress) override {}
  Operator* side(std::string_view, const RecordType&) override { return this; }
  void resume_later() override { outlet().resume_later(); }
  void attend() override { outlet().attend(); }
  [[noreturn]] void halt() override {
    outlet().halt();
    std::unreachable();
  }
};

}  // namespace

OperatorFactory side_by_side(OperatorFactory first, OperatorFactory second) {
  return factory<SideBySide>(std::move(first), std::move(second));
}

OperatorFactory second_first(OperatorFactory make, const RecordType* first_type) {
  return factory<SecondFirst>(std::move(make), first_type);
}

OperatorFactory side_only(OperatorFactory make) { return factory<SideOnly>(std::move(make)); }

}  // namespace weir::detail
