#include "runtime/checkpoint/subtask_journal.h"

#include "plan/execution_graph.h"

namespace weir::detail {

void Contribution::add(StateKind kind, std::vector<StatePiece> given) {
  kind == StateKind::commits ? pieces[kind].append_range(given) : void(pieces[kind] = std::move(given));
}

void SubtaskJournal::keep(Changes&& changes) {
  const std::size_t bytes = changes.bytes();
  auto write = [&folder = setting_.folder, &to = setting_.contribution, changes = std::move(changes)] mutable {
    to.segments.push_back(write_segment(folder.folder(), folder.new_segment_name(),
                                        [&](const OnChange& add) { changes.for_each_new(add); }));
  };
  mailbox_.post(std::move(write), bytes, setting_.stop);
}

void SubtaskJournal::keep(StateKind kind, std::vector<StatePiece> pieces) {
  mailbox_.post(
      [&to = setting_.contribution, kind, pieces = std::move(pieces)] mutable { to.add(kind, std::move(pieces)); });
}

std::vector<StatePiece> SubtaskJournal::share(StateKind kind) const {
  std::vector<StatePiece> mine;
  if (is_rescaled()) {
    std::vector<StatePiece> pieces = all(kind);
    for (std::size_t at = setting_.index; at < pieces.size(); at += setting_.owner.parallelism)
      mine.push_back(std::move(pieces[at]));
  } else if (const Inheritance::State* state = setting_.inherited.find(kind)) {
    for (const SavedPieces& each : state->saved.shares) {
      if (std::cmp_equal(each.subtask, setting_.index)) mine = state->pieces(each);
    }
  }
  return mine;
}

void SubtaskJournal::read(const std::function<void(std::string_view, std::string_view)>& use) const {
  const Inheritance::State* state = setting_.inherited.find(StateKind::keyed);
  if (!state) return;
  const int count = setting_.owner.key_groups;
  const plan::Span groups = plan::ExecutionVertex{setting_.owner.parallelism, count, 0}.key_groups(setting_.index);
  // Past the last group this wraps to 0, whose predecessor is the last hash.
  const auto first_hash = [=](int group) {
    return static_cast<std::uint64_t>(((static_cast<__uint128_t>(group) << 64) + count - 1) / count);
  };
  state->read({first_hash(groups.begin), first_hash(groups.end) - 1},
              [&](std::string_view key, std::string_view value) {
                if (setting_.stop.stop_requested()) throw Cancelled();
                use(key, value);
              });
}

}  // namespace weir::detail
