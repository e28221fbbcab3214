#pragma once

#include <deque>
#include <exception>
#include <limits>
#include <optional>
#include <source_location>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/task.h"
#include "weir/detail/runtime/logic.h"
#include "weir/detail/runtime/tally.h"

namespace weir::detail {

/// How errors and snapshots refer to an operator. The text must outlive the task.
struct Label {
  std::string_view name;
  std::source_location site;
  std::string_view state_id{};

  /// Which computation this is, if it may be repeated, so that accumulators count it once.
  TallyKey computes{};
};

/// The one kind of task: operators fused on one thread, whether they are a stage's RDDs or a vertex's chain.
///
/// A batch goes from operator to operator by direct calls. So that the stack does not grow with the chain, every
/// `direct_depth`th link queues its batches, and a loop delivers them.
class Chain final : public Task {
 public:
  static constexpr int direct_depth = 64;

  /// `unit` is what the job calls one of this vertex's tasks: "subtask" or "partition".
  Chain(TaskContext& context, std::string_view unit) : context_(context), unit_(unit) {}

  /// Building: add operators and inputs, connect them, then `seal`. Each returns a node's number. Sources and inputs
  /// are read in the order that they were added.
  int add(const Label& label, const OperatorFactory& make, const TaskInfo& info);
  int add_input(const Label& reader, TaskInput input);

  /// `type` is needed to copy batches if `from` has several readers.
  void connect(int from, int to, int port, const RecordType* type = nullptr);
  void seal();

  std::span<const TaskInput> inputs() const override { return inputs_; }
  void restore(std::span<const StatePiece> pieces) override;
  Poll poll() override;
  void push(int input, Batch& batch) override;
  void watermark(int input, Time time) override;
  void end_input(int input) override;
  void flush() override;
  Snapshot snapshot(SnapshotScope scope) override;

 private:
  struct Node;

  struct Link {
    Node* to;
    int port;
    std::unique_ptr<std::deque<BatchPtr>> queue{};  // only where the link is not direct
  };

  struct Node final : Outlet {
    Node(Chain& chain, const Label& label) : chain(chain), label(label) {}
    void emit(Batch& batch) override { chain.emit(*this, batch); }
    bool only_reads() const override { return !links.back().queue && links.back().to->op->only_reads(); }
    void advance(Time time) override { chain.advance(*this, time); }
    void attend() override { chain.attend(); }
    [[noreturn]] void halt() override { chain.halt(); }

    Chain& chain;
    Label label;
    Tallies tallies;
    std::unique_ptr<Operator> op;
    const RecordType* type = nullptr;
    std::vector<Link> links;
    int open_links[2] = {};  // into each port
    int unsorted_links = 0;
    int depth = 0;
    bool finished = false;
    Time watermark = std::numeric_limits<Time>::min();  // of a source or input
  };

  struct Failure {
    const Node* node;
    std::exception_ptr cause;
    Origin origin;
  };

  template <class Call>
  void call(Node& node, Call call);
  template <class Step>
  void step(Step step);
  [[noreturn]] void report();

  void emit(Node& from, Batch& batch);
  void deliver(Link& link, Batch& batch);
  void drain_queues();
  void finish(Node& head);
  void advance(Node& head, Time time);
  void attend();
  [[noreturn]] void halt();
  void commit_tallies();
  void flush_operators();

  TaskContext& context_;
  std::string_view unit_;
  std::deque<Node> nodes_;
  std::vector<Node*> order_;  // every node before its readers
  std::vector<Node*> heads_;  // sources and inputs
  std::vector<Node*> tails_;  // sinks and exchange writers
  std::size_t next_head_ = 0;
  std::vector<TaskInput> inputs_;
  std::vector<Node*> input_heads_;
  std::vector<Link*> backlog_;  // links with queued batches, deepest last
  Reservation backlog_memory_{context_.budget, "queued batches"};
  Time watermark_ = std::numeric_limits<Time>::min();
  bool watermarked_ = false;
  bool halted_ = false;
  std::optional<Failure> failure_;
};

}  // namespace weir::detail
