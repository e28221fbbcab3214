#include "runtime/exchange_writer.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "memory/region.h"
#include "runtime/job.h"
#include "weir/detail/codec/hash.h"

namespace weir::detail {
namespace {

using plan::Partitioning;

constexpr std::size_t least_bucket_bytes = 512;

/// A writer's batches share one allowance, so that a wide exchange does not need a full buffer per channel.
std::size_t bucket_bytes(const TaskContext& task, std::size_t buckets) {
  const std::size_t allowance =
      std::min<std::size_t>(task.budget.limit() / 16 / std::min(task.info.parallelism, 64), 4 << 20);
  return std::clamp<std::size_t>(allowance / buckets, least_bucket_bytes, 64 << 10);
}

class ExchangeWriter final : public Operator, Buckets {
 public:
  ExchangeWriter(const Placement& placement, const Route& route)
      : Operator(placement),
        route_(route),
        buckets_(route.partitioning == Partitioning::broadcast || route.partitioning == Partitioning::global
                     ? 1
                     : route.targets.size()),
        bucket_bytes_(bucket_bytes(task(), buckets_.size())),
        turn_(placement.info.index),
        memory_(task().budget, "exchange buffers") {
    if (route.partitioning != Partitioning::hash || buckets_.size() == 1) return;
    if (!route.router || route.hashed_targets > 1) hasher_ = route.keys->make_hasher();
    if (route.router || std::cmp_equal(route.key_groups, buckets_.size())) return;
    for (int group = 0; group < route.key_groups; ++group) {
      owner_of_group_.push_back(plan::subtask_of_group(group, route.targets.size(), route.key_groups));
    }
  }

  void push(int, Batch& batch) override {
    if (route_.exchange == result_exchange) batch.times.clear();
    // A batch has timestamps for all its records or for none.
    if (const bool stamped = !batch.times.empty(); std::exchange(stamped_, stamped) != stamped) flush();
    choices_.resize(batch.size());
    if (route_.router) {
      choose_by_router(batch);
    } else if (hasher_) {
      choose_by_key(batch);
    } else if (buckets_.size() > 1) {
      choose_blindly();
    }
    // In a streaming job, batches are soon freed, and the heap hands them out again while they are in the cache.
    const Region::Scope scope(task().batch ? &region_ : nullptr);
    route_.type->scatter(batch, choices_.data(), buckets_.data(), *this);
  }

  void flush() override {
    for (const std::uint32_t bucket : std::exchange(in_use_, {})) send(bucket);
  }

  void progress(Progress progress) override {
    flush();
    if (route_.exchange != result_exchange) task().output.advance(route_.exchange, progress);
  }

  void finish() override { flush(); }

 private:
  void hash_keys(Batch& batch) {
    hashes_.resize(batch.size());
    hasher_->hash(batch, hashes_.data(), *this);
  }

  void choose_by_router(Batch& batch) {
    route_.router->route(batch.raw(), choices_.data(), *this);
    if (!hasher_) return;
    hash_keys(batch);
    const std::uint32_t run = route_.hashed_targets;
    for (std::size_t row = 0; row < choices_.size(); ++row)
      choices_[row] = choices_[row] * run + hash_range(hashes_[row], run);
  }

  void choose_by_key(Batch& batch) {
    hash_keys(batch);
    const auto group_of = [groups = route_.key_groups](std::uint64_t hash) { return hash_range(hash, groups); };
    if (owner_of_group_.empty()) {
      std::ranges::transform(hashes_, choices_.begin(), group_of);
    } else {
      std::ranges::transform(hashes_, choices_.begin(),
                             [&](std::uint64_t hash) { return owner_of_group_[group_of(hash)]; });
    }
  }

  void choose_blindly() {
    const auto count = static_cast<std::uint32_t>(buckets_.size());
    if (route_.partitioning == Partitioning::shuffle) {
      for (std::uint32_t& choice : choices_) choice = hash_range(hash_word(turn_++, task().info.index), count);
    } else {
      turn_ %= count;
      for (std::uint32_t& choice : choices_) choice = std::exchange(turn_, turn_ + 1 == count ? 0 : turn_ + 1);
    }
  }

  void replace(std::uint32_t bucket) override {
    const std::size_t bytes = std::clamp(task().output.room() / buckets_.size(), least_bucket_bytes, bucket_bytes_);
    BatchPtr fresh = route_.type->make_batch(bytes, buckets_[bucket].get());
    if (buckets_[bucket]) {
      send(bucket);
    } else {
      in_use_.push_back(bucket);
      memory_.settle(std::max(memory_.bytes(), in_use_.size() * bucket_bytes_));
    }
    buckets_[bucket] = std::move(fresh);
  }

  void send(std::uint32_t bucket) {
    BatchPtr batch = std::move(buckets_[bucket]);
    if (route_.partitioning == Partitioning::broadcast) {
      for (int target = route_.targets.begin + 1; target < route_.targets.end; ++target) {
        task().output.send(route_.exchange, target, route_.type->copy(*batch));
      }
    }
    task().output.send(route_.exchange, route_.targets.begin + static_cast<int>(bucket), std::move(batch));
  }

  Route route_;
  std::vector<BatchPtr> buckets_;
  std::vector<std::uint32_t> in_use_;
  std::size_t bucket_bytes_;
  std::unique_ptr<KeyHasher> hasher_;
  std::vector<std::uint32_t> owner_of_group_;  // empty if each group is a target
  std::vector<std::uint64_t> hashes_;
  std::vector<std::uint32_t> choices_;  // a bucket for each row
  std::uint64_t turn_;
  bool stamped_ = false;
  Reservation memory_;
  Region region_{task().budget};
};

}  // namespace

Route result_route(const RecordType* type) { return {result_exchange, Partitioning::global, {0, 1}, type}; }

OperatorFactory exchange_writer(const Route& route) { return factory<ExchangeWriter>(route); }

}  // namespace weir::detail
