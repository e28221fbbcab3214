#include "runtime/storage/block_set.h"

#include <algorithm>
#include <ranges>

namespace weir::detail {

class BlockSet::Reader final : public BlockReader {
 public:
  Reader(std::shared_ptr<BlockSet> set, const Bucket* bucket, int first, int step)
      : set_(std::move(set)), bucket_(bucket), wanted_(first), step_(step) {}

  std::shared_ptr<const Batch> next() override {
    BatchPtr batch = advance();
    return resident_ ? std::move(resident_) : std::move(batch);
  }

  BatchPtr take_next() override {
    BatchPtr batch = advance();
    return resident_ ? set_->type_.copy(*std::exchange(resident_, nullptr)) : std::move(batch);
  }

 private:
  /// Returns the next batch if it came from disk, and otherwise leaves it in `resident_`.
  BatchPtr advance() {
    resident_.reset();
    if (!bucket_) return nullptr;
    const std::size_t number = std::exchange(wanted_, wanted_ + step_);
    std::unique_lock lock(set_->mutex_);
    if (number >= bucket_->on_disk) {
      if (number - bucket_->on_disk < bucket_->resident.size())
        resident_ = bucket_->resident[number - bucket_->on_disk];
      return nullptr;
    }
    while (number >= extent_end_) {
      const Extent& extent = bucket_->extents[next_extent_++];
      file_ = set_->files_[extent.file].get();
      offset_ = extent.offset;
      at_offset_ = std::exchange(extent_end_, extent_end_ + extent.batches);
    }
    lock.unlock();
    for (; at_offset_ < number; ++at_offset_) file_->skip(offset_);
    ByteReader in(file_->read(offset_, scratch_));
    ++at_offset_;
    return set_->type_.decode(in);
  }

  std::shared_ptr<BlockSet> set_;
  const Bucket* bucket_;
  std::size_t wanted_;
  std::size_t step_;
  std::shared_ptr<const Batch> resident_;

  // Its place on disk. Batches are numbered through the bucket.
  std::size_t next_extent_ = 0;
  std::size_t extent_end_ = 0;
  SpillFile* file_ = nullptr;
  std::uint64_t offset_ = 0;
  std::size_t at_offset_ = 0;
  std::string scratch_;
};

BlockSet::BlockSet(Storage& storage, const RecordType& type)
    : storage_(storage.shared_from_this()), type_(type), memory_(storage.budget(), "stored batches") {}

BlockSet::~BlockSet() {
  if (ticket_) storage_->delist(ticket_);
}

void BlockSet::append(int bucket, BatchPtr batch) {
  std::unique_lock lock(mutex_);
  bytes_ += batch->bytes();
  memory_.record(memory_.bytes() + batch->bytes());
  Bucket& added_to = buckets_[bucket];
  added_to.records += batch->size();
  added_to.resident.push_back(std::move(batch));
  if (!ticket_) storage_->enlist(shared_from_this(), ticket_);
  if (!storage_->budget().overdrawn()) return;
  // A writer that holds much spills its own, since spilling another's would make that one wait.
  const bool holds_much = memory_.bytes() >= storage_->operator_limit();
  lock.unlock();
  if (holds_much) spill();
  storage_->reclaim();
}

std::unique_ptr<BlockReader> BlockSet::read(int bucket, int first, int step) {
  const std::scoped_lock lock(mutex_);
  if (ticket_) storage_->enlist(shared_from_this(), ticket_);
  const auto found = buckets_.find(bucket);
  return std::make_unique<Reader>(shared_from_this(), found == buckets_.end() ? nullptr : &found->second, first, step);
}

void BlockSet::spill() {
  const std::scoped_lock lock(mutex_);
  if (!ticket_) return;
  const std::shared_ptr<SpillFile> file = storage_->files_.borrow();
  const auto file_number = static_cast<std::uint32_t>(std::ranges::find(files_, file) - files_.begin());
  const std::uint64_t start = file->size();

  // Nothing changes until all is written, so a full disk loses nothing.
  std::vector<Extent> extents;
  ByteWriter frame;
  for (const Bucket& bucket : std::views::values(buckets_)) {
    extents.push_back({file->size(), file_number, static_cast<std::uint32_t>(bucket.resident.size())});
    for (const auto& batch : bucket.resident) {
      frame.clear();
      type_.encode(*batch, frame);
      file->write(frame.view());
    }
  }
  file->flush();

  if (file_number == files_.size()) files_.push_back(file);
  for (auto&& [bucket, extent] : std::views::zip(std::views::values(buckets_), extents)) {
    if (extent.batches > 0) bucket.extents.push_back(extent);
    bucket.on_disk += std::exchange(bucket.resident, {}).size();
  }
  memory_.record(0);
  storage_->spilled_bytes_ += file->size() - start;
  storage_->files_.give_back(file);
  storage_->delist(ticket_);
  storage_->tidy_heap();
}

std::size_t BlockSet::bytes() const {
  const std::scoped_lock lock(mutex_);
  return bytes_;
}

bool BlockSet::damaged() const {
  const std::scoped_lock lock(mutex_);
  return std::ranges::any_of(files_, &SpillFile::damaged);
}

std::vector<std::pair<int, std::size_t>> BlockSet::sizes() const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::pair<int, std::size_t>> sizes;
  sizes.reserve(buckets_.size());
  for (const auto& [number, bucket] : buckets_) sizes.emplace_back(number, bucket.records);
  return sizes;
}

std::shared_ptr<Blocks> make_blocks(Storage& storage, const RecordType& type) {
  return std::make_shared<BlockSet>(storage, type);
}

namespace {

class ReadAll final : public BlockReader {
 public:
  explicit ReadAll(StoredPartition sets) : sets_(std::move(sets)) {}

  std::shared_ptr<const Batch> next() override { return first(&BlockReader::next); }
  BatchPtr take_next() override { return first(&BlockReader::take_next); }

 private:
  template <class Result>
  Result first(Result (BlockReader::*read)()) {
    for (;;) {
      if (Result batch = reader_ ? (*reader_.*read)() : nullptr) return batch;
      if (next_set_ == sets_.size()) return nullptr;
      // Moved, so that a set which only this reader holds is freed once it has been read.
      reader_ = std::exchange(sets_[next_set_++], nullptr)->read(0);
    }
  }

  StoredPartition sets_;
  std::size_t next_set_ = 0;
  std::unique_ptr<BlockReader> reader_;
};

}  // namespace

std::unique_ptr<BlockReader> read_all(const std::vector<StoredPartition>& partitions) {
  return std::make_unique<ReadAll>(StoredPartition(std::from_range, std::views::join(partitions)));
}

}  // namespace weir::detail
