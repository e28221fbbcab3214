#include "runtime/sort/key_by_key.h"

#include "memory/region.h"
#include "runtime/wrapper.h"
#include "weir/detail/runtime/record_type.h"
#include "weir/detail/runtime/sorter.h"

namespace weir::detail {

/// A record, encoded, so that no job compiles a sorter for a mode that it may never run in. Keys with one hash are
/// simply dealt with together.
struct SortedRecord {
  std::uint64_t hash;
  Time time;
  bool second;
};

namespace {

using Entry = std::pair<SortedRecord, Text>;

const SortedRecord& head_of(const void* entry) { return static_cast<const Entry*>(entry)->first; }

class HashThenTime final : public Order {
 public:
  void rank(RawRecords records, SortItem* items) const override {
    for (std::size_t row = 0; row < records.count; ++row) items[row] = {head_of(records[row]).hash, records[row]};
  }

  bool less(const void* a, const void* b) const override { return head_of(a).time < head_of(b).time; }

  std::size_t first_descent(std::span<const SortItem> items) const override {
    for (std::size_t at = 1; at < items.size(); ++at) {
      if (items[at - 1].rank == items[at].rank && less(items[at].record, items[at - 1].record)) return at;
    }
    return items.size();
  }
};

constexpr HashThenTime order;

class KeySorter final : public Wrapper {
 public:
  KeySorter(const Placement& placement, const OperatorFactory& make, const std::array<KeyedInput, 2>& inputs)
      : Wrapper(placement, make),
        keyed_(dynamic_cast<KeyByKey&>(inner())),
        sorter_(*this, *record_type<Entry>(), order) {
    for (const int port : {0, 1}) {
      if (!inputs[port].keys) continue;
      ports_[port] = {inputs[port].type, inputs[port].keys->make_hasher(),
                      inputs[port].type->make_batch(chain_batch_bytes)};
    }
  }

  void push(int port, Batch& batch) override {
    const Port& input = ports_[port];
    if (!input.hasher) return inner().push(port, batch);
    sorting_ = sorting_ || !keyed_.has_room() || !batch.times.empty();
    if (!sorting_) return inner().push(port, batch);

    const RawRecords records = batch.raw();
    hashes_.resize(records.count);
    input.hasher->hash(batch, hashes_.data(), *this);
    const Region::Scope scope(&region_);
    BatchOf<Entry> entries;
    entries.reserve(records.count);
    for (std::size_t row = 0; row < records.count; ++row) {
      bytes_.clear();
      input.type->encode_record(records[row], bytes_);
      entries.add(std::pair(SortedRecord{hashes_[row], batch.times.empty() ? earliest : batch.times[row], port == 1},
                            bytes_.view()));
    }
    sorter_.add(entries);
  }

  void end_port(int port) override {
    if (!ports_[port].hasher) inner().end_port(port);
  }

  void finish() override {
    for (auto items = sorter_.next(); !items.empty(); items = sorter_.next()) {
      constexpr std::size_t lead = 12;
      for (std::size_t at = 0; at < items.size(); ++at) {
        __builtin_prefetch(items[std::min(at + lead, items.size() - 1)].record);
        feed(*static_cast<const Entry*>(items[at].record));
      }
    }
    deliver();
    inner().finish();
  }

 private:
  static constexpr std::size_t keys_end_after = 128;

  struct Port {
    const RecordType* type = nullptr;
    std::unique_ptr<KeyHasher> hasher{};
    BatchPtr batch{};
  };

  /// Keys go to the operator some hundred records at a time, and end together.
  void feed(const Entry& entry) {
    const auto& [head, bytes] = entry;
    const bool new_key = head.hash != last_.hash;
    if (new_key && unended_ >= keys_end_after) {
      deliver();
      keyed_.end_keys();
      unended_ = 0;
    }
    if (head.second != last_.second) unended_ < keys_end_after ? deliver() : deliver_before(head.time);
    last_ = head;
    ++unended_;

    const Port& port = ports_[head.second];
    for (ByteReader in(bytes.view()); !port.type->try_decode_record(in, *port.batch);) deliver_before(head.time);
    if (head.time != earliest || !port.batch->times.empty()) {
      port.batch->times.resize(port.batch->size() - 1, earliest);
      port.batch->times.push_back(head.time);
    }
  }

  /// Moves time on within a key that has many records. The keys before it have had all theirs.
  void deliver_before(Time next) {
    deliver();
    if (next != earliest) keyed_.reach(next - 1);
    unended_ = keys_end_after;
  }

  void deliver() {
    Batch& batch = *ports_[last_.second].batch;
    if (batch.size() > 0) inner().push(last_.second, batch);
    batch.clear();
  }

  KeyByKey& keyed_;
  std::array<Port, 2> ports_;
  Sorter sorter_;
  Region region_{task().budget};
  bool sorting_ = false;
  std::vector<std::uint64_t> hashes_;
  ByteWriter bytes_;
  SortedRecord last_{};
  std::size_t unended_ = 0;
};

}  // namespace

OperatorFactory key_by_key(OperatorFactory make, std::array<KeyedInput, 2> inputs) {
  return factory<KeySorter>(std::move(make), inputs);
}

}  // namespace weir::detail
