#pragma once

#include <deque>
#include <exception>

#include <optional>
#include <source_location>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "runtime/task.h"
#include "runtime/time/progress_merger.h"
#include "weir/detail/runtime/logic.h"
#include "weir/detail/runtime/tally.h"

namespace weir::detail {

/// How errors refer to an operator. The text must outlive the task.
struct Label {
  std::string_view name;
  std::source_location site;

  /// Which computation this is, if it may be repeated, so that accumulators count it once.
  TallyKey computes{};

  /// Where to count what goes into it, and what comes out.
  Meter* meters_in = nullptr;
  Meter* meters_out = nullptr;
};

/// The one kind of task: operators fused on one thread, whether they are a stage's RDDs or a vertex's chain.
///
/// A batch or watermark goes from operator to operator by direct calls. So that the stack does not grow with the chain,
/// every `direct_depth`th link queues them, and a loop delivers them.
class Chain final : public Task {
 public:
  static constexpr int direct_depth = 64;

  /// `unit` is what the job calls one of this vertex's tasks: "subtask" or "partition".
  Chain(TaskContext& context, std::string_view unit) : context_(context), unit_(unit) {}

  /// Building: add operators and inputs, connect them, then `seal`. Each returns a node's number. Sources and inputs
  /// are read in the order that they were added.
  int add(const Label& label, const OperatorFactory& make, const Placement& placement);
  int add(const Label& label, const OperatorFactory& make, const TaskInfo& info) {
    return add(label, make, Placement{context_, info});
  }
  int add_input(const Label& reader, TaskInput input);

  /// The node that stands for one of an operator's side outputs.
  int add_side(int from, std::string_view tag, const RecordType* type);

  /// `type` is needed to copy batches if `from` has several readers. Only a `timed` link holds its reader's time back.
  void connect(int from, int to, int port, const RecordType* type = nullptr, bool timed = false);
  void seal();

  Operator& operator_of(int node) const { return *nodes_[node].op; }

  std::span<const TaskInput> inputs() const override { return inputs_; }
  void restore() override;
  Poll poll() override;
  void push(int input, Batch& batch) override;
  void progress(int input, Progress progress) override;
  void end_input(int input) override;
  Time tick() override;
  void snapshot(const Barrier& barrier) override;

 private:
  struct Node;

  using Item = std::variant<BatchPtr, Progress>;

  struct Link {
    Node* to;
    int port;
    int lane = -1;                              // among the reader's timed links
    std::unique_ptr<std::deque<Item>> queue{};  // only where the link is not direct
  };

  struct Node final : Outlet {
    Node(Chain& chain, const Label& label) : chain(chain), label(label) {}
    void emit(Batch& batch) override { chain.emit(*this, batch); }
    bool only_reads() const override { return !links.back().queue && links.back().to->op->only_reads(); }
    void advance(Progress progress) override { chain.advance(*this, progress); }
    Operator* side(std::string_view wanted, const RecordType& its_type) override;
    void resume_later() override { chain.resuming_ = this; }
    void attend() override { chain.attend(); }
    [[noreturn]] void halt() override { chain.halt(); }

    Chain& chain;
    Label label;
    Tallies tallies;
    std::unique_ptr<Operator> op;
    const RecordType* type = nullptr;
    std::vector<Link> links;  // those to its side outputs first
    std::size_t sides = 0;
    std::string_view tag;    // of a side output
    int open_links[2] = {};  // into each port
    int unsorted_links = 0;
    int depth = 0;
    bool finished = false;
    int lanes = 0;
    std::unique_ptr<ProgressMerger> merger;  // only for several lanes
    Progress received;
    Progress sent;
  };

  struct Failure {
    const Node* node;
    std::exception_ptr cause;
    Origin origin;
  };

  template <class Call>
  void call(Node& node, Call call);
  template <class Step>
  void guard(Step step);
  template <class Step>
  void step(Step step);
  [[noreturn]] void report();

  void emit(Node& from, Batch& batch);
  void advance(Node& from, Progress progress);
  void deliver(Link& link, Batch& batch);
  void deliver(Link& link, Progress progress);
  void enqueue(Link& link, Item item);
  void drain_queues();
  void finish(Node& head);
  Time tick_operators();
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
  Node* resuming_ = nullptr;
  bool tick_due_ = false;
  bool halted_ = false;
  std::optional<Failure> failure_;
};

}  // namespace weir::detail
