#include "weir/detail/runtime/sorter.h"

#include <algorithm>

#include "memory/radix_sort.h"

namespace weir::detail {
namespace {

/// A merge holds one batch of each run.
constexpr std::size_t run_batch_bytes = 16 << 10;

/// The radix sort counts in 32 bits.
constexpr std::size_t most_items = std::size_t{1} << 31;

}  // namespace

/// Reads sorted runs as one. Of equal records, that of the earlier run comes first.
class Sorter::Merge {
 public:
  Merge(Blocks& blocks, int first_run, int end_run, const Order& order) : order_(order), runs_(end_run - first_run) {
    for (int number = first_run; Run& run : runs_) {
      run.reader = blocks.read(number++);
      if (refill(run)) heap_.push_back(&run);
    }
    std::ranges::sort(heap_, [this](const Run* a, const Run* b) { return before(*a, *b); });
  }

  /// Stops where a run's batch ends, since reading its next would free records that the caller has yet to see.
  std::span<const SortItem> next() {
    constexpr std::size_t most = 1024;
    merged_.clear();
    if (!heap_.empty() && heap_.front()->at == heap_.front()->items.size()) {
      if (!refill(*heap_.front())) {
        heap_.front() = heap_.back();
        heap_.pop_back();
      }
      sift_down();
    }
    while (!heap_.empty() && merged_.size() < most) {
      Run& run = *heap_.front();
      merged_.push_back(run.items[run.at++]);
      if (run.at == run.items.size()) break;
      sift_down();
    }
    return merged_;
  }

 private:
  struct Run {
    std::unique_ptr<BlockReader> reader;
    BatchPtr batch;
    std::vector<SortItem> items;
    std::size_t at = 0;
  };

  bool refill(Run& run) {
    run.batch = run.reader->take_next();
    if (!run.batch) return false;
    run.items.resize(run.batch->size());
    order_.rank(run.batch->raw(), run.items.data());
    run.at = 0;
    return true;
  }

  bool before(const Run& a, const Run& b) const {
    const SortItem& x = a.items[a.at];
    const SortItem& y = b.items[b.at];
    if (x.rank != y.rank) return x.rank < y.rank;
    return &a < &b ? !order_.less(y.record, x.record) : order_.less(x.record, y.record);
  }

  void sift_down() {
    for (std::size_t at = 0, child = 1; child < heap_.size(); at = child, child = 2 * at + 1) {
      if (child + 1 < heap_.size()) child += before(*heap_[child + 1], *heap_[child]);
      if (!before(*heap_[child], *heap_[at])) return;
      std::swap(heap_[at], heap_[child]);
    }
  }

  const Order& order_;
  std::vector<Run> runs_;
  std::vector<Run*> heap_;
  std::vector<SortItem> merged_;
};

Sorter::Sorter(Operator& owner, const RecordType& type, const Order& order)
    : owner_(owner), type_(type), order_(order), memory_(owner.task().storage, "records being sorted") {}

Sorter::~Sorter() = default;

void Sorter::add(Batch& batch) {
  Batch& kept = *batches_.emplace_back(batch.take());
  add_in_place(kept.raw());
  bytes_ += kept.bytes() + kept.size() * bytes_per_item;
  if (!memory_.fits(bytes_) || records_ > most_items) spill();
}

void Sorter::add_in_place(RawRecords records) {
  unsorted_.push_back(records);
  records_ += records.count;
}

void Sorter::sort() {
  items_.resize(records_);
  for (SortItem* next = items_.data(); const RawRecords& records : unsorted_) {
    order_.rank(records, next);
    next += records.count;
  }
  radix_sort(items_);
  for (std::span<SortItem> rest = items_;;) {
    const std::size_t descent = order_.first_descent(rest);
    if (descent == rest.size()) return;
    const std::span<SortItem> tied = std::ranges::equal_range(rest, rest[descent].rank, {}, &SortItem::rank);
    std::ranges::stable_sort(tied,
                             [this](const SortItem& a, const SortItem& b) { return order_.less(a.record, b.record); });
    rest = {tied.end(), rest.end()};
  }
}

void Sorter::write_run(auto next_items) {
  constexpr std::size_t lead = 8;
  BatchPtr batch = type_.make_batch(run_batch_bytes);
  for (std::span<const SortItem> items = next_items(); !items.empty(); items = next_items()) {
    for (std::size_t at = 0; at < items.size(); ++at) {
      __builtin_prefetch(items[std::min(at + lead, items.size() - 1)].record);
      while (!type_.try_add(*batch, items[at].record)) {
        BatchPtr fresh = type_.make_batch(run_batch_bytes, batch.get());
        runs_->append(run_count_, std::exchange(batch, std::move(fresh)));
        if (owner_.task().attention) owner_.outlet().attend();
      }
    }
  }
  runs_->append(run_count_++, std::move(batch));
}

void Sorter::spill() {
  if (records_ == 0) return;
  if (!runs_) runs_ = make_blocks(owner_.task().storage, type_);
  sort();
  write_run([all = std::span<const SortItem>(items_)] mutable { return std::exchange(all, {}); });
  release();
}

void Sorter::start_reading() {
  spill();
  // A batch of a run comes with its items and the bytes that it was read from, and may own as much again.
  constexpr std::size_t bytes_per_run = 6 * run_batch_bytes;
  const auto fan_in = static_cast<int>(std::clamp<std::size_t>(memory_.limit() / bytes_per_run, 8, 512));
  memory_.fits(std::min(memory_.limit(), run_count_ * bytes_per_run));
  while (run_count_ > fan_in) {
    const std::shared_ptr<Blocks> shorter = std::exchange(runs_, make_blocks(owner_.task().storage, type_));
    for (int first = 0, count = std::exchange(run_count_, 0); first < count; first += fan_in) {
      Merge merge(*shorter, first, std::min(first + fan_in, count), order_);
      write_run([&] { return merge.next(); });
    }
  }
  merge_ = std::make_unique<Merge>(*std::exchange(runs_, nullptr), 0, run_count_, order_);
}

std::span<const SortItem> Sorter::next() {
  if (!std::exchange(reading_, true)) {
    if (runs_) {
      start_reading();
    } else if (sort(); records_ > 0) {
      return items_;
    }
  }
  if (const auto items = merge_ ? merge_->next() : std::span<const SortItem>(); !items.empty()) return items;
  merge_.reset();
  release();
  return {};
}

void Sorter::release() {
  batches_ = std::vector<BatchPtr>();
  unsorted_ = std::vector<RawRecords>();
  items_ = PageVector<SortItem>();
  records_ = bytes_ = 0;
  memory_.release();
}

}  // namespace weir::detail
