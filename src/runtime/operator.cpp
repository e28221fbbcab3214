#include "weir/detail/runtime/operator.h"

namespace weir::detail {

Operator::~Operator() = default;
Poll Operator::poll() { return {Poll::Status::idle}; }
void Operator::push(int, Batch& batch) { outlet().emit(batch); }
bool Operator::only_reads() const { return false; }
void Operator::watermark(Time) {}
void Operator::end_port(int) {}
void Operator::finish() {}
void Operator::flush() {}
void Operator::snapshot(SnapshotScope, Snapshot&) {}
void Operator::restore(std::span<const StatePiece>) {}
void Operator::trace(Origin& origin) { origin.row.reset(); }

}  // namespace weir::detail
