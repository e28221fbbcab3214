#include "runtime/checkpoint/start.h"

#include <algorithm>

#include "base/errors.h"

namespace weir::detail {
namespace {

/// Whether the run has been past the savepoint, or started from it.
bool continues(const Manifest& own, CheckpointId savepoint) {
  return own.id.run == savepoint.run || std::ranges::contains(own.ancestors, savepoint.run, &CheckpointId::run);
}

/// The same command drops a state only once. If that no longer fits, it is another program that asks.
std::vector<Inheritance> inherit_dropping(std::span<const StatefulOperator> operators, const Saved& saved,
                                          const std::vector<std::string>& wanted, bool resumes) {
  std::vector<std::string> dropped;
  std::vector<std::string> dropped_before;
  for (const std::string& id : wanted) {
    if (!resumes || !std::ranges::contains(saved.manifest.dropped, id)) {
      dropped.push_back(id);
    } else if (std::ranges::contains(saved.manifest.operators, id, &SavedOperator::id)) {
      dropped_before.push_back(id);
    }
  }
  // One at a time, so that a state which fits is kept.
  for (const std::string& id : dropped_before) {
    std::vector<std::string> others = dropped;
    std::ranges::remove_copy(dropped_before, std::back_inserter(others), id);
    try {
      inherit(operators, saved, others);
    } catch (const Error&) {
      dropped.push_back(id);
    }
  }
  return inherit(operators, saved, dropped);
}

}  // namespace

Start::Start(std::span<const StatefulOperator> operators, std::optional<Saved> own,
             const plan::StreamSettings& settings, const Options& options)
    : saved(std::move(own)), resumes(saved), inherited(operators.size()) {
  const std::optional<std::string>& path = settings.savepoint_restore.path;
  if (path && !(saved && saved->manifest.restored_from == *path)) {
    Saved given = open_saved(*options.file_system, *path, options.logger);
    if (saved && !continues(saved->manifest, given.manifest.id)) {
      fail("cannot restore ", *path, ": ", saved->folder.path,
           " holds the checkpoints of a run that did not start from it; give this run another checkpoint folder");
    }
    if (saved && options.logger)
      options.logger(LogLevel::warning,
                     concat("not restoring ", *path, ", since its run has gone on to ", saved->path()));
    if (!saved) saved = std::move(given);
  }
  if (saved || settings.checkpoint.directory) require_ids(operators);
  if (!saved) return;

  const Manifest& manifest = saved->manifest;
  if ((manifest.drained || manifest.finished) && !is_finished() && !options.restore.force) {
    fail("cannot go on from ", saved->path(), ": its job ", manifest.drained ? "was drained" : "had ended",
         ", so all its windows and timers have fired, and would do so again; --force-restore goes on all the same");
  }
  inherited = inherit_dropping(operators, *saved, settings.savepoint_restore.dropped, resumes);

  for (std::size_t at = 0; at < operators.size(); ++at) {
    const auto& check = operators[at].logic->check_inputs;
    if (!check || !inherited[at].find(StateKind::inputs)) continue;
    try {
      check(inherited[at].values(StateKind::inputs), inherited[at].values(StateKind::splits), options.restore.force);
    } catch (const TransientError&) {
      throw;
    } catch (const Error& error) {
      fail(operators[at].label, " cannot go on from ", saved->path(), ": ", error.what());
    }
  }
}

std::string check_restore(std::span<const StatefulOperator> operators, const plan::StreamSettings& settings,
                          const Options& options) {
  FileSystem& files = *options.file_system;
  const std::optional<std::string>& folder = settings.checkpoint.directory;
  const bool has_own = folder && files.status(*folder);
  const Start start(operators, has_own ? find_newest({&files, *folder}, options.logger) : std::nullopt, settings,
                    options);
  if (!start.saved) fail("there is nothing to check: give a savepoint to --restore");

  std::string report = concat(one_line(start.saved->path()), " can be restored.\n");
  for (std::size_t at = 0; at < operators.size(); ++at) {
    std::size_t values = 0;
    bool converted = false;
    try {
      for (const auto& [kind, state] : start.inherited[at].states) {
        if (kind == StateKind::time || kind == StateKind::inputs) continue;
        state.read({}, [&](std::string_view, std::string_view) { ++values; });
        values += start.inherited[at].pieces(kind).size();
        converted |= state.is_converted();
      }
    } catch (...) {
      fail("cannot restore the state of ", operators[at].label, ": ", describe(std::current_exception()));
    }
    const std::string gets = start.inherited[at].states.empty() ? "starts afresh" : counted(values, "value");
    report += concat("  ", one_line(operators[at].id), ": ", gets, converted ? ", converted\n" : "\n");
  }
  return report;
}

}  // namespace weir::detail
