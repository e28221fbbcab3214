#pragma once

#include <algorithm>
#include <memory>

#include "weir/codec.h"
#include "weir/detail/runtime/batch_of.h"

namespace weir::detail {

template <class T>
class RecordTypeOf final : public RecordType {
 public:
  const Schema& schema() const override { return schema_of<T>(); }

  BatchPtr make_batch(std::size_t bytes, const Batch* like) const override {
    auto batch = std::make_unique<BatchOf<T>>(bytes);
    if (like) batch->expect(BatchOf<T>::from(*like));
    return batch;
  }

  bool try_add(Batch& batch, void* record) const override {
    if (!BatchOf<T>::from(batch).make_room()) return false;
    BatchOf<T>::from(batch).add(std::move(*static_cast<T*>(record)));
    return true;
  }

  BatchPtr copy(const Batch& batch) const override {
    auto copy = std::make_unique<BatchOf<T>>();
    copy->assign(BatchOf<T>::from(batch));
    return copy;
  }

  void scatter(Batch& batch, const std::uint32_t* targets, BatchPtr* buckets, Buckets& owner) const override {
    const Time* time = batch.times.empty() ? nullptr : batch.times.data();
    for (T& record : BatchOf<T>::from(batch).records()) {
      const std::uint32_t target = *targets++;
      while (!buckets[target] || !BatchOf<T>::from(*buckets[target]).make_room()) [[unlikely]] {
        owner.replace(target);
      }
      BatchOf<T>::from(*buckets[target]).add(std::move(record));
      if (time) buckets[target]->times.push_back(*time++);
    }
  }

  void encode_record(const void* record, ByteWriter& out) const override {
    Shape<T>::encode(*static_cast<const T*>(record), out);
  }

  bool try_decode_record(ByteReader& in, Batch& batch) const override {
    if (!BatchOf<T>::from(batch).make_room()) return false;
    BatchOf<T>::from(batch).move_in(Shape<T>::decode(in));
    return true;
  }

 private:
  void encode_records(const Batch& batch, ByteWriter& out) const override {
    out.write_size(batch.size());
    for (const T& record : BatchOf<T>::from(batch).records()) encode_record(&record, out);
  }

  BatchPtr decode_records(ByteReader& in) const override {
    auto batch = std::make_unique<BatchOf<T>>();
    std::size_t count = in.read_count();
    batch->reserve(count);
    for (; count > 0; --count) batch->add(Shape<T>::decode(in));
    return batch;
  }
};

/// Fails to compile, in one sentence, for a type that cannot be encoded.
template <class T>
const RecordType* record_type() {
  if constexpr (require_encodable<T>()) {
    static constexpr RecordTypeOf<T> type;
    return &type;
  } else {
    return nullptr;
  }
}

}  // namespace weir::detail
