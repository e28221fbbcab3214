#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "weir/detail/runtime/operator.h"
#include "weir/detail/runtime/record_type.h"

namespace weir::detail {

/// Which row of an operator's input each of its outputs came from. Outputs are numbered through the task's life.
class Provenance {
 public:
  void start(std::span<const Time> times, std::size_t first_output, bool one_to_one);

  /// Before each row, unless outputs go one to one.
  void next_row(std::size_t first_output) { firsts_.push_back(first_output); }

  std::size_t row_of(std::size_t output) const;
  Time time_of_last_row() const { return times_.empty() ? earliest : times_[firsts_.size() - 1]; }

  /// Gives outputs the timestamps of their rows.
  void stamp(Batch& outputs, std::size_t first_output) const;

 private:
  std::span<const Time> times_;
  std::vector<std::size_t> firsts_;
  bool one_to_one_ = false;
};

template <class T>
class OutputBuffer;

/// The untyped half of `OutputBuffer`.
class AnyOutputBuffer {
 public:
  AnyOutputBuffer(const AnyOutputBuffer&) = delete;
  virtual ~AnyOutputBuffer();

  /// Lets the host in. Call it between records.
  void check_in() {
    if (attention_.load(std::memory_order_relaxed)) [[unlikely]] {
      flush();
    }
  }

  /// Hands the batch, and those of side outputs, to the next operators.
  void drain();
  [[gnu::cold]] void flush();

  /// Records get the timestamps of the rows that they came from, instead of the one from `set_time`.
  void follow(const Provenance& provenance) { provenance_ = &provenance; }

  /// The timestamp of a record that is added now.
  Time time() const { return provenance_ ? provenance_->time_of_last_row() : time_; }

  /// Adds a record to a side output, if that has a reader.
  template <class T, class Value>
  void add_to_side(std::string_view tag, Value&& value) {
    const auto make = [](Operator& side) -> std::unique_ptr<AnyOutputBuffer> {
      return std::make_unique<OutputBuffer<T>>(side);
    };
    if (auto* side = static_cast<OutputBuffer<T>*>(find_side(tag, *record_type<T>(), make))) {
      side->set_time(time());
      side->add(std::forward<Value>(value));
    }
  }

  /// How many records came before the batch at hand.
  std::size_t drained() const { return drained_; }
  Operator& owner() const { return owner_; }

 protected:
  AnyOutputBuffer(Operator& owner, Batch& batch);

  /// `size` is that of the batch.
  void set_time(Time time, std::size_t size) {
    std::vector<Time>& times = batch_.times;
    if (time_ != earliest) {
      while (times.size() < size) times.push_back(time_);
    } else if (time != earliest) {
      times.resize(size, earliest);
    }
    time_ = time;
  }

 private:
  struct Side {
    std::string tag;
    const RecordType* type;
    std::unique_ptr<AnyOutputBuffer> buffer;
  };

  AnyOutputBuffer* find_side(std::string_view tag, const RecordType& type,
                             std::unique_ptr<AnyOutputBuffer> (*make)(Operator&));

  Operator& owner_;
  Batch& batch_;
  const std::atomic<bool>& attention_;
  std::size_t drained_ = 0;
  Time time_ = earliest;
  const Provenance* provenance_ = nullptr;
  std::vector<Side> sides_;
};

/// A base class, so that the batch exists before the untyped half is told of it.
template <class T>
struct Buffered {
  BatchOf<T> records;
};

/// Gathers an operator's output into batches.
template <class T>
class OutputBuffer final : Buffered<T>, public AnyOutputBuffer {
 public:
  explicit OutputBuffer(Operator& owner) : AnyOutputBuffer(owner, this->records) {}

  template <class Value>
  void add(Value&& value) {
    with_room().add(std::forward<Value>(value));
  }

  /// For one record. Asking before it is worked out saves keeping that across a call.
  BatchOf<T>& with_room() {
    while (!this->records.make_room()) [[unlikely]] {
      drain();
    }
    return this->records;
  }

  /// For the records that are added from now on.
  void set_time(Time time) { AnyOutputBuffer::set_time(time, this->records.size()); }

  /// Drains, and gives back the memory, which would add up over a task's many sections.
  void close() {
    drain();
    this->records.shrink();
  }

  std::size_t added() const { return drained() + this->records.size(); }
};

}  // namespace weir::detail
