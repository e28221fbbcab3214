#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <string_view>
#include <utility>

namespace weir::detail {

/// The bytes that all of a context's jobs may hold in shuffles, caches, tables, queues and state. Thread-safe.
class MemoryBudget {
 public:
  /// `reclaim` is called when the budget is overdrawn, to move what it can to disk.
  explicit MemoryBudget(
      std::size_t limit, std::function<void()> reclaim = [] {})
      : limit_(limit), reclaim_(std::move(reclaim)) {}

  std::size_t limit() const { return limit_; }
  std::size_t used() const { return used_.load(std::memory_order_relaxed); }
  bool overdrawn() const { return used() > limit_; }

 private:
  friend class Reservation;

  std::size_t limit_;
  std::function<void()> reclaim_;
  std::atomic<std::size_t> used_ = 0;
};

/// One holder's share of the budget, given back on destruction. Holders settle once per batch, never per record.
class Reservation {
 public:
  /// `purpose` names the holder in errors, and must be a literal.
  Reservation(MemoryBudget& budget, std::string_view purpose) : budget_(&budget), purpose_(purpose) {}
  Reservation(Reservation&& other) noexcept
      : budget_(other.budget_), purpose_(other.purpose_), bytes_(std::exchange(other.bytes_, 0)) {}
  ~Reservation() { record(0); }

  std::size_t bytes() const { return bytes_; }

  /// Only notes the size, whatever the budget says.
  void record(std::size_t bytes) noexcept;

  /// Notes the size and makes room for it. Returns false if the budget is overdrawn even so: the holder should shrink.
  bool settle(std::size_t bytes);

  /// For what cannot go to disk: throws if there is no room.
  void require(std::size_t bytes);

 private:
  MemoryBudget* budget_;
  std::string_view purpose_;
  std::size_t bytes_ = 0;
};

}  // namespace weir::detail
