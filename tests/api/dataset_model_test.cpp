#include <map>
#include <set>

#include "support/helpers.h"
#include "weir/context.h"

namespace weir::test {
namespace {

using Keyed = std::pair<std::string, long>;

/// A dataset, and the rows that it must hold.
struct Modelled {
  Dataset<Keyed> dataset;
  std::vector<Keyed> rows;
};

std::string key_for(long number) { return std::string(number % 4 * 7, '_') + std::to_string(number); }

Modelled random_source(Context& ctx, Random& random) {
  std::vector<Keyed> rows(random.pick(std::array{0, 3, 40, 3000}));
  const int keys = random.between(1, static_cast<int>(rows.size()) + 1);
  for (Keyed& row : rows) row = {key_for(random.between(0, keys)), random.between(-50, 50)};
  return {ctx.parallelize(rows, random.between(1, 5)), rows};
}

Modelled random_step(const Modelled& a, const Modelled& b, Random& random) {
  const std::optional<int> partitions = random.one_in(2) ? std::optional(random.between(1, 4)) : std::nullopt;
  std::vector<Keyed> rows;
  switch (random.between(0, 8)) {
    case 0: {
      const auto rekey = [](const Keyed& row) { return Keyed(key_for(row.second & 63), row.second / 2); };
      std::ranges::transform(a.rows, std::back_inserter(rows), rekey);
      return {a.dataset.map(rekey), rows};
    }
    case 1: {
      const auto keep = [](const Keyed& row) { return row.second % 3 != 0; };
      std::ranges::copy_if(a.rows, std::back_inserter(rows), keep);
      return {a.dataset.filter(keep), rows};
    }
    case 2: {
      const auto repeat = [](const Keyed& row) { return std::vector((row.second & 7) % 3, row); };
      for (const Keyed& row : a.rows) rows.append_range(repeat(row));
      return {a.dataset.flat_map(repeat), rows};
    }
    case 3:
      rows = a.rows;
      rows.append_range(b.rows);
      return {a.dataset.union_with(b.dataset), rows};
    case 4: {
      std::map<std::string, long> sums;
      for (const auto& [key, value] : a.rows) sums[key] += value;
      return {a.dataset.reduce_by_key(std::plus{}, partitions), {sums.begin(), sums.end()}};
    }
    case 5: {
      std::map<std::string, long> squares;
      for (const auto& [key, value] : a.rows) squares[key] += (value & 15) * (value & 15);
      const auto add_up = [](const Group<long>& values) {
        return std::ranges::fold_left(values, 0L,
                                      [](long sum, long value) { return sum + (value & 15) * (value & 15); });
      };
      return {a.dataset.group_by_key(partitions).map_values(add_up), {squares.begin(), squares.end()}};
    }
    case 6: {
      const std::set<Keyed> unique(a.rows.begin(), a.rows.end());
      return {a.dataset.distinct(partitions), {unique.begin(), unique.end()}};
    }
    case 7: {
      const auto ordered = a.dataset.sort_by_key(SortOrder::ascending, partitions);
      EXPECT_TRUE(std::ranges::is_sorted(ordered.keys().collect()));
      return {ordered, a.rows};
    }
    default:
      return {
          random.pick(std::array{a.dataset.repartition(3), a.dataset.coalesce(2), a.dataset.partition_by(3), a.dataset})
              .cache(),
          a.rows};
  }
}

/// Matches the rows of both by key.
Modelled random_match(const Modelled& a, const Modelled& b, Random& random) {
  const std::optional<int> partitions = random.one_in(2) ? std::optional(random.between(1, 4)) : std::nullopt;
  const std::multimap<std::string, long> right(b.rows.begin(), b.rows.end());
  const int kind = random.between(0, 3);
  std::vector<Keyed> rows;
  for (const auto& [key, value] : a.rows) {
    const auto [first, last] = right.equal_range(key);
    for (auto other = first; kind < 2 && other != last; ++other) rows.emplace_back(key, value - 2 * other->second);
    if (first == last && (kind == 1 || kind == 2)) rows.emplace_back(key, value);
  }
  const auto fold = [](const auto& both) { return both.first - 2 * std::optional<long>(both.second).value_or(0); };
  if (kind == 0) return {a.dataset.join(b.dataset, partitions).map_values(fold), rows};
  if (kind == 1) return {a.dataset.left_outer_join(b.dataset, partitions).map_values(fold), rows};
  if (kind == 2) return {a.dataset.subtract_by_key(b.dataset, partitions), rows};
  std::map<std::string, long> sizes;
  for (const Keyed& row : a.rows) sizes[row.first] += 1000;
  for (const Keyed& row : b.rows) ++sizes[row.first];
  const auto measure = [](const auto& both) {
    return static_cast<long>(1000 * both.first.size() + both.second.size());
  };
  return {a.dataset.cogroup(b.dataset, partitions).map_values(measure), {sizes.begin(), sizes.end()}};
}

TEST(Dataset, RandomProgramsAgreeWithANaiveModel) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    Random random(seed);
    Context ctx({.parallelism = random.between(0, 3),
                 .threads = random.between(1, 4),
                 .memory = random.pick(std::array{16UZ << 10, 1UZ << 30}),
                 .force_encoding = seed % 2 == 0});
    std::vector steps{random_source(ctx, random), random_source(ctx, random)};
    for (int count = random.between(1, 7); count > 0; --count) {
      const Modelled a = random.one_in(3) ? random.pick(steps) : steps.back();
      const Modelled b = random.pick(steps);
      const bool match = random.one_in(3) && a.rows.size() * b.rows.size() < 200'000;
      steps.push_back(match ? random_match(a, b, random) : random_step(a, b, random));
    }
    if (random.one_in(2)) steps.erase(steps.begin(), steps.end() - 1);
    ASSERT_TRUE(sorted(steps.back().dataset.collect()) == sorted(steps.back().rows)) << "seed " << seed;
    steps.clear();
    ASSERT_EQ(ctx.memory_used(), 0) << "seed " << seed;
  }
}

}  // namespace
}  // namespace weir::test
