#include "support/helpers.h"
#include "support/process.h"
#include "weir/context.h"

namespace weir::test {
namespace {

long same(long number) { return number; }

TEST(Explain, SaysWhyEachEdgeIsChainedOrNot) {
  Context ctx({.parallelism = 1});
  const auto head =
      ctx.from_collection({1L}).map(same).map(same).start_new_chain().map(same).disable_chaining().map(same);
  head.union_with(head).map(same).map(same).slot_sharing_group("heavy").rebalance().print();
  EXPECT_THAT(ctx.explain(),
              AllOf(HasSubstr("  chained: it is FORWARD, and the only edge into 2"),
                    HasSubstr("not chained: 3 has start_new_chain"), HasSubstr("not chained: 4 has disable_chaining"),
                    HasSubstr("not chained: 7 has 2 inputs"),
                    HasSubstr("not chained: the slot sharing group goes from default to heavy"),
                    HasSubstr("REBALANCE: rebalance at explain_test.cpp:"), HasSubstr("Source: Collection -> Map")));
}

TEST(Explain, SaysWhyADependencyNeedsNoShuffle) {
  Context ctx;
  const auto line = std::to_string(std::source_location::current().line() + 1);
  const auto sums = ctx.parallelize({std::pair(1L, 1L)}, 2).reduce_by_key(std::plus{}, 3).name("sums");
  EXPECT_THAT(sums.reduce_by_key(std::plus{}).explain(),
              AllOf(HasSubstr("from 0, shuffled: keys must be placed by hash(3), but 0 has no partitioner"),
                    HasSubstr("from 1, not shuffled: its keys are already placed by hash(3)"),
                    testing::ContainsRegex("sums +3 partitions +hash.3. +explain_test.cpp:" + line)));
}

TEST(Explain, TheOptionStopsTheFirstJobPastItsHandlers) {
  const TempFolder folder;
  Context ctx({.explain = ExplainFormat::text});
  const auto run = [&] {
    try {
      ctx.parallelize({1L}).write_text(folder / "out");
    } catch (const std::exception&) {
      FAIL();
    }
  };
  EXPECT_THROW(run(), Explained);
  EXPECT_THAT(names_in(folder.path()), IsEmpty());
}

TEST(Explain, NamesStayTextInEveryFormat) {
  const std::string name = "a\"]; \\N &lt; <b>\n\x1b[2J";
  Context ctx;
  ctx.from_collection({1L}).name(name).print();
  EXPECT_THAT(ctx.explain(ExplainFormat::text), HasSubstr("a\"]; \\N &lt; <b>\\n\\x1b[2J"));
  EXPECT_THAT(ctx.explain(ExplainFormat::trace), Not(HasSubstr("\x1b")));
  EXPECT_THAT(ctx.explain(ExplainFormat::json), HasSubstr(R"(a\"]; \\N &lt; <b>\n\u001b[2J)"));

  const TempFolder folder;
  const Outcome drawn = run({"dot", "-Tsvg", folder.write("plan.dot", ctx.explain(ExplainFormat::dot))});
  EXPECT_EQ(drawn.err, "");
  EXPECT_THAT(drawn.out, HasSubstr("a&quot;]; \\N &amp;lt; &lt;b&gt;\\n"));
}

}  // namespace
}  // namespace weir::test
