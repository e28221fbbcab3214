#include "runtime/embedded/staged.h"

#include <atomic>
#include <map>

namespace weir::detail {
namespace {

class StagedRun {
 public:
  StagedRun(Run& run, ThreadPool& pool)
      : run_(run), graph_(run.job().graph()), pool_(pool), stages_(graph_.vertices.size()) {
    for (const plan::JobEdge& edge : graph_.edges) {
      ++stages_[edge.target].missing_inputs;
      ++exchanges_[edge.exchange].readers;
    }
  }

  /// The calling thread owns all scheduling state, and hears from the pool only when a worker is done.
  void run() {
    guarded([&] {
      for (std::size_t vertex = 0; vertex < stages_.size(); ++vertex) {
        if (stages_[vertex].missing_inputs == 0) start(static_cast<int>(vertex));
      }
    });
    for (; workers_ > 0; --workers_) {
      const int vertex = next_report();
      if (--stages_[vertex].workers == 0 && !run_.stop_token().stop_requested()) guarded([&] { complete(vertex); });
    }
  }

 private:
  struct Stage {
    int missing_inputs = 0;
    int workers = 0;
    std::atomic<int> next_task = 0;
  };

  struct Exchange {
    int readers = 0;
    std::optional<BlockingExchange> blocks;
  };

  class TaskOutput final : public Output {
   public:
    TaskOutput(StagedRun& owner, int producer) : owner_(owner), producer_(producer) {}

    void send(int exchange, int target, BatchPtr batch) override {
      batch = owner_.run_.intercept(exchange, producer_, std::move(batch));
      if (batch) owner_.exchanges_.at(exchange).blocks->write(producer_, target, std::move(batch));
    }

    /// A reader sees the exchange only when it is complete, and time has run out.
    void watermark(Time) override {}

   private:
    StagedRun& owner_;
    int producer_;
  };

  /// Workers still point at this object, so nothing may be thrown past it.
  void guarded(auto step) {
    try {
      step();
    } catch (...) {
      run_.fail(std::current_exception());
    }
  }

  void start(int vertex) {
    const plan::JobVertex& started = graph_.vertices[vertex];
    for (const int edge : started.out_edges) {
      auto& blocks = exchanges_.at(graph_.edges[edge].exchange).blocks;
      if (!blocks) blocks.emplace(run_.services().budget, "shuffle output", started.parallelism);
    }
    for (int count = std::min(pool_.size(), started.parallelism); count > 0; --count) {
      pool_.submit([this, vertex] { work(vertex); });
      ++stages_[vertex].workers;
      ++workers_;
    }
  }

  void complete(int vertex) {
    for (const int edge : graph_.vertices[vertex].in_edges) {
      Exchange& exchange = exchanges_.at(graph_.edges[edge].exchange);
      if (--exchange.readers == 0) exchange.blocks.reset();
    }
    for (const int edge : graph_.vertices[vertex].out_edges) exchanges_.at(graph_.edges[edge].exchange).blocks->seal();
    for (const int edge : graph_.vertices[vertex].out_edges) {
      const int reader = graph_.edges[edge].target;
      if (--stages_[reader].missing_inputs == 0) start(reader);
    }
  }

  /// On the pool: runs the vertex's tasks until none is left to take.
  void work(int vertex) {
    const int tasks = graph_.vertices[vertex].parallelism;
    for (int index = 0; !run_.stop_token().stop_requested() && (index = stages_[vertex].next_task++) < tasks;) {
      TaskOutput output(*this, index);
      TaskContext context = run_.context_for(vertex, index, output);
      run_.run_task(vertex, context, [this](Task& task) { drive(task); });
    }
    const std::lock_guard lock(mutex_);
    reports_.push_back(vertex);
    reported_.notify_one();
  }

  void drive(Task& task) {
    int input = 0;
    for (Poll poll = task.poll(); poll.status != Poll::Status::done; poll = task.poll()) {
      if (poll.status == Poll::Status::more) continue;
      const auto [exchange, target] = task.inputs()[input];
      // Copied, because another task may read the same blocks.
      const RecordType& type = run_.job().type_of(exchange);
      for (const auto& block : exchanges_.at(exchange).blocks->blocks(target))
        task.push(input, *type.copy(*block.batch));
      task.end_input(input++);
    }
  }

  int next_report() {
    std::unique_lock lock(mutex_);
    reported_.wait(lock, [this] { return !reports_.empty(); });
    const int vertex = reports_.front();
    reports_.pop_front();
    return vertex;
  }

  Run& run_;
  const plan::JobGraph& graph_;
  ThreadPool& pool_;
  std::vector<Stage> stages_;
  std::map<int, Exchange> exchanges_;
  int workers_ = 0;

  std::mutex mutex_;
  std::condition_variable reported_;
  std::deque<int> reports_;  // a vertex for each worker that is done
};

}  // namespace

void run_staged(Run& run, ThreadPool& pool) { StagedRun(run, pool).run(); }

}  // namespace weir::detail
