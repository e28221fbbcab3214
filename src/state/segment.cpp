#include "state/segment.h"

#include <algorithm>
#include <deque>
#include <ranges>

#include "base/errors.h"
#include "base/files.h"
#include "base/xxh3.h"
#include "codec/encoded.h"
#include "weir/codec.h"

namespace weir::detail {
namespace {

constexpr std::size_t block_bytes = 64 << 10;

struct Block {
  std::uint64_t first_hash;
  std::uint64_t offset;
  std::uint64_t size;
  std::uint64_t checksum;
};

/// Reads the changes of a range of hashes.
class Cursor {
 public:
  Cursor(const Folder& folder, const Segment& segment, HashRange range)
      : path_(folder / segment.name), range_(range), files_(*folder.files) {
    const std::optional<FileStatus> status = folder.files->status(path_);
    if (!status) throw Damaged(concat(path_, " is missing"));
    if (status->size != segment.bytes || segment.index_offset > segment.bytes)
      throw Damaged(concat(path_, " has ", status->size, " bytes instead of ", segment.bytes));
    blocks_ = decode<std::vector<Block>>(
        read({0, segment.index_offset, segment.bytes - segment.index_offset, segment.index_checksum}));
    const auto after = std::ranges::lower_bound(blocks_, range.first, {}, &Block::first_hash);
    next_block_ = std::max<std::ptrdiff_t>(after - blocks_.begin() - 1, 0);
  }

  /// Returns false at the end.
  bool advance() {
    do {
      if (in_.at_end() && !next_block()) return false;
      change_.hash = in_.read_fixed<std::uint64_t>();
      change_.key = in_.read(in_.read_size());
      change_.op = static_cast<Change::Op>(in_.read_choice(3));
      change_.value = in_.read(in_.read_size());
    } while (change_.hash < range_.first);
    return change_.hash <= range_.last;
  }

  bool next_block() {
    if (next_block_ == blocks_.size()) return false;
    in_ = ByteReader(read(blocks_[next_block_++]));
    return true;
  }

  const Change& change() const { return change_; }

 private:
  std::string_view read(const Block& block) {
    buffer_.resize(block.size);
    // Opened anew each time, since a table may have more segments than a process may have files.
    if (xxh3(read_fully(*files_.open(path_), block.offset, buffer_), 0) != block.checksum)
      throw Damaged(concat(path_, " fails its checksum from byte ", block.offset));
    return buffer_;
  }

  std::string path_;
  HashRange range_;
  FileSystem& files_;
  std::vector<Block> blocks_;
  std::size_t next_block_ = 0;
  std::string buffer_;
  ByteReader in_{""};
  Change change_{};
};

/// Makes one change of all those for a key.
class Combiner {
 public:
  explicit Combiner(const Schema& schema) : schema_(schema) {}

  Change combine(std::span<const Change> newest_first) {
    const auto base =
        std::ranges::find_if(newest_first, [](const Change& each) { return each.op != Change::Op::patch; });
    Change result = newest_first.front();
    if (base == newest_first.begin()) return result;
    patches_.clear();
    for (auto patch = base; patch != newest_first.begin();) patches_.write((--patch)->value);
    result.value = patches_.view();
    if (base == newest_first.end()) return result;
    patched_.clear();
    apply_patches(schema_, base->value, patches_.view(), patched_);
    return {result.hash, result.key, Change::Op::put, patched_.view()};
  }

 private:
  const Schema& schema_;
  ByteWriter patches_;
  ByteWriter patched_;
};

}  // namespace

Segment write_segment(const Folder& folder, std::string name, const std::function<void(const OnChange&)>& fill) {
  Segment segment{std::move(name)};
  const std::unique_ptr<OutputFile> file = folder.files->create(folder / segment.name);
  std::vector<Block> blocks;
  ByteWriter out;
  const auto end_block = [&] {
    blocks.back().size = out.size();
    blocks.back().checksum = xxh3(out.view(), 0);
    segment.index_offset += out.size();
    file->append(out.view());
    out.clear();
  };
  fill([&](const Change& change) {
    if (out.size() == 0) blocks.push_back({change.hash, segment.index_offset, 0, 0});
    out.write_fixed(change.hash);
    out.write_size(change.key.size());
    out.write(change.key);
    out.write_fixed(change.op);
    out.write_size(change.value.size());
    out.write(change.value);
    ++segment.changes;
    if (out.size() >= block_bytes) end_block();
  });
  if (out.size() > 0) end_block();
  const std::string index = encode(blocks);
  file->append(index);
  file->close();
  segment.bytes = segment.index_offset + index.size();
  segment.index_checksum = xxh3(index, 0);
  return segment;
}

void verify(const Folder& folder, const Segment& segment) {
  for (Cursor cursor(folder, segment, {}); cursor.next_block();) continue;
}

void merge(const Folder& folder, std::span<const Segment> segments, const Schema& schema, bool whole, HashRange range,
           const OnChange& use) {
  /// In a heap, with the least key on top, and for one key the newest segment.
  struct Head {
    std::uint64_t hash;
    std::size_t age;
    Cursor* cursor;
  };
  const auto comes_later = [](const Head& a, const Head& b) {
    if (a.hash != b.hash) return a.hash > b.hash;
    return std::pair(a.cursor->change().key, a.age) > std::pair(b.cursor->change().key, b.age);
  };
  std::deque<Cursor> cursors;
  std::vector<Head> heap;
  std::vector<Head> taken;
  for (const Segment& segment : std::views::reverse(segments))
    taken.push_back({0, taken.size(), &cursors.emplace_back(folder, segment, range)});

  Combiner combiner(schema);
  for (std::vector<Change> versions;; versions.clear()) {
    for (; !taken.empty(); taken.pop_back()) {
      Head head = taken.back();
      if (!head.cursor->advance()) continue;
      head.hash = head.cursor->change().hash;
      heap.push_back(head);
      std::ranges::push_heap(heap, comes_later);
    }
    if (heap.empty()) return;
    do {
      std::ranges::pop_heap(heap, comes_later);
      versions.push_back(taken.emplace_back(heap.back()).cursor->change());
      heap.pop_back();
    } while (!heap.empty() && heap.front().cursor->change().place() == versions.front().place());

    const Change change = combiner.combine(versions);
    if (whole && change.op == Change::Op::patch)
      throw Damaged(concat(folder.path, " has a patch for a key with no value"));
    if (!whole || change.op == Change::Op::put) use(change);
  }
}

}  // namespace weir::detail
