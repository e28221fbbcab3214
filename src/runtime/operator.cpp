#include "weir/detail/runtime/operator.h"

#include "weir/clock.h"

namespace weir::detail {

Time TaskContext::now() { return recently = to_millis(clock.wall_time()); }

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
void Operator::snapshot(SnapshotScope, Snapshot&) {}
void Operator::restore(std::span<const StatePiece>) {}
void Operator::trace(Origin& origin) { origin.row.reset(); }
void Operator::connect(Outlet& outlet) { outlet_ = &outlet; }
std::optional<std::size_t> Operator::failed_row() const { return failed_row_; }

}  // namespace weir::detail
