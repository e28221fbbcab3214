#include "weir/detail/runtime/operator.h"

#include "runtime/storage/storage.h"
#include "weir/clock.h"
#include "weir/detail/state/any_keyed_state.h"

namespace weir::detail {

Time TaskContext::now() { return recently = to_millis(clock.wall_time()); }

StateHome Placement::state_home() const {
  return {task.budget, task.batch ? nullptr : &task.storage.states(), journal};
}

Operator::~Operator() = default;
Poll Operator::poll() { return {Poll::Status::idle}; }
void Operator::push(int, Batch& batch) { outlet().emit(batch); }
bool Operator::only_reads() const { return false; }

void Operator::progress(Progress progress) {
  watermark_ = progress.watermark;
  outlet().advance(progress);
}

Time Operator::tick(Time) { return latest; }
void Operator::resume() {}
void Operator::end_port(int) {}
void Operator::finish() {}
void Operator::flush() {}
void Operator::snapshot(const Barrier&) {}
void Operator::restore() {}
void Operator::trace(Origin& origin) { origin.row.reset(); }
void Operator::connect(Outlet& outlet) { outlet_ = &outlet; }
std::optional<std::size_t> Operator::failed_row() const { return failed_row_; }

}  // namespace weir::detail
