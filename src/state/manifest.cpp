#include "state/manifest.h"

#include <algorithm>
#include <array>

#include "base/errors.h"
#include "base/files.h"
#include "base/xxh3.h"
#include "weir/codec.h"

namespace weir::detail {
namespace {

constexpr std::string_view magic = "WEIRSNAP";

}  // namespace

SavedState* SavedOperator::find(StateKind kind) {
  const auto found = std::ranges::find(states, kind, &SavedState::kind);
  return found == states.end() ? nullptr : &*found;
}

const SavedState* SavedOperator::find(StateKind kind) const { return const_cast<SavedOperator*>(this)->find(kind); }

std::vector<Segment> Manifest::segments() const {
  std::vector<Segment> all;
  for (const SavedOperator& saved : operators) {
    for (const SavedState& state : saved.states) {
      all.append_range(state.table);
      for (const SavedPieces& share : state.shares) {
        if (share.segment) all.push_back(*share.segment);
      }
    }
  }
  return all;
}

void write_manifest(const Folder& folder, const std::string& name, const Manifest& manifest) {
  ByteWriter out;
  out.write(magic);
  out.write_fixed(format_version);
  Shape<Manifest>::encode(manifest, out);
  out.write_fixed(xxh3(out.view(), 0));

  FileSystem& files = *folder.files;
  const std::string draft = folder / "_manifest";
  files.remove(draft);
  const std::unique_ptr<OutputFile> file = files.create(draft);
  file->append(out.view());
  file->close();
  files.sync(draft);
  files.sync(folder.path);
  files.rename(draft, folder / name);
  files.sync(folder.path);
}

Manifest read_manifest(const Folder& folder, const std::string& name) {
  const std::string path = folder / name;
  const std::unique_ptr<InputFile> file = folder.files->open(path);
  std::string bytes(magic.size(), '\0');
  if (read_fully(*file, 0, bytes) != magic) throw Damaged(concat(path, " does not start as a manifest does"));
  bytes.resize(folder.files->status(path).value().size);
  const std::string_view body = read_fully(*file, 0, bytes).substr(0, bytes.size() - sizeof(std::uint64_t));
  if (xxh3(body, 0) != decode<std::uint64_t>(std::string_view(bytes).substr(bytes.size() - sizeof(std::uint64_t))))
    throw Damaged(concat(path, " fails its checksum"));

  ByteReader in(body);
  in.read(magic.size());
  if (const auto version = in.read_fixed<std::uint32_t>(); version != format_version)
    fail(path, " has format version ", version, ", and this Weir reads version ", format_version, "; use a later one");
  auto manifest = decode<Manifest>(in.rest());
  for (const Segment& segment : manifest.segments()) {
    if (segment.name.contains('/')) throw Damaged(concat(path, " names a file outside its folder"));
  }
  return manifest;
}

void store_apart(SavedPieces& share, const Folder& folder, std::string name) {
  const std::string bytes = encode(std::exchange(share.pieces, {}));
  share.segment =
      write_segment(folder, std::move(name), [&](const OnChange& add) { add({.hash = 0, .key = "", .value = bytes}); });
}

std::vector<StatePiece> load_pieces(const SavedPieces& share, const Folder& folder) {
  std::vector<StatePiece> pieces = share.pieces;
  if (share.segment) {
    merge(folder, {&*share.segment, 1}, {}, true, {},
          [&](const Change& change) { pieces = decode<std::vector<StatePiece>>(change.value); });
  }
  return pieces;
}

std::vector<std::string> load_values(const SavedState* state, const Folder& folder) {
  std::vector<std::string> values;
  if (!state) return values;
  for (const SavedPieces& share : state->shares) {
    for (StatePiece& piece : load_pieces(share, folder)) values.push_back(std::move(piece.bytes));
  }
  return values;
}

std::string_view name_of(StateKind kind) {
  constexpr std::array names{"keyed", "time", "broadcast", "own", "lookups", "splits", "inputs", "commits", "drafts"};
  const std::size_t index = std::to_underlying(kind);
  return index < names.size() ? names[index] : "unknown";
}

}  // namespace weir::detail
