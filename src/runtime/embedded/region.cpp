#include "runtime/embedded/region.h"

#include <algorithm>

#include "base/errors.h"
#include "runtime/embedded/threads.h"

namespace weir::detail {
namespace {

void drive(Subtask& subtask, Task& task, Nudger::Watch& watch) {
  TaskContext& context = subtask.context();
  task.restore();
  for (;;) {
    const Poll poll = subtask.step(task);
    if (poll.status == Poll::Status::more) continue;
    // One that is done stays, since checkpoints may yet ask for its state.
    if (poll.status == Poll::Status::done && subtask.is_released()) return;
    const Time next = poll.status == Poll::Status::done ? latest : task.tick();
    watch.set_busy(false);
    context.bell->wait(next == latest ? std::nullopt : std::optional(Duration(earlier_by(next, context.now()))),
                       poll.wake_fd);
    watch.set_busy(true);
  }
}

}  // namespace

RegionRun::RegionRun(Run& whole, Subtasks& subtasks, const std::vector<SubtaskId>& members, std::size_t credit,
                     bool may_restart)
    : whole_(whole), run_(whole.job(), whole.services()), subtasks_(subtasks), may_restart_(may_restart) {
  for (const SubtaskId id : members) {
    Subtask& subtask = *(subtasks[id.number] = std::make_unique<Subtask>(run_, subtasks, id, credit));
    TaskContext& context = subtask.context();
    if (whole.job().graph().vertices[id.vertex].in_edges.empty()) context.pace = &pace_.join(context.bell);
    members_.push_back(&subtask);
  }
  on_failure_.emplace(run_.stop_token(), [this] { on_failure(); });
  on_stop_.emplace(whole_.stop_token(), [this] { run_.fail(std::make_exception_ptr(Cancelled())); });
}

RegionRun::~RegionRun() {
  join();
  on_stop_.reset();
  on_failure_.reset();
  for (const Subtask* member : members_) subtasks_[member->id().number].reset();
}

void RegionRun::on_failure() {
  std::ranges::for_each(members_, &Subtask::close);
  if (!may_restart_ || !caused_by<TransientError>(run_.failure())) whole_.fail(run_.failure());
}

void RegionRun::start(Nudger& nudger, const std::function<void()>& on_exit) {
  running_ = members_.size();
  threads_.reserve(members_.size());
  for (Subtask* subtask : members_) {
    threads_.push_back(start_task_thread(run_.job().graph().vertices[subtask->id().vertex].name, [=, this, &nudger] {
      run_subtask(*subtask, nudger);
      if (--running_ == 0) on_exit();
    }));
  }
}

void RegionRun::run_subtask(Subtask& subtask, Nudger& nudger) {
  Nudger::Watch watch(nudger, subtask.context().attention);
  watch.set_busy(true);
  run_.run_task(
      subtask.id().vertex, subtask.context(), [&](Task& task) { drive(subtask, task, watch); },
      [](const std::exception_ptr&) { return false; });
}

}  // namespace weir::detail
