#include "state/cold_store.h"

#include <rocksdb/cache.h>
#include <rocksdb/db.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/sst_file_writer.h>
#include <rocksdb/table.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <ranges>
#include <thread>

#include "base/errors.h"
#include "memory/radix_sort.h"
#include "state/rocks_files.h"

namespace weir::detail {

struct ColdSpace {
  Reservation memory;
  std::shared_ptr<RocksFiles> files;
  std::unique_ptr<rocksdb::Env> env = rocksdb::NewCompositeEnv(files);
  rocksdb::Options options{};
  std::atomic<int> stores = 0;
};

namespace {

// Sorted runs. Each costs a look-up one probe of a filter.
constexpr int runs_to_merge = 12;
constexpr int most_runs = 24;

struct Silent final : rocksdb::Logger {
  using Logger::Logv;
  void Logv(const char*, va_list) override {}
};

/// The hash goes first and big-endian, so that bytes order as places do.
void write_place(std::uint64_t hash, std::string_view key, ByteWriter& out) {
  out.write_fixed(std::byteswap(hash));
  out.write(key);
}

rocksdb::BlockBasedTableOptions table_options(std::size_t cache_bytes) {
  rocksdb::BlockBasedTableOptions table;
  // What is found turns hot, so nearly all of the cache is kept for filters and indexes.
  constexpr double for_filters = 0.98;
  table.block_cache = rocksdb::NewLRUCache(cache_bytes, 3, false, for_filters);
  // Filters and indexes are read in parts through the cache, so that memory does not grow with the state.
  table.cache_index_and_filter_blocks = true;
  table.index_type = rocksdb::BlockBasedTableOptions::kTwoLevelIndexSearch;
  table.partition_filters = true;
  table.metadata_block_size = 32 << 10;
  table.filter_policy.reset(rocksdb::NewBloomFilterPolicy(8));
  table.checksum = rocksdb::kXXH3;
  table.block_restart_interval = 8;
  table.index_block_restart_interval = 4;
  return table;
}

}  // namespace

std::shared_ptr<ColdSpace> cold_space_of(StateSpace& states) {
  const std::scoped_lock lock(states.mutex);
  if (std::shared_ptr<ColdSpace> space = states.cold.lock()) return space;
  auto space = std::make_shared<ColdSpace>(Reservation(states.budget, "the cache of cold state"),
                                           std::make_shared<RocksFiles>(states.files, states.temp_dir));
  states.cold = space;
  space->memory.settle(states.cache_limit());

  rocksdb::Options& options = space->options;
  options.env = space->env.get();
  options.create_if_missing = true;
  options.info_log = std::make_shared<Silent>();
  options.info_log_level = rocksdb::HEADER_LEVEL;
  options.stats_dump_period_sec = options.stats_persist_period_sec = 0;
  options.max_file_opening_threads = 1;
  options.max_bgerror_resume_count = 0;
  options.max_manifest_file_size = 4 << 20;
  options.compression = rocksdb::kNoCompression;
  options.compaction_style = rocksdb::kCompactionStyleUniversal;
  options.compaction_options_universal.size_ratio = 20;
  options.compaction_options_universal.min_merge_width = 4;
  options.level0_file_num_compaction_trigger = runs_to_merge;
  options.level0_slowdown_writes_trigger = options.level0_stop_writes_trigger = 4 * most_runs;
  options.compaction_readahead_size = options.writable_file_max_buffer_size = 256 << 10;
  options.target_file_size_base = 256 << 20;
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table_options(states.cache_limit())));
  return space;
}

ColdStore::ColdStore(std::shared_ptr<ColdSpace> space)
    : space_(std::move(space)), folder_(concat("/cold-", ++space_->stores)) {
  rocksdb::DB* db = nullptr;
  space_->files->check(rocksdb::DB::Open(space_->options, folder_, &db));
  db_.reset(db);
}

ColdStore::~ColdStore() {
  db_.reset();
  space_->files->DeleteDir(folder_, {}, nullptr).PermitUncheckedError();
}

/// As a finished table, which spares the log and the memtable.
void ColdStore::write(Changes& changes) {
  if (changes.empty()) return;
  RocksFiles& files = *space_->files;
  const std::string path = folder_ + "/incoming";
  rocksdb::SstFileWriter table(rocksdb::EnvOptions(space_->options), space_->options, nullptr, false);
  files.check(table.Open(path));
  ByteWriter place;
  changes.for_each([&](const Change& change) {
    place.clear();
    write_place(change.hash, change.key, place);
    files.check(change.op == Change::Op::erase ? table.Delete(place.view()) : table.Put(place.view(), change.value));
  });
  files.check(table.Finish());

  await_compaction();
  rocksdb::IngestExternalFileOptions ingestion;
  ingestion.move_files = true;
  ingestion.write_global_seqno = false;
  files.check(db_->IngestExternalFile({path}, ingestion));
}

/// RocksDB holds back writes when compaction lags, but not tables.
void ColdStore::await_compaction() {
  const auto count = [&](const std::string& property) {
    std::string value;
    return db_->GetProperty(property, &value) ? std::stol(value) : 0;
  };
  while (count("rocksdb.num-files-at-level0") >= most_runs && count("rocksdb.background-errors") == 0)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

/// In order, so that neighbours share the parts of filters and indexes.
void ColdStore::find(std::span<const Change> wanted, const std::function<void(std::size_t, std::string_view)>& found) {
  std::vector<SortItem> order;
  order.reserve(wanted.size());
  for (const Change& each : wanted) order.push_back({each.hash, const_cast<Change*>(&each)});
  radix_sort(order);
  const auto change_of = [](const SortItem& item) { return static_cast<const Change*>(item.record); };

  constexpr std::size_t at_once = 128;
  std::array<rocksdb::Slice, at_once> keys;
  std::array<rocksdb::PinnableSlice, at_once> values;
  std::array<rocksdb::Status, at_once> outcomes;
  ByteWriter places;
  for (const auto items : std::views::chunk(order, at_once)) {
    places.clear();
    for (const SortItem& item : items) write_place(item.rank, change_of(item)->key, places);
    ByteReader in(places.view());
    for (std::size_t at = 0; const SortItem& item : items)
      keys[at++] = in.read(sizeof item.rank + change_of(item)->key.size());
    const bool sorted = std::ranges::adjacent_find(items, {}, &SortItem::rank) == items.end();
    db_->MultiGet({}, db_->DefaultColumnFamily(), items.size(), keys.data(), values.data(), outcomes.data(), sorted);

    for (std::size_t at = 0; const SortItem& item : items) {
      if (!outcomes[at].IsNotFound()) {
        space_->files->check(outcomes[at]);
        found(change_of(item) - wanted.data(), values[at].ToStringView());
      }
      values[at++].Reset();
    }
  }
}

void ColdStore::scan(std::uint64_t hash, std::string_view key, const std::function<bool(const Change&)>& use) {
  ByteWriter place;
  write_place(hash, key, place);
  rocksdb::ReadOptions reading;
  reading.fill_cache = false;
  const std::unique_ptr<rocksdb::Iterator> next(db_->NewIterator(reading));
  for (next->Seek(place.view()); next->Valid(); next->Next()) {
    ByteReader in(next->key().ToStringView());
    const std::uint64_t its_hash = std::byteswap(in.read_fixed<std::uint64_t>());
    if (!use({its_hash, in.rest(), Change::Op::put, next->value().ToStringView()})) return;
  }
  space_->files->check(next->status());
}

}  // namespace weir::detail
