#pragma once

#include <array>
#include <deque>
#include <optional>

#include "weir/detail/runtime/operator.h"

namespace weir::detail {

/// Picks the side of a hash join to build on. It holds both back until one has ended and the other has outgrown it,
/// builds on the one that turned out smaller, and streams the other past.
class JoinBase : public Operator {
 public:
  explicit JoinBase(const Placement& placement);

  void push(int port, Batch& batch) final;
  void end_port(int port) final;
  void finish() final;

 protected:
  /// Returns the size of the table so far.
  virtual std::size_t build(int port, Batch& batch) = 0;
  virtual void probe(int port, Batch& batch) = 0;
  virtual void release() = 0;

 private:
  struct Side {
    std::deque<BatchPtr> held;
    std::size_t bytes = 0;
    bool ended = false;
  };

  void build_if_known();
  BatchPtr next_held(int port);

  std::array<Side, 2> sides_;
  bool built_ = false;
  Reservation held_memory_;
  Reservation table_memory_;
};

}  // namespace weir::detail
