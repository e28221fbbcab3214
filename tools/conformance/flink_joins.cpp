#include "flink.h"

namespace conformance::flink {
namespace {

long pair_of(long first, long second) { return plus(times(1000, first), second); }

Record join_two(const Record& first, const Record& second) { return {first.key, pair_of(first.value, second.value)}; }

void compare_groups(long key, weir::Window, const std::vector<Record>& firsts, const std::vector<Record>& seconds,
                    Out& out) {
  const auto sum_of = [](const std::vector<Record>& records) {
    return std::ranges::fold_left(std::views::transform(records, &Record::value), 0L, plus);
  };
  out({key, pair_of(std::ssize(firsts), std::ssize(seconds))});
  out({key, minus(sum_of(firsts), sum_of(seconds))});
}

}  // namespace

Records window_join(const Step& step) {
  return with_window(step.json.at("window"), [&](auto kind) {
    const auto windows = step.input(0).key_with(step.input(1), &Record::key, &Record::key).window(std::move(kind));
    return step.json.at("op") == "coGroup" ? windows.co_group(compare_groups) : windows.join(join_two);
  });
}

Records interval_join(const Step& step) {
  const weir::Duration lower(step.json.at("lower").get<long>() + step.json.value("lowerExclusive", false));
  const weir::Duration upper(step.json.at("upper").get<long>() - step.json.value("upperExclusive", false));
  return step.keyed(0).interval_join(step.keyed(1), lower, upper).process(join_two);
}

}  // namespace conformance::flink
