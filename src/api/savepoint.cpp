#include "weir/savepoint.h"

#include "base/strings.h"
#include "codec/encoded.h"
#include "codec/json.h"
#include "state/checkpoint_folder.h"

namespace weir {

using namespace detail;

struct Savepoint::Content {
  std::shared_ptr<FileSystem> files;
  Saved saved;
  std::vector<State> states{};
  std::vector<const SavedState*> stored{};

  /// Calls `use(key, value, subtask)`. Keyed entries have no subtask, and the others no key.
  void read(const State& state, auto use) const {
    const SavedState& own = *stored.at(&state - states.data());
    merge(saved.folder, own.table, state.value, true, {}, [&](const Change& entry) { use(entry.key, entry.value, 0); });
    for (const SavedPieces& share : own.shares) {
      for (const StatePiece& piece : load_pieces(share, saved.folder)) use("", piece.bytes, share.subtask);
    }
  }
};

namespace {

std::uint64_t bytes_of(const SavedState& state) {
  std::uint64_t bytes = 0;
  for (const Segment& segment : state.table) bytes += segment.bytes;
  for (const SavedPieces& share : state.shares) {
    if (share.segment) bytes += share.segment->bytes;
    for (const StatePiece& piece : share.pieces) bytes += piece.bytes.size();
  }
  return bytes;
}

}  // namespace

Savepoint::Savepoint(const std::string& path, std::shared_ptr<FileSystem> files) {
  Saved saved = open_saved(*files, path, nullptr);
  const auto content = std::make_shared<Content>(std::move(files), std::move(saved));
  for (const SavedOperator& each : content->saved.manifest.operators) {
    for (const SavedState& state : each.states) {
      content->states.push_back(
          {each.id, std::string(name_of(state.kind)), static_cast<int>(each.parallelism),
           state.key_schema.empty() ? std::nullopt : std::optional(decode_schema(state.key_schema)),
           decode_schema(state.schema), bytes_of(state)});
      content->stored.push_back(&state);
    }
  }
  content_ = content;
}

const std::string& Savepoint::job() const { return content_->saved.manifest.job; }
Timestamp Savepoint::taken() const { return content_->saved.manifest.taken; }
bool Savepoint::finished() const { return content_->saved.manifest.finished && !drained(); }
bool Savepoint::drained() const { return content_->saved.manifest.drained; }
const std::vector<Savepoint::State>& Savepoint::states() const { return content_->states; }

std::uint64_t Savepoint::count(const State& state) const {
  std::uint64_t entries = 0;
  content_->read(state, [&](std::string_view, std::string_view, std::uint32_t) { ++entries; });
  return entries;
}

void Savepoint::for_each_entry(const State& state, const std::function<void(std::string_view)>& use) const {
  ByteWriter line;
  line.write(R"({"operator":)");
  write_json_text(state.operator_id, line);
  line.write(concat(R"(,"kind":")", state.kind, state.key ? R"(","key":)" : R"(","subtask":)"));
  const auto write = [&](const Schema& schema, std::string_view bytes) {
    ByteReader in(bytes);
    render_json(schema, in, line);
  };
  content_->read(state, [&, start = line.size()](std::string_view key, std::string_view value, std::uint32_t subtask) {
    line.retract(line.size() - start);
    state.key ? write(*state.key, key) : line.write(concat(subtask));
    line.write(R"(,"value":)");
    write(state.value, value);
    line.write("}");
    use(line.view());
  });
}

}  // namespace weir
