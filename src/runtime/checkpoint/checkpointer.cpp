#include "runtime/checkpoint/checkpointer.h"

#include <algorithm>
#include <ranges>

#include "base/errors.h"
#include "base/files.h"
#include "codec/encoded.h"
#include "weir/clock.h"
#include "weir/detail/state/upgrade.h"

namespace weir::detail {
namespace {

using enum StateKind;

SavedOperator blank_for(const StatefulOperator& each) {
  SavedOperator saved{each.id, each.anonymous_kind, static_cast<std::uint32_t>(each.parallelism)};
  for (const StateSpec& spec : each.logic->states)
    saved.states.push_back({spec.kind, spec.key_schema ? encode_schema(spec.key_schema()) : "",
                            encode_schema(spec.schema()), spec.layout});
  return saved;
}

std::vector<std::string> bytes_of(const std::vector<StatePiece>& pieces) {
  return {std::from_range, pieces | std::views::transform(&StatePiece::bytes)};
}

}  // namespace

Checkpointer::Checkpointer(std::vector<StatefulOperator> operators, const plan::StreamSettings& settings, bool endless,
                           const Options& options, JobControl& control)
    : operators_(std::move(operators)),
      options_(options),
      control_(control),
      periodic_(settings.checkpoint.directory),
      scratch_(options.file_system, options.temp_dir),
      folder_(periodic_ ? Folder{options.file_system.get(), *settings.checkpoint.directory}
                        : Folder{&scratch_, "/checkpoints"},
              periodic_ ? options.checkpoint.kept : 1, options.logger),
      start_(operators_, folder_.found(), settings, options),
      inherited_(start_.inherited),
      mailbox_(control.bell, options.memory / 16) {
  begin_manifest(settings);
  for (std::size_t at = 0; at < operators_.size(); ++at) {
    const StatefulOperator& each = operators_[at];
    const auto& upgrade = each.logic->upgrade;
    if (upgrade && upgrade->seed && !inherited_[at].find(keyed) && !start_.is_finished())
      inherited_[at].states.emplace(keyed, sow(each, {&scratch_, "/seeds"}, options.memory));

    SavedOperator& saved = manifest_.operators.emplace_back(blank_for(each));
    if (is_in_place(at)) saved.find(keyed)->table = inherited_[at].find(keyed)->saved.table;
    inboxes_.push_back({std::vector<Contribution>(each.parallelism), std::vector<Contribution>(each.parallelism),
                        inherited_[at].values(drafts), inherited_[at].values(commits)});
    if (each.logic->committer) tell_committer(at, endless);
  }
}

Checkpointer::~Checkpointer() {
  for (std::size_t at = 0; at < inboxes_.size() && periodic_; ++at) {
    try {
      for (Contribution& each : inboxes_[at].acknowledged) discard(at, each);
      for (Contribution& each : inboxes_[at].open) discard(at, each);
    } catch (...) {
      if (options_.logger)
        options_.logger(LogLevel::warning, "uncommitted output was left behind: " + describe(std::current_exception()));
    }
  }
}

void Checkpointer::begin_manifest(const plan::StreamSettings& settings) {
  manifest_ = {.job = settings.job_name,
               .id = {folder_.run()},
               .restored_from = settings.savepoint_restore.path.value_or(""),
               .dropped = settings.savepoint_restore.dropped};
  if (!start_.saved) return;
  manifest_.ancestors = start_.saved->manifest.ancestors;
  if (!start_.resumes) manifest_.ancestors.push_back(start_.saved->manifest.id);
}

void Checkpointer::tell_committer(std::size_t at, bool endless) {
  Recovery recovery{.run = folder_.run(),
                    .periodic = periodic_,
                    .endless = endless,
                    .history = manifest_.ancestors,
                    .restored = !inherited_[at].states.empty(),
                    .own = start_.resumes,
                    .finished = start_.is_finished(),
                    .forced = options_.restore.force,
                    .commits = inboxes_[at].commits,
                    .drafts = inboxes_[at].adopted};
  if (start_.resumes) recovery.history.push_back(start_.saved->manifest.id);
  operators_[at].logic->committer->continue_from(recovery);
}

void Checkpointer::recommit() {
  for (std::size_t at = 0; at < operators_.size(); ++at) {
    Committer* committer = operators_[at].logic->committer.get();
    Inbox& inbox = inboxes_[at];
    if (!inbox.commits.empty()) committer->publish(inbox.commits, start_.saved->manifest.id);
    // No checkpoint may come to take them.
    if (!periodic_ && !inbox.adopted.empty()) committer->publish(std::exchange(inbox.adopted, {}), {folder_.run(), 0});
  }
}

std::optional<std::size_t> Checkpointer::place_of(int node) const {
  const auto found = std::ranges::lower_bound(operators_, node, {}, &StatefulOperator::node);
  return found != operators_.end() && found->node == node ? std::optional(found - operators_.begin()) : std::nullopt;
}

/// Whether the next checkpoint can share the segments of the inherited table.
bool Checkpointer::is_in_place(std::size_t at) const {
  const Inheritance::State* state = inherited_[at].find(keyed);
  return state && (last_ || start_.resumes) && state->folder.files == folder_.folder().files && !state->is_converted();
}

std::unique_ptr<SubtaskJournal> Checkpointer::open_journal(int node, int index, std::stop_token stop) {
  const std::optional<std::size_t> at = place_of(node);
  if (!at) return nullptr;
  if (inherited_.empty()) inherited_ = inherit(operators_, *last_, {});
  return std::make_unique<SubtaskJournal>(
      mailbox_, SubtaskJournal::Setting{operators_[*at], index, inherited_[*at], periodic_, is_in_place(*at),
                                        std::move(stop), folder_, inboxes_[*at].open[index]});
}

void Checkpointer::acknowledge(int node, int index) {
  if (const auto at = place_of(node)) inboxes_[*at].acknowledged[index] = std::exchange(inboxes_[*at].open[index], {});
}

void Checkpointer::discard(std::size_t at, Contribution& contribution) {
  const std::vector<std::string> tokens = bytes_of(std::exchange(contribution, {}).pieces[commits]);
  if (!tokens.empty()) operators_[at].logic->committer->discard(tokens);
}

void Checkpointer::rewind(int node, int index) {
  const std::optional<std::size_t> at = place_of(node);
  if (!at) return;
  Inbox& inbox = inboxes_[*at];
  discard(*at, inbox.acknowledged[index]);
  discard(*at, inbox.open[index]);
  SavedState* state = manifest_.operators[*at].find(drafts);
  if (!state) return;
  for (const SavedPieces& share : state->shares) {
    if (std::cmp_equal(share.subtask, index))
      inbox.adopted.append_range(bytes_of(load_pieces(share, folder_.folder())));
  }
  set_pieces(*state, index, {});
}

void Checkpointer::prepare_savepoint(const std::string& folder) {
  require_ids(operators_);
  create_synced_folder(*options_.file_system, folder);
}

/// Returns the bytes that it took.
std::uint64_t Checkpointer::set_pieces(SavedState& state, std::uint32_t subtask, std::vector<StatePiece> pieces) {
  constexpr std::uint64_t most_in_manifest = 16 << 10;
  std::erase_if(state.shares, [=](const SavedPieces& share) { return share.subtask == subtask; });
  if (pieces.empty()) return 0;
  std::uint64_t bytes = 0;
  for (const StatePiece& piece : pieces) bytes += piece.bytes.size() + sizeof piece.time;
  SavedPieces& share = *state.shares.insert(std::ranges::lower_bound(state.shares, subtask, {}, &SavedPieces::subtask),
                                            {subtask, std::move(pieces)});
  if (bytes > most_in_manifest) {
    store_apart(share, folder_.folder(), folder_.new_segment_name());
    folder_.folder().files->sync(folder_.folder() / share.segment->name);
  }
  return bytes;
}

/// Moves what an operator's subtasks have acknowledged into the manifest, and makes all that it names durable.
std::uint64_t Checkpointer::gather(std::size_t at) {
  const Folder& folder = folder_.folder();
  SavedOperator& saved = manifest_.operators[at];
  Inbox& inbox = inboxes_[at];
  std::uint64_t bytes = 0;
  std::vector<StatePiece> tokens;
  tokens.reserve(inbox.adopted.size());
  for (const std::string& token : inbox.adopted) tokens.push_back({token});

  for (std::uint32_t subtask = 0; subtask < saved.parallelism; ++subtask) {
    Contribution& given = inbox.acknowledged[subtask];
    for (const Segment& segment : given.segments) {
      folder.files->sync(folder / segment.name);
      saved.find(keyed)->table.push_back(segment);
      bytes += segment.bytes;
    }
    for (auto& [kind, pieces] : given.pieces)
      kind == commits ? tokens.append_range(pieces)
                      : void(bytes += set_pieces(*saved.find(kind), subtask, std::move(pieces)));
  }
  inbox.commits = bytes_of(tokens);
  if (SavedState* state = saved.find(commits)) {
    std::vector<std::string> named = load_values(saved.find(drafts), folder);
    named.append_range(inbox.commits);
    operators_[at].logic->committer->secure(named);
    bytes += set_pieces(*state, 0, std::move(tokens));
  }
  return bytes;
}

Checkpointer::Completed Checkpointer::complete(const Occasion& occasion) {
  if (occasion.last) compactor_.stop();
  manifest_.id.number = next_number();
  manifest_.taken = options_.clock->wall_time();
  manifest_.finished = occasion.finished;
  manifest_.drained = occasion.drained;
  Completed completed;
  for (std::size_t at = 0; at < operators_.size(); ++at) completed.bytes += gather(at);

  // From here on the checkpoint may exist even if a call fails, so its commits must not be discarded.
  bool commits_output = false;
  for (Inbox& inbox : inboxes_) {
    std::ranges::fill(inbox.acknowledged, Contribution{});
    inbox.adopted.clear();
    commits_output |= !inbox.commits.empty();
  }
  last_ = folder_.add(manifest_, commits_output);
  inherited_.clear();
  if (periodic_) completed.path = last_->path();

  std::optional<Saved> savepoint;
  try {
    if (!occasion.savepoint_folder.empty())
      savepoint = write_savepoint(folder_.folder(), manifest_, {options_.file_system.get(), occasion.savepoint_folder});
  } catch (const Error&) {
    completed.failure = std::current_exception();
  }
  if (periodic_ || !completed.failure) {
    publish();
  } else {
    // Nothing durable says what has been written, so it waits for the next savepoint or the end.
    for (Inbox& inbox : inboxes_) inbox.adopted = inbox.commits;
  }
  if (savepoint) {
    completed.path = savepoint->path();
    // They are done, so a job that starts from it need not have these sinks.
    for (SavedOperator& saved : savepoint->manifest.operators) {
      if (SavedState* state = saved.find(commits)) state->shares.clear();
    }
    if (commits_output) write_manifest(savepoint->folder, savepoint->name, savepoint->manifest);
  }
  clean();
  for (SavedOperator& saved : manifest_.operators) {
    if (SavedState* state = saved.find(keyed); state && !occasion.last) compactor_.consider(*state);
  }
  return completed;
}

void Checkpointer::publish() {
  for (std::size_t at = 0; at < operators_.size(); ++at) {
    if (!inboxes_[at].commits.empty()) operators_[at].logic->committer->publish(inboxes_[at].commits, manifest_.id);
  }
}

void Checkpointer::clean() {
  std::set<std::string> in_use{compactor_.output().value_or("")};
  for (const Inbox& inbox : inboxes_) {
    for (const Contribution& each : inbox.open)
      in_use.insert_range(each.segments | std::views::transform(&Segment::name));
  }
  folder_.clean(std::move(in_use));
}

}  // namespace weir::detail
