#include "weir/detail/runtime/output_buffer.h"

#include <algorithm>

#include "base/errors.h"

namespace weir::detail {

void Provenance::start(std::span<const Time> times, std::size_t first_output, bool one_to_one) {
  times_ = times;
  one_to_one_ = one_to_one;
  firsts_.assign(one_to_one ? 1 : 0, first_output);
}

std::size_t Provenance::row_of(std::size_t output) const {
  return one_to_one_ ? output - firsts_[0] : std::ranges::upper_bound(firsts_, output) - firsts_.begin() - 1;
}

void Provenance::stamp(Batch& outputs, std::size_t first_output) const {
  if (times_.empty()) return;
  std::size_t row = row_of(first_output);
  if (one_to_one_) return outputs.times.assign_range(times_.subspan(row, outputs.size()));
  outputs.times.resize(outputs.size());
  for (std::size_t output = first_output; Time& time : outputs.times) {
    while (row + 1 < firsts_.size() && firsts_[row + 1] <= output) ++row;
    time = times_[row];
    ++output;
  }
}

AnyOutputBuffer::AnyOutputBuffer(Operator& owner, Batch& batch)
    : owner_(owner), batch_(batch), attention_(owner.task().attention) {}

AnyOutputBuffer::~AnyOutputBuffer() = default;

void AnyOutputBuffer::drain() {
  if (const std::size_t size = batch_.size()) {
    if (provenance_) {
      provenance_->stamp(batch_, drained_);
    } else if (time_ != earliest || !batch_.times.empty()) {
      batch_.times.resize(size, time_);
    }
    owner_.outlet().emit(batch_);
    batch_.clear();
    drained_ += size;
  }
  for (const Side& side : sides_) {
    if (side.buffer) side.buffer->drain();
  }
}

void AnyOutputBuffer::flush() {
  drain();
  owner_.outlet().attend();
}

AnyOutputBuffer* AnyOutputBuffer::find_side(std::string_view tag, const RecordType& type,
                                            std::unique_ptr<AnyOutputBuffer> (*make)(Operator&)) {
  for (const Side& side : sides_) {
    if (side.type == &type && side.tag == tag) return side.buffer.get();
  }
  Operator* side = owner_.outlet().side(tag, type);
  return sides_.emplace_back(std::string(tag), &type, side ? make(*side) : nullptr).buffer.get();
}

}  // namespace weir::detail
