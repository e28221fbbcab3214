#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "weir/detail/codec/bytes.h"
#include "weir/schema.h"
#include "weir/time.h"

namespace weir::detail {

/// Records that lie side by side. Where they are pairs, each starts with its key.
struct RawRecords {
  std::byte* first;
  std::size_t count;
  std::size_t stride;

  void* operator[](std::size_t row) const { return first + row * stride; }
};

template <class T>
RawRecords raw_records(std::span<T> records) {
  return {reinterpret_cast<std::byte*>(records.data()), records.size(), sizeof(T)};
}

/// Records of one type, in order. The runtime moves batches about without knowing the type.
class Batch {
 public:
  virtual ~Batch();

  virtual std::size_t size() const = 0;

  /// Its memory, with what the records own.
  virtual std::size_t bytes() const = 0;

  virtual RawRecords raw() = 0;
  virtual void clear() = 0;

  /// Moves the records into a new batch, which borrows nothing from this one or its source.
  virtual std::unique_ptr<Batch> take() = 0;

  /// A timestamp for each record, or none at all.
  std::vector<Time> times;

 protected:
  void copy_times(const Batch& other);
  void expect_times(const Batch& like, std::size_t count);
};

using BatchPtr = std::unique_ptr<Batch>;

/// The batches that a scatter fills, one for each target.
class Buckets {
 public:
  /// Called when the target's batch is missing or full. It must leave one with room there.
  virtual void replace(std::uint32_t target) = 0;

 protected:
  ~Buckets() = default;
};

/// What the runtime needs of a type whose records cross an exchange.
class RecordType {
 public:
  virtual const Schema& schema() const = 0;

  /// An empty batch that is full at about `bytes`. It starts small, or else with room for what `like` holds.
  virtual BatchPtr make_batch(std::size_t bytes, const Batch* like = nullptr) const = 0;

  /// Moves a record into the batch, unless that is full.
  virtual bool try_add(Batch& batch, void* record) const = 0;

  virtual BatchPtr copy(const Batch& batch) const = 0;

  /// Moves record `i` of `batch`, with its timestamp, into `buckets[targets[i]]`.
  virtual void scatter(Batch& batch, const std::uint32_t* targets, BatchPtr* buckets, Buckets& owner) const = 0;

  void encode(const Batch& batch, ByteWriter& out) const;
  BatchPtr decode(ByteReader& in) const;

  virtual void encode_record(const void* record, ByteWriter& out) const = 0;

  /// Reads a record into the batch, unless that is full.
  virtual bool try_decode_record(ByteReader& in, Batch& batch) const = 0;

 protected:
  ~RecordType() = default;

  virtual void encode_records(const Batch& batch, ByteWriter& out) const = 0;
  virtual BatchPtr decode_records(ByteReader& in) const = 0;
};

}  // namespace weir::detail
