#include <set>

#include "plan/execution_graph.h"
#include "support/helpers.h"

namespace weir::test {
namespace {

TEST(Wiring, WritersAndReadersAgreeOnEveryPointwiseChannel) {
  for (int sources = 1; sources <= 20; ++sources) {
    for (int targets = 1; targets <= 20; ++targets) {
      const plan::Wiring wiring{sources, targets, true};
      std::set<std::pair<int, int>> read;
      std::set<std::pair<int, int>> written;
      for (int target = 0; target < targets; ++target) {
        for (int source = wiring.reads(target).begin; source < wiring.reads(target).end; ++source)
          read.emplace(source, target);
      }
      for (int source = 0; source < sources; ++source) {
        for (int target = wiring.writes(source).begin; target < wiring.writes(source).end; ++target)
          written.emplace(source, target);
      }
      EXPECT_EQ(read, written) << sources << " to " << targets;
    }
  }
}

}  // namespace
}  // namespace weir::test
