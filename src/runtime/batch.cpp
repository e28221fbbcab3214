#include "weir/detail/runtime/batch.h"

namespace weir::detail {

Batch::~Batch() = default;
void Batch::copy_times(const Batch& other) { times = other.times; }

void Batch::expect_times(const Batch& like, std::size_t count) {
  if (!like.times.empty()) times.reserve(count);
}

void RecordType::encode(const Batch& batch, ByteWriter& out) const {
  encode_records(batch, out);
  out.write_size(!batch.times.empty());
  for (const Time time : batch.times) out.write_fixed(time);
}

BatchPtr RecordType::decode(ByteReader& in) const {
  BatchPtr batch = decode_records(in);
  if (in.read_choice(2) == 1) batch->times.resize(batch->size());
  for (Time& time : batch->times) time = in.read_fixed<Time>();
  return batch;
}

}  // namespace weir::detail
