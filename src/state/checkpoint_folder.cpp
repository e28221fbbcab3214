#include "state/checkpoint_folder.h"

#include <algorithm>
#include <map>
#include <random>
#include <ranges>

#include "base/errors.h"
#include "base/files.h"
#include "codec/encoded.h"

namespace weir::detail {
namespace {

constexpr std::string_view checkpoint_prefix = "checkpoint-";
constexpr std::string_view segment_prefix = "segment-";
constexpr std::string_view run_prefix = "run-";
constexpr std::string_view savepoint_manifest = "manifest";

/// In the name, where damage to the file cannot hide it.
constexpr std::string_view commits_suffix = "-commits";

std::optional<std::uint64_t> number_in(std::string_view name, std::string_view prefix) {
  if (name.ends_with(commits_suffix)) name.remove_suffix(commits_suffix.size());
  return name.starts_with(prefix) ? parse_number(name.substr(prefix.size())) : std::nullopt;
}

std::map<std::uint64_t, std::string> checkpoints_among(const std::vector<std::string>& names) {
  std::map<std::uint64_t, std::string> found;
  for (const std::string& name : names) {
    if (const auto number = number_in(name, checkpoint_prefix)) found[*number] = name;
  }
  return found;
}

Saved open_whole(const Folder& folder, const std::string& name) {
  Saved saved{folder, name, read_manifest(folder, name)};
  for (const Segment& segment : saved.manifest.segments()) verify(folder, segment);
  return saved;
}

}  // namespace

std::string Saved::path() const { return name == savepoint_manifest ? folder.path : folder / name; }

Saved open_saved(FileSystem& files, const std::string& path, const Logger& log) {
  const std::optional<FileStatus> status = files.status(path);
  if (!status) fail("there is no savepoint or checkpoint at ", path);
  if (status->kind != FileStatus::Kind::folder) {
    const std::size_t slash = path.rfind('/');
    return open_whole({&files, slash == std::string::npos ? "." : path.substr(0, slash)}, path.substr(slash + 1));
  }
  const Folder folder{&files, path};
  if (files.status(folder / savepoint_manifest)) return open_whole(folder, std::string(savepoint_manifest));
  if (std::optional<Saved> newest = find_newest(folder, log)) return *std::move(newest);
  std::vector<std::string> inside = files.list(path);
  std::erase_if(inside, [](const std::string& name) { return !name.starts_with("savepoint-"); });
  std::ranges::sort(inside);
  fail(path, " is neither a savepoint nor a folder of checkpoints",
       inside.empty() ? "" : concat("; give one of the savepoints in it, such as ", inside.back()));
}

std::optional<Saved> find_newest(const Folder& folder, const Logger& log) {
  const auto checkpoints = checkpoints_among(folder.files->list(folder.path));
  for (const auto& [number, name] : std::views::reverse(checkpoints)) {
    try {
      return open_whole(folder, name);
    } catch (const Damaged& damage) {
      const std::string what = concat("checkpoint ", number, " is damaged: ", damage.what());
      if (name.ends_with(commits_suffix))
        throw Damaged(what + "; an earlier one would repeat output that it has committed");
      if (number > 1 && !checkpoints.contains(number - 1)) throw Damaged(what + "; no earlier one is left");
      if (log) log(LogLevel::warning, what + "; going back to before it");
    }
  }
  return std::nullopt;
}

Saved write_savepoint(const Folder& from, Manifest manifest, const Folder& parent) {
  FileSystem& files = *parent.files;
  const std::string name =
      concat("savepoint-", to_millis(manifest.taken), '-', manifest.id.run, '-', manifest.id.number);
  const Folder draft{&files, parent / ('_' + name)};
  int segments = 0;
  const auto copy = [&](std::span<const Segment> table, const Schema& schema) {
    Segment whole = write_segment(draft, concat(segment_prefix, ++segments),
                                  [&](const OnChange& add) { merge(from, table, schema, true, {}, add); });
    files.sync(draft / whole.name);
    return whole;
  };

  files.create_folder(draft.path);
  try {
    for (SavedOperator& saved : manifest.operators) {
      for (SavedState& state : saved.states) {
        if (!state.table.empty()) state.table = {copy(state.table, decode_schema(state.schema))};
        for (SavedPieces& share : state.shares) {
          if (share.segment) share.segment = copy({&*share.segment, 1}, {});
        }
      }
    }
    write_manifest(draft, std::string(savepoint_manifest), manifest);
    files.rename(draft.path, parent / name);
  } catch (...) {
    files.remove(draft.path);
    throw;
  }
  files.sync(parent.path);
  return {{&files, parent / name}, std::string(savepoint_manifest), std::move(manifest)};
}

CheckpointFolder::CheckpointFolder(Folder folder, int kept, const Logger& log)
    : folder_(std::move(folder)), most_kept_(kept) {
  FileSystem& files = *folder_.files;
  create_synced_folder(files, folder_.path);
  lock_ = claim_folder(files, folder_.path, "another job; each needs a checkpoint folder of its own");
  const std::vector<std::string> names = files.list(folder_.path);
  if (std::ranges::contains(names, savepoint_manifest))
    fail(folder_.path, " is a savepoint; give it to --restore, and give checkpoints another folder");

  found_ = find_newest(folder_, log);
  last_number_ = found_ ? found_->manifest.id.number : 0;
  for (const auto& [number, name] : checkpoints_among(names)) {
    number > last_number_ ? damaged_.push_back(name) : keep(name);
  }
  for (const std::string& name : names)
    last_segment_ = std::max(last_segment_, number_in(name, segment_prefix).value_or(0));
  choose_run(names);
  // What was found may have been written just before a crash, and must be durable before its output is committed.
  files.sync(folder_.path);
}

void CheckpointFolder::keep(const std::string& name) {
  Kept& kept = kept_.emplace_back(name);
  try {
    kept.segments = read_manifest(folder_, name).segments();
  } catch (const Damaged&) {
    kept.segments.clear();  // Nothing could restore it, so it needs none.
  }
}

/// It is marked before the first checkpoint, so that a run which starts over knows its own leftovers in its sinks.
void CheckpointFolder::choose_run(const std::vector<std::string>& names) {
  for (const std::string& name : names) run_ = number_in(name, run_prefix).value_or(run_);
  if (found_) run_ = found_->manifest.id.run;
  if (run_ != 0) return;
  std::random_device random;
  run_ = std::uniform_int_distribution<std::uint64_t>(100'000'000'000, 999'999'999'999)(random);
  folder_.files->create(folder_ / concat(run_prefix, run_))->close();
}

std::string CheckpointFolder::new_segment_name() { return concat(segment_prefix, ++last_segment_); }

Saved CheckpointFolder::add(const Manifest& manifest, bool commits_output) {
  for (const std::string& name : std::exchange(damaged_, {})) folder_.files->remove(folder_ / name);
  const std::string name =
      concat(checkpoint_prefix, padded(manifest.id.number, 8), commits_output ? commits_suffix : "");
  write_manifest(folder_, name, manifest);
  last_number_ = manifest.id.number;
  kept_.push_back({name, manifest.segments()});
  return {folder_, name, manifest};
}

void CheckpointFolder::clean(std::set<std::string> in_use) {
  FileSystem& files = *folder_.files;
  for (; kept_.size() > most_kept_; kept_.pop_front()) files.remove(folder_ / kept_.front().name);
  for (const Kept& kept : kept_) in_use.insert_range(kept.segments | std::views::transform(&Segment::name));

  std::vector<std::string> unused = files.list(folder_.path);
  std::erase_if(unused,
                [&](const std::string& name) { return !number_in(name, segment_prefix) || in_use.contains(name); });
  // Or a loss of power could bring back a manifest without its segments.
  if (!unused.empty()) files.sync(folder_.path);
  for (const std::string& name : unused) files.remove(folder_ / name);
}

}  // namespace weir::detail
