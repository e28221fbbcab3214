#include "io/inlet_source.h"

#include <condition_variable>
#include <deque>
#include <mutex>

#include "base/errors.h"
#include "weir/detail/runtime/source.h"

namespace weir::detail {

/// It is a committer so as to hear of a job that fails before its source has opened.
class InletQueue final : public Committer {
 public:
  InletQueue(const RecordType& type, std::size_t capacity) : type_(type), capacity_(capacity) {}

  const RecordType& type() const { return type_; }

  bool offer(void* record, bool wait) {
    std::unique_lock lock(mutex_);
    if (wait) has_room_.wait(lock, [this] { return closed_ || size_ < capacity_; });
    if (closed_) fail("the inlet is closed, or its job has ended");
    if (size_ == capacity_) return false;
    while (batches_.empty() || !type_.try_add(*batches_.back(), record))
      batches_.push_back(type_.make_batch(chain_batch_bytes));
    if (size_++ == 0 && bell_) bell_->ring();
    return true;
  }

  void close() {
    const std::scoped_lock lock(mutex_);
    closed_ = true;
    has_room_.notify_all();
    if (bell_) bell_->ring();
  }

  void attach(std::shared_ptr<Doorbell> bell) {
    const std::scoped_lock lock(mutex_);
    if (std::exchange(bell_, std::move(bell))) fail("an inlet feeds one source of one job, and this one has been used");
  }

  Read take(BatchPtr& batch) {
    const std::scoped_lock lock(mutex_);
    if (batches_.empty()) return closed_ ? Read::done : Read::empty;
    batch = std::move(batches_.front());
    batches_.pop_front();
    size_ -= batch->size();
    has_room_.notify_all();
    return Read::more;
  }

  void prepare() override {}
  void commit() override { close(); }
  void abort() override { close(); }

 private:
  const RecordType& type_;
  std::size_t capacity_;
  std::mutex mutex_;
  std::condition_variable has_room_;
  std::deque<BatchPtr> batches_;
  std::size_t size_ = 0;
  bool closed_ = false;
  std::shared_ptr<Doorbell> bell_;
};

namespace {

class InletSource final : public Source {
 public:
  InletSource(const Placement& placement, std::shared_ptr<InletQueue> queue)
      : Source(placement, false), queue_(std::move(queue)), on_end_(task().ending, [this] { queue_->close(); }) {
    queue_->attach(task().bell);
  }

  /// What the inlet has accepted cannot be read again, so it goes before the last barrier.
  void snapshot(const Barrier& barrier) override {
    if (!barrier.last) return;
    queue_->close();
    while (read(0) == Read::more) continue;
  }

  std::string name_of(int) const override { return "the inlet"; }

  void trace(Origin& origin) override {
    if (origin.row) origin.position = concat("record ", emitted_ + *origin.row + 1, " of the inlet");
  }

 private:
  int start() override { return 1; }

  Read read(int) override {
    BatchPtr batch;
    const Read outcome = queue_->take(batch);
    if (!batch) return outcome;
    const std::size_t size = batch->size();
    outlet().emit(*batch);
    emitted_ += size;
    return outcome;
  }

  std::shared_ptr<InletQueue> queue_;
  std::stop_callback<std::function<void()>> on_end_;
  std::size_t emitted_ = 0;
};

}  // namespace

std::shared_ptr<InletQueue> make_inlet_queue(const RecordType& type, std::size_t capacity) {
  if (capacity == 0) fail("an inlet needs room for at least one record");
  return std::make_shared<InletQueue>(type, capacity);
}

bool offer(InletQueue& queue, void* record, bool wait) { return queue.offer(record, wait); }
void close(InletQueue& queue) { queue.close(); }

Logic inlet_source(const std::shared_ptr<InletQueue>& queue) {
  return {
      .make = factory<InletSource>(queue), .type = &queue->type(), .committer = queue, .replay = Logic::Replay::never};
}

}  // namespace weir::detail
