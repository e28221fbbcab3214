#include "runtime/checkpoint/inheritance.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "base/errors.h"
#include "codec/encoded.h"
#include "weir/detail/state/upgrade.h"

namespace weir::detail {
namespace {

std::string quoted(const std::string& id) { return concat('"', id, '"'); }

/// Time alone is nothing to lose.
bool holds_anything(const SavedState& state) {
  const auto is_filled = [](const SavedPieces& share) { return share.segment || !share.pieces.empty(); };
  return state.kind != StateKind::time &&
         (std::ranges::any_of(state.table, &Segment::changes) || std::ranges::any_of(state.shares, is_filled));
}

class Matcher {
 public:
  Matcher(std::span<const StatefulOperator> operators, const Saved& saved, std::span<const std::string> dropped)
      : operators_(operators), saved_(saved), dropped_(dropped), matches_(operators.size()) {
    for (const SavedOperator& each : saved.manifest.operators) unclaimed_.push_back(&each);
  }

  /// For each operator, or null.
  std::vector<const SavedOperator*> match() {
    for (const std::string& id : dropped_) {
      if (!std::ranges::contains(unclaimed_, id, &SavedOperator::id))
        refuse("it has no state ", quoted(id), " to drop");
    }
    std::map<std::string, std::vector<std::size_t>> anonymous;
    for (std::size_t at = 0; at < operators_.size(); ++at) {
      const StatefulOperator& taker = operators_[at];
      const auto found = std::ranges::find(unclaimed_, taker.id, &SavedOperator::id);
      if (!taker.anonymous_kind.empty()) {
        anonymous[taker.anonymous_kind].push_back(at);
      } else if (found != unclaimed_.end()) {
        claim(at, *found);
      }
    }
    for (const auto& [kind, takers] : anonymous) match_in_order(kind, takers);
    for (const SavedOperator* left : unclaimed_) {
      if (is_dropped(left) || std::ranges::none_of(left->states, holds_anything)) continue;
      refuse("no operator takes the state ", quoted(left->id), "; give one that uid, or pass --drop-state ",
             quoted(left->id));
    }
    return matches_;
  }

 private:
  bool is_dropped(const SavedOperator* each) const { return std::ranges::contains(dropped_, each->id); }

  void claim(std::size_t taker, const SavedOperator* state) {
    if (!is_dropped(state)) matches_[taker] = state;
    std::erase(unclaimed_, state);
  }

  void match_in_order(const std::string& kind, const std::vector<std::size_t>& takers) {
    std::vector<const SavedOperator*> states = unclaimed_;
    std::erase_if(states, [&](const SavedOperator* each) { return each->anonymous_kind != kind; });
    if (states.size() != takers.size())
      std::erase_if(states, [this](const SavedOperator* each) { return is_dropped(each); });
    if (!states.empty() && states.size() != takers.size()) {
      refuse("it has ", states.size(), " unnamed ", quoted(kind), " and the job has ", takers.size(),
             ", so it is unclear which is which; give each a uid, and the old ones their ids as that");
    }
    for (std::size_t at = 0; at < states.size(); ++at) claim(takers[at], states[at]);
  }

  [[noreturn]] void refuse(const auto&... why) const {
    const auto id_of = [](const auto& each) { return quoted(each.id); };
    fail("cannot restore ", saved_.path(), ": ", why..., " (saved: ", join(saved_.manifest.operators, ", ", id_of),
         "; in the job: ", join(operators_, ", ", id_of), ')');
  }

  std::span<const StatefulOperator> operators_;
  const Saved& saved_;
  std::span<const std::string> dropped_;
  std::vector<const SavedOperator*> matches_;
  std::vector<const SavedOperator*> unclaimed_;
};

const StateSpec* find_spec(const StatefulOperator& taker, StateKind kind) {
  const auto found = std::ranges::find(taker.logic->states, kind, &StateSpec::kind);
  return found == taker.logic->states.end() ? nullptr : &*found;
}

Inheritance::State adapt(const StatefulOperator& taker, const StateSpec& spec, const Folder& folder,
                         const SavedState& saved) {
  if (saved.layout != spec.layout) fail("it was kept for ", saved.layout, ", not ", spec.layout);
  const Upgrade* upgrade = taker.logic->upgrade.get();
  // Users know a keyed value by their own part of it.
  const std::string root = spec.kind != StateKind::keyed ? std::string(name_of(spec.kind)) : "state";
  return {folder, saved,
          spec.key_schema ? plan_key_conversion(decode_schema(saved.key_schema), spec.key_schema()) : nullptr,
          plan_conversion(decode_schema(saved.schema), spec.schema(), root,
                          upgrade ? upgrade->migrations : std::span<const Migration>())};
}

Inheritance adapt(const StatefulOperator& taker, const Folder& folder, const SavedOperator& saved) {
  Inheritance inheritance{static_cast<int>(saved.parallelism)};
  for (const SavedState& state : saved.states) {
    const StateSpec* spec = find_spec(taker, state.kind);
    if (!spec && holds_anything(state))
      fail("it has ", name_of(state.kind), " state, which this operator does not keep");
    if (spec) inheritance.states.emplace(state.kind, adapt(taker, *spec, folder, state));
  }
  return inheritance;
}

/// A struct with only the fields of the path, so that the others take their defaults.
Schema nested(std::string_view path, Schema value) {
  if (path.empty()) return value;
  const std::string_view name = path.substr(0, path.find('.'));
  Schema field = nested(path.substr(std::min(name.size() + 1, path.size())), std::move(value));
  field.name = name;
  return {.parts = {std::move(field)}};
}

}  // namespace

void Inheritance::State::read(HashRange range,
                              const std::function<void(std::string_view, std::string_view)>& use) const {
  ByteWriter key;
  ByteWriter value;
  merge(folder, saved.table, decode_schema(saved.schema), true, range, [&](const Change& entry) {
    use(convert(convert_key, entry.key, key), convert(convert_value, entry.value, value));
  });
}

std::vector<StatePiece> Inheritance::State::pieces(const SavedPieces& share) const {
  std::vector<StatePiece> loaded = load_pieces(share, folder);
  ByteWriter room;
  for (StatePiece& piece : loaded) piece.bytes = std::string(convert(convert_value, piece.bytes, room));
  return loaded;
}

const Inheritance::State* Inheritance::find(StateKind kind) const {
  const auto found = states.find(kind);
  return found == states.end() ? nullptr : &found->second;
}

std::vector<StatePiece> Inheritance::pieces(StateKind kind) const {
  std::vector<StatePiece> all;
  if (const State* state = find(kind)) {
    for (const SavedPieces& share : state->saved.shares) all.append_range(state->pieces(share));
  }
  return all;
}

std::vector<std::string> Inheritance::values(StateKind kind) const {
  return {std::from_range, pieces(kind) | std::views::transform(&StatePiece::bytes)};
}

void require_ids(std::span<const StatefulOperator> operators) {
  for (const StatefulOperator& each : operators) {
    if (each.id.empty()) fail(each.label, " has state, and its name is not its alone; give it a uid");
  }
}

std::vector<Inheritance> inherit(std::span<const StatefulOperator> operators, const Saved& saved,
                                 std::span<const std::string> dropped) {
  std::vector<Inheritance> all;
  for (const SavedOperator* match : Matcher(operators, saved, dropped).match()) {
    const StatefulOperator& taker = operators[all.size()];
    try {
      all.push_back(match ? adapt(taker, saved.folder, *match) : Inheritance{});
    } catch (const Error& error) {
      fail("cannot restore the state ", quoted(match->id), " of ", saved.path(), " into ", taker.label, ": ",
           error.what(), "; convert it with migrate_state, or pass --drop-state ", quoted(match->id));
    }
  }
  return all;
}

Inheritance::State sow(const StatefulOperator& taker, const Folder& folder, std::size_t memory) {
  const Seed& seed = *taker.logic->upgrade->seed;
  const StateSpec& spec = *find_spec(taker, StateKind::keyed);
  const SavedState empty{StateKind::keyed, encode_schema(seed.key), encode_schema(nested(spec.seed_path, seed.value)),
                         spec.layout};
  std::optional<Inheritance::State> state;
  try {
    state = adapt(taker, spec, folder, empty);
  } catch (const Error& error) {
    fail("cannot seed ", taker.label, ": from the dataset to the operator, ", error.what());
  }

  Changes changes;
  const auto write = [&] {
    const std::string name = concat("seed-", taker.node, '-', state->saved.table.size());
    state->saved.table.push_back(write_segment(folder, name, [&](const OnChange& add) { changes.for_each(add); }));
    changes = {};
  };
  seed.read([&, floats = has_floats(seed.key)](std::uint64_t hash, std::string_view bytes, std::string_view value) {
    std::string key(bytes);
    if (floats) make_canonical(seed.key, key);
    changes.add({hash, key, Change::Op::put, value});
    if (changes.bytes() >= memory / 4) write();
  });
  write();
  return *std::move(state);
}

}  // namespace weir::detail
