#include <deque>
#include <map>

#include "api/streaming.h"
#include "io/file_source.h"
#include "runtime/embedded/embedded_host.h"
#include "runtime/stream_job.h"
#include "support/helpers.h"
#include "weir/clock.h"
#include "weir/context.h"

// These drive tasks through the task interface alone, as a cluster's host does.
namespace weir::test {
namespace {

using namespace detail;
using Kind = plan::Transformation::Kind;
using Count = std::pair<Text, long>;

class Steps {
 public:
  plan::Transformation& add(Kind kind, Logic logic, int parallelism) {
    plan::Transformation step{
        {static_cast<int>(steps_.size()) + 1, "step", {}, std::make_shared<Logic>(std::move(logic))}, kind};
    if (!steps_.empty()) step.inputs = {steps_.back()};
    step.parallelism = parallelism;
    step.needs.state = kind != Kind::sink;
    return *steps_.emplace_back(plan::share(std::move(step)));
  }

  std::unique_ptr<StreamJob> job(int key_groups = 128) const {
    return std::make_unique<StreamJob>(std::vector{steps_.back()}, plan::StreamSettings{.execution = {1, key_groups}});
  }

 private:
  std::vector<plan::TransformationPtr> steps_;
};

std::shared_ptr<Storage> make_storage() { return std::make_shared<Storage>(Context().options()); }

long count_up(const Text&, long& count) { return ++count; }

/// All that the subtasks of one operator have saved.
struct Store {
  std::map<std::string, std::string> table;
  std::map<std::pair<StateKind, int>, std::vector<StatePiece>> pieces;
  std::vector<std::string> changed;
};

/// Shares out keys as the exchange does, and other pieces in turns.
class MemoryJournal final : public Journal {
 public:
  MemoryJournal(Store saved, Store& next, TaskInfo info, int key_groups)
      : saved_(std::move(saved)), next_(next), info_(std::move(info)), key_groups_(key_groups) {}

  bool is_periodic() const override { return false; }
  bool is_rescaled() const override { return true; }
  bool builds_on_saved() const override { return false; }
  bool has_saved(StateKind kind) const override { return saved_.pieces.contains({kind, 0}); }
  std::vector<StatePiece> share(StateKind) const override { throw Error("no operator here asks for a share"); }
  void keep(StateKind kind, std::vector<StatePiece> pieces) override { next_.pieces[{kind, info_.index}] = pieces; }

  void keep(Changes&& changes) override {
    changes.for_each([this](const Change& change) {
      const std::string& key = next_.changed.emplace_back(change.key);
      change.op == Change::Op::put ? void(next_.table[key] = encode(change.hash).append(change.value))
                                   : void(next_.table.erase(key));
    });
  }

  std::vector<StatePiece> all(StateKind kind) const override {
    std::vector<StatePiece> all;
    for (const auto& [owner, pieces] : saved_.pieces) {
      if (owner.first == kind) all.append_range(pieces);
    }
    return all;
  }

  void read(const std::function<void(std::string_view, std::string_view)>& use) const override {
    for (const auto& [key, stored] : saved_.table) {
      ByteReader in(stored);
      const auto group = static_cast<int>(hash_range(in.read_fixed<std::uint64_t>(), key_groups_));
      if (plan::subtask_of_group(group, info_.parallelism, key_groups_) == info_.index) use(key, in.rest());
    }
  }

 private:
  Store saved_;
  Store& next_;
  TaskInfo info_;
  int key_groups_;
};

/// Counts the lines of a file, with the calling thread as the only one, and every batch encoded on its way.
class HandHost final : Output {
 public:
  HandHost(const std::string& path, int parallelism, int key_groups, const std::array<Store, 2>& saved = {})
      : parallelism_(parallelism) {
    const auto make_finder = [] { return std::make_unique<SelectKeys<Text, std::identity>>(std::identity{}); };
    using Counter = KeyedTransform<MapStep, Text, long, decltype(&count_up), Text, long>;
    steps_.add(Kind::source,
               file_stream_source(
                   files_, list_input(*files_, path), {}, [](MemoryBudget&) { return std::make_unique<PlainLines>(); },
                   record_type<Text>()),
               parallelism);
    steps_.add(Kind::partition, {.make_hasher = make_finder}, 1).partitioning = plan::Partitioning::hash;
    steps_.add(Kind::one_input,
               {factory<Counter>(&count_up, KeyFinderFactory<Text, Text>(make_finder)), record_type<long>()},
               parallelism);
    steps_.add(Kind::sink, {.type = record_type<long>()}, parallelism);
    job_ = steps_.job(key_groups);
    for (const int vertex : {0, 1}) {
      for (int index = 0; index < parallelism; ++index) {
        auto& context = contexts_.emplace_back(
            new TaskContext{{index, parallelism}, key_groups, *storage_, storage_->budget(), *files_, *clock_, *this});
        journals_.emplace_back(saved[vertex], stores[vertex], context->info, key_groups);
        tasks_.emplace_back(job_->open(vertex, *context))->restore();
      }
    }
  }

  /// Returns false once the sources are done.
  bool step() {
    bool more = false;
    for (int source = 0; source < parallelism_; ++source) more |= tasks_[source]->poll().status == Poll::Status::more;
    return more;
  }

  /// Returns the entries that it wrote.
  std::vector<Count> snapshot(SnapshotScope scope) {
    for (const auto& task : tasks_) task->snapshot({.scope = scope});
    std::vector<Count> entries;
    for (const std::string& key : std::exchange(stores[1].changed, {}))
      entries.emplace_back(decode<Text>(key), decode<std::pair<std::uint64_t, long>>(stores[1].table.at(key)).second);
    return sorted(entries);
  }

  std::vector<long> counts;
  std::array<Store, 2> stores;

 private:
  Journal* journal(int) override { return &journals_.back(); }

  void send(int exchange, int target, BatchPtr batch) override {
    if (exchange == result_exchange) return counts.append_range(BatchOf<long>::from(*batch).records());
    ByteWriter out;
    job_->type_of(exchange).encode(*batch, out);
    ByteReader in(out.view());
    tasks_[parallelism_ + target]->push(0, *job_->type_of(exchange).decode(in));
  }
  void advance(int, Progress) override {}

  int parallelism_;
  std::shared_ptr<Storage> storage_ = make_storage();
  std::shared_ptr<FileSystem> files_ = local_file_system();
  std::shared_ptr<Clock> clock_ = real_clock();
  Steps steps_;
  std::unique_ptr<Job> job_;
  std::deque<MemoryJournal> journals_;
  std::vector<std::unique_ptr<TaskContext>> contexts_;
  std::vector<std::unique_ptr<Task>> tasks_;
};

TEST(Task, RestoresFromSnapshotsAtAnotherParallelism) {
  const TempFolder folder;
  Random random(3);
  std::string text;
  std::map<int, long> model;
  std::vector<long> expected;
  while (text.size() < 1'500'000) {
    const int key = random.between(0, 3000);
    text += std::string(key % 50, 'k') + std::to_string(key) + "\r\n";
    expected.push_back(++model[key]);
  }
  const std::string path = folder.write("in.txt", text);

  std::vector<long> counts;
  std::array<Store, 2> saved;
  int lives = 0;
  for (bool more = true; more; ++lives) {
    HandHost host(path, 1 + lives % 3, 16, saved);
    for (const auto scope : {SnapshotScope::all, SnapshotScope::changed}) {
      more = host.step();
      host.snapshot(scope);
    }
    saved = host.stores;
    counts.append_range(host.counts);
    host.step();  // Work past the last snapshot is lost with the host.
  }
  EXPECT_GT(lives, 3);
  EXPECT_TRUE(sorted(counts) == sorted(expected));
}

TEST(Task, ALaterSnapshotHoldsOnlyWhatChanged) {
  const TempFolder folder;
  folder.write("1.txt", "a\nb\nc\n");
  folder.write("2.txt", "b\nd\n");
  HandHost host(folder.path(), 1, 4);
  host.step();
  EXPECT_THAT(host.snapshot(SnapshotScope::changed), ElementsAre(Count("a", 1), Count("b", 1), Count("c", 1)));
  host.step();
  EXPECT_THAT(host.snapshot(SnapshotScope::changed), ElementsAre(Count("b", 2), Count("d", 1)));
  EXPECT_THAT(host.snapshot(SnapshotScope::changed), IsEmpty());
  EXPECT_EQ(host.snapshot(SnapshotScope::all).size(), 4);
}

/// Emits each time from 1, as a record and then as a watermark. Subtask 0 ends early.
class Ticker final : public Operator {
 public:
  static constexpr long last = 2000;

  explicit Ticker(const Placement& placement)
      : Operator(placement), out_(*this), end_(placement.info.index ? last : last / 2) {}

  Poll poll() override {
    out_.add(++time_);
    out_.drain();
    outlet().advance({time_});
    return {time_ == end_ ? Poll::Status::done : Poll::Status::more};
  }

 private:
  OutputBuffer<long> out_;
  long end_;
  long time_ = 0;
};

class WatermarkChecker final : public Operator {
 public:
  WatermarkChecker(const Placement& placement, std::vector<Time>* seen) : Operator(placement), seen_(*seen) {}

  void push(int, Batch& batch) override {
    for (const long time : BatchOf<long>::from(batch).records()) EXPECT_GT(time, seen_.back());
  }
  void progress(Progress progress) override { seen_.push_back(progress.watermark); }

 private:
  std::vector<Time>& seen_;
};

TEST(Task, WatermarksTravelInOrderAndFollowTheSlowestOpenChannel) {
  for (const int sources : {1, 3}) {
    std::vector<Time> seen{0};
    Steps steps;
    steps.add(Kind::source, {factory<Ticker>(), record_type<long>()}, sources).late = Late::fail;
    steps.add(Kind::one_input, {factory<Operator>(), record_type<long>()}, 2);
    steps.add(Kind::sink, {factory<WatermarkChecker>(&seen)}, 1);
    const std::shared_ptr<Storage> storage = make_storage();
    const Options options = Context().options();
    EmbeddedHost host({*storage, *options.file_system, *options.clock, false}, 1);
    run_streaming(*steps.job(), host, options, {});
    EXPECT_EQ(std::ranges::adjacent_find(seen, std::greater_equal{}), seen.end());
    EXPECT_EQ(seen.back(), sources == 1 ? Ticker::last / 2 : Ticker::last);
    if (sources == 1) {
      EXPECT_EQ(seen, count_to(Ticker::last / 2 + 1));
    }
  }
}

/// The task of an operator that sets a timer at each key, and emits the key when it fires.
class Alarms final : Output {
 public:
  Alarms() {
    const auto make_finder = [] { return std::make_unique<SelectKeys<long, std::identity>>(std::identity{}); };
    const auto set = [](long key, auto& out) { out.set_timer(from_millis(key)); };
    const auto fire = [](Timer, auto& out) { out(out.key()); };
    steps_.add(Kind::source, {factory<Operator>(), record_type<long>()}, 1).late = Late::fail;
    steps_.add(Kind::partition, {.make_hasher = make_finder}, 1).partitioning = plan::Partitioning::hash;
    steps_.add(Kind::one_input,
               keyed_process<long, Nothing>(KeyFinderFactory<long, long>(make_finder), set, fire, NoSecond{}), 1);
    steps_.add(Kind::sink, {.type = record_type<long>()}, 1);
    job_ = steps_.job();
  }

  /// From what the last one saved.
  std::unique_ptr<Task> open() {
    journal_.emplace(store_, store_, TaskInfo{}, 128);
    std::unique_ptr<Task> task = job_->open(1, context_);
    task->restore();
    return task;
  }

  std::vector<long> fired;

 private:
  void send(int, int, BatchPtr batch) override { fired.append_range(BatchOf<long>::from(*batch).records()); }
  void advance(int, Progress) override {}
  Journal* journal(int) override { return &*journal_; }

  Store store_;
  std::optional<MemoryJournal> journal_;
  Steps steps_;
  std::unique_ptr<Job> job_;
  std::shared_ptr<Storage> storage_ = make_storage();
  std::shared_ptr<FileSystem> files_ = local_file_system();
  std::shared_ptr<Clock> clock_ = real_clock();
  TaskContext context_{{}, 128, *storage_, storage_->budget(), *files_, *clock_, *this};
};

TEST(Task, ABurstOfTimersLetsASnapshotInBetweenItsRounds) {
  constexpr long keys = 50'000;
  Alarms alarms;
  std::unique_ptr<Task> task = alarms.open();
  BatchOf<long> batch;
  batch.reserve(keys);
  for (const long key : count_to(keys)) batch.add(key);
  task->push(0, batch);
  task->progress(0, {keys});
  EXPECT_EQ(task->poll().status, Poll::Status::more);
  task->snapshot({});
  EXPECT_THAT(alarms.fired.size(), AllOf(testing::Gt(0), testing::Lt(keys / 4)));

  task = alarms.open();
  task->tick();
  while (task->poll().status == Poll::Status::more) continue;
  task->tick();
  EXPECT_TRUE(alarms.fired == count_to(keys));
}

TEST(StateIdentity, IsTheUidElseTheNameElseTheKindAndOrdinal) {
  Steps steps;
  steps.add(Kind::source, {}, 1).uid = "in";
  steps.add(Kind::one_input, {}, 1);
  steps.add(Kind::one_input, {}, 1).needs.state = false;
  steps.add(Kind::one_input, {}, 1).given_name = "totals";
  steps.add(Kind::one_input, {}, 1).given_name = "twin";
  steps.add(Kind::one_input, {}, 1).given_name = "twin";
  const plan::TransformationPtr last = plan::share(steps.add(Kind::one_input, {}, 1));
  std::vector<std::string> ids;
  for (const auto& [id, node] : plan::generate_stream_graph({&last, 1}, {}).nodes) ids.push_back(node.state_id);
  EXPECT_THAT(ids, ElementsAre("in", "step #1", "", "totals", "", "", "step #2"));
}

}  // namespace
}  // namespace weir::test
