#pragma once

#include <atomic>
#include <cstddef>
#include <string_view>
#include <utility>

namespace weir::detail {

/// The bytes that all of a context's jobs may hold in shuffles, tables, queues and state. Thread-safe.
class MemoryBudget {
 public:
  explicit MemoryBudget(std::size_t limit) : limit_(limit) {}

  std::size_t limit() const { return limit_; }
  std::size_t used() const { return used_.load(std::memory_order_relaxed); }

 private:
  friend class Reservation;

  std::size_t limit_;
  std::atomic<std::size_t> used_ = 0;
};

/// One holder's share of the budget, given back on destruction. Holders settle once per batch, never per record.
class Reservation {
 public:
  /// `purpose` names the holder in errors, and must be a literal.
  Reservation(MemoryBudget& budget, std::string_view purpose) : budget_(&budget), purpose_(purpose) {}
  Reservation(Reservation&& other) noexcept
      : budget_(other.budget_), purpose_(other.purpose_), bytes_(std::exchange(other.bytes_, 0)) {}
  ~Reservation() { try_resize(0); }

  std::size_t bytes() const { return bytes_; }

  /// Changes nothing and returns false if the budget has no room. Shrinking always works.
  bool try_resize(std::size_t bytes) noexcept;

  /// Throws if the budget has no room.
  void resize(std::size_t bytes);

 private:
  MemoryBudget* budget_;
  std::string_view purpose_;
  std::size_t bytes_ = 0;
};

}  // namespace weir::detail
