#include "plan/stages.h"

#include "support/helpers.h"

namespace weir::test {
namespace {

using plan::Dependency;
using plan::Rdd;
using plan::RddPtr;

class Lineage {
 public:
  RddPtr source(int partitions) { return plan::share(plan::source_rdd(node(), partitions, 0)); }
  RddPtr narrow(const RddPtr& parent, bool keeps) { return plan::share(plan::narrow_rdd(node(), parent, keeps)); }
  RddPtr unite(const RddPtr& a, const RddPtr& b) { return plan::share(plan::union_rdd(node(), std::array{a, b})); }

  RddPtr keyed(const std::vector<RddPtr>& parents, std::optional<int> partitions, std::optional<int> by_default = {}) {
    std::vector<Dependency> inputs;
    inputs.reserve(parents.size());
    for (const RddPtr& parent : parents) inputs.push_back({parent, Dependency::Kind::shuffle});
    return plan::share(plan::keyed_rdd(
        node(), inputs, partitions ? plan::Partitioner{*partitions} : plan::default_partitioner(inputs, by_default)));
  }

 private:
  plan::Node node() { return {next_id_++, "step"}; }

  int next_id_ = 0;
};

TEST(DefaultPartitioner, FollowsSparksRule) {
  Lineage lineage;
  const auto hashed = [&](int partitions) { return lineage.keyed({lineage.source(1)}, partitions); };
  EXPECT_EQ(lineage.keyed({lineage.source(3), lineage.source(5)}, {})->partitions, 5);
  EXPECT_EQ(lineage.keyed({lineage.source(3), lineage.source(5)}, {}, 4)->partitions, 4);
  EXPECT_EQ(lineage.keyed({hashed(2), hashed(3), lineage.source(29)}, {})->partitions, 3);
  EXPECT_EQ(lineage.keyed({hashed(3), lineage.source(31)}, {})->partitions, 31);
  EXPECT_EQ(lineage.keyed({hashed(3), lineage.source(31)}, {}, 2)->partitions, 3);

  const RddPtr joined = lineage.keyed({hashed(3), hashed(2)}, {});
  EXPECT_FALSE(joined->dependencies[0].is_shuffle());
  EXPECT_TRUE(joined->dependencies[1].is_shuffle());
  EXPECT_EQ(lineage.unite(hashed(3), hashed(3))->partitions, 3);
  EXPECT_EQ(lineage.unite(hashed(3), hashed(2))->partitions, 5);
}

TEST(Lineage, RefusesPartitionCountsOutsideTheLimit) {
  Lineage lineage;
  EXPECT_THAT(error_of([&] { lineage.source(0); }), HasSubstr("0 partitions"));
  RddPtr rdd = lineage.source(1);
  EXPECT_THAT(error_of([&] {
                for (int round = 0; round < 40; ++round) rdd = lineage.unite(rdd, rdd);
              }),
              HasSubstr("from 1 to 10000000"));
}

using Feeds = std::pair<int, int>;

/// Each stage's RDDs and parents, by what it feeds.
using Model = std::map<Feeds, std::pair<std::set<int>, std::set<Feeds>>>;

void cut_naively(const Rdd& rdd, Feeds stage, Model& model) {
  if (!model[stage].first.insert(rdd.id).second) return;
  for (int input = 0; const Dependency& dependency : rdd.dependencies) {
    const Feeds shuffle{rdd.id, input++};
    if (dependency.is_shuffle()) model[stage].second.insert(shuffle);
    cut_naively(*dependency.parent, dependency.is_shuffle() ? shuffle : stage, model);
  }
}

TEST(CutStages, AgreesWithRecursionOnRandomLineages) {
  constexpr Feeds result{-1, -1};
  for (unsigned seed = 0; seed < 500; ++seed) {
    Random random(seed);
    Lineage lineage;
    std::vector rdds{lineage.source(2), lineage.source(3)};
    for (int step = random.between(1, 15); step > 0; --step) {
      const RddPtr a = random.one_in(2) ? rdds.back() : random.pick(rdds);
      const RddPtr b = random.pick(rdds);
      const int kind = random.between(0, 3);
      rdds.push_back(kind == 0   ? lineage.narrow(a, random.one_in(2))
                     : kind == 1 ? lineage.unite(a, b)
                     : kind == 2 ? lineage.keyed({a}, random.between(2, 3))
                                 : lineage.keyed({a, b}, {}));
    }
    Model expected;
    cut_naively(*rdds.back(), result, expected);

    const plan::StageGraph graph = plan::cut_stages(*rdds.back());
    const auto feeds_of = [&](const plan::Stage& stage) {
      return stage.feeds ? Feeds{stage.feeds->reader->id, stage.feeds->input} : result;
    };
    Model got;
    for (const plan::Stage& stage : graph.stages) {
      for (const Rdd* rdd : stage.rdds) got[feeds_of(stage)].first.insert(rdd->id);
      for (const int parent : stage.parents) {
        ASSERT_LT(parent, stage.id);
        got[feeds_of(stage)].second.insert(feeds_of(graph.stages[parent]));
      }
    }
    ASSERT_EQ(got, expected) << "seed " << seed;
    ASSERT_EQ(graph.stages.size(), expected.size()) << "seed " << seed;
  }
}

}  // namespace
}  // namespace weir::test
