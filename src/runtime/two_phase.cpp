#include "weir/detail/operators/two_phase.h"

#include <algorithm>
#include <ranges>

namespace weir::detail {

void Prepared::add(const Operator& sink, std::string token) {
  Journal* journal = sink.journal();
  if (journal) journal->keep(StateKind::commits, {{token}});
  if (journal && journal->is_periodic()) return;

  const std::scoped_lock lock(mutex_);
  const int subtask = sink.task().info.index;
  // That of an earlier try, which failed after this sink had ended.
  if (sink.task().batch && held_.contains(subtask)) abort_(held_.extract(subtask).mapped());
  held_.emplace(subtask, std::move(token));
}

void Prepared::publish(Tokens tokens, CheckpointId) {
  for (const std::string& token : tokens) {
    commit_(token);
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find(held_, token, &decltype(held_)::value_type::second);
    if (found != held_.end()) held_.erase(found);
  }
}

void Prepared::discard(Tokens tokens) {
  std::exception_ptr failure;
  for (const std::string& token : tokens) {
    try {
      abort_(token);
    } catch (...) {
      failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

void Prepared::commit() {
  for (; !held_.empty(); held_.erase(held_.begin())) commit_(held_.begin()->second);
}

void Prepared::abort() {
  discard(std::vector<std::string>(std::from_range, std::views::values(std::exchange(held_, {}))));
}

}  // namespace weir::detail
