#include <map>

#include "support/helpers.h"
#include "weir/codec.h"
#include "weir/detail/state/hash_table.h"

namespace weir::test {
namespace {

using namespace std::string_literals;

enum class Suit { clubs, diamonds, hearts };

// Worked out from the description in docs/types.md, by another program. Stored state depends on them.
TEST(Hash, IsTheSpecifiedOne) {
  static_assert(hash_version == 1);
  EXPECT_EQ(hash(-1), 0x18b730beeb41c348);
  EXPECT_EQ(hash(Suit::hearts), 0xe4656e551499bcbd);
  EXPECT_EQ(hash(1.5), 0xa7f593fd85a2bfeb);
  EXPECT_EQ(hash("weir"s), 0xd2b98d0e8b53d0fb);
  EXPECT_EQ(hash("fifteen letters"s), 0x399b35f483618a7f);
  EXPECT_EQ(hash("longer than fifteen bytes"s), 0x1887df230e700b97);
  EXPECT_EQ(hash(std::array{1, 2}), 0x28f72eac67fc48ca);
  EXPECT_EQ(hash(std::vector{1, 2}), 0x2c82ec88a9f31525);
  EXPECT_EQ(hash(std::pair(7, "longer than fifteen bytes"s)), 0x0013f48ae8286a97);
}

TEST(Hash, DependsOnTheValueAndNotOnHowItIsHeld) {
  EXPECT_EQ(hash(std::int8_t{-3}), hash(-3L));
  EXPECT_EQ(hash(0.5F), hash(0.5));
  for (std::string text; text.size() < 40; text += 'x') EXPECT_EQ(hash(text), hash(Text(text)));
}

/// The work of keeping keys, counted instead of timed: slots probed per insertion into a half-full table, and the
/// load of the fullest key group over the mean.
struct Cost {
  double probes;
  double imbalance;
};

constexpr long key_count = 1 << 16;

Cost cost_of(const std::function<std::uint64_t(long)>& hash_of, bool one_group_only) {
  std::vector<bool> taken(2 * key_count);
  std::vector<int> groups(128);
  long probes = 0;
  for (long index = 0, kept = 0; kept < key_count; ++index) {
    const std::uint64_t hashed = hash_of(index);
    const std::uint32_t group = detail::hash_range(hashed, groups.size());
    if (index < key_count) ++groups[group];
    if (one_group_only && group >= 16) continue;
    std::size_t slot = hashed % taken.size();
    for (++probes; taken[slot]; ++probes) slot = (slot + 1) % taken.size();
    taken[slot] = true;
    ++kept;
  }
  return {static_cast<double>(probes) / key_count, std::ranges::max(groups) * 128.0 / key_count};
}

TEST(Hash, PatternedKeysCostWhatRandomKeysCost) {
  std::vector<std::pair<std::string, std::function<std::uint64_t(long)>>> patterns{
      {"stride 1000", [](long n) { return hash(n * 1000); }},
      {"whole doubles", [](long n) { return hash(static_cast<double>(n)); }},
      {"grid", [](long n) { return hash(std::pair(n / 256, n % 256)); }},
      {"diagonal", [](long n) { return hash(std::pair(n, n)); }},
      {"short prefix", [](long n) { return hash("customer#" + std::to_string(n)); }},
      {"long prefix", [](long n) { return hash(std::string(200, '/') + std::to_string(n)); }},
  };
  for (int shift = 0; shift <= 44; ++shift) {
    patterns.emplace_back("shift " + std::to_string(shift), [=](long n) { return hash(n << shift); });
  }
  for (const auto& [name, hash_of] : patterns) {
    // A subtask sees only some key groups, and its table must do as well on those.
    for (const bool one_subtask : {false, true}) {
      const Cost cost = cost_of(hash_of, one_subtask);
      EXPECT_LT(cost.probes, 1.55) << name;  // 1.5 for random keys
      EXPECT_LT(cost.imbalance, 1.2) << name;
    }
  }
}

TEST(HashTable, AgreesWithAMapAtEveryBatchSize) {
  Random random(2);
  detail::HashTable<std::string, long> table;
  std::map<std::string, long> model;
  for (int batch = 0; batch < 300; ++batch) {
    std::vector<std::string> keys(random.between(0, 200));
    for (std::string& key : keys)
      key = std::string(random.between(0, 20), 'k') + std::to_string(random.between(0, 999));
    table.prepare(keys.size(), [&](std::size_t row) { return keys[row]; });
    for (std::size_t row = 0; row < keys.size(); ++row) {
      auto* entry = table.find(row, keys[row]);
      ++(entry ? *entry : table.insert(row, keys[row], 0)).second;
      ++model[keys[row]];
    }
  }
  EXPECT_EQ(table.entries().size(), model.size());
  EXPECT_EQ(std::map(table.entries().begin(), table.entries().end()), model);
}

}  // namespace
}  // namespace weir::test
