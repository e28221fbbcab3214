#include <nlohmann/json.hpp>

#include "support/helpers.h"
#include "support/process.h"

namespace weir::test {
namespace {

using nlohmann::json;

TEST(StageCutting, PlansTheFiveStages) {
  const json plan = json::parse(run({program("stage_cutting"), "--explain=json"}).out);
  EXPECT_EQ(plan["rdds"].size(), 12);
  EXPECT_EQ(plan["stages"], R"([
    {"id": 0, "kind": "shuffle-map", "last": 8, "rdds": [5, 6, 7, 8], "tasks": 4, "feeds": [9, 1], "parents": [], "ran": true},
    {"id": 1, "kind": "shuffle-map", "last": 1, "rdds": [1], "tasks": 2, "feeds": [2, 1], "parents": [], "ran": true},
    {"id": 2, "kind": "shuffle-map", "last": 0, "rdds": [0], "tasks": 2, "feeds": [2, 0], "parents": [], "ran": true},
    {"id": 3, "kind": "shuffle-map", "last": 4, "rdds": [2, 3, 4], "tasks": 2, "feeds": [9, 0], "parents": [1, 2], "ran": true},
    {"id": 4, "kind": "result", "last": 11, "rdds": [9, 10, 11], "tasks": 4, "parents": [0, 3], "ran": true}])"_json);
}

TEST(StageCutting, PrintsWhatNestedLoopsGive) {
  using Facts = std::vector<std::pair<int, std::string>>;
  const Facts names{{1, "apple"}, {2, "lemon"}, {3, "plum"}, {4, "fig"}};
  const Facts colours{{1, "red"}, {1, "green"}, {2, "yellow"}, {3, "purple"}, {5, "blue"}};
  const std::vector<std::pair<int, int>> stock{{1, 10 * 12}, {2, 4 * 12}, {4, 1 * 12}, {2, 7}, {3, 30}, {6, 2}};
  std::vector<std::string> expected;
  for (const auto& [product, name] : names) {
    for (const auto& [coloured, colour] : colours) {
      for (const auto& [stocked, items] : stock) {
        if (product != coloured || product != stocked) continue;
        expected.push_back(
            (std::ostringstream() << '(' << product << ",((" << name << ',' << colour << ")," << items << "))").str());
      }
    }
  }
  for (const char* threads : {"1", "5"}) {
    const Outcome outcome = run({program("stage_cutting"), "--threads", threads});
    EXPECT_EQ(outcome.status, 0);
    EXPECT_EQ(sorted(lines_of(outcome.out)), sorted(expected));
  }
}

TEST(StageCutting, TracesTheWalk) {
  const std::string trace = run({program("stage_cutting"), "--explain=trace"}).out;
  EXPECT_THAT(trace, testing::ContainsRegex(
                         R"(pop 7: visit parallelize +waitingForVisit=\[6\] +visited=\{7, 8\} +parents=\{\})"));
  EXPECT_THAT(trace,
              testing::ContainsRegex(R"(add parent 8 +waitingForVisit=\[\] +visited=\{9, 10, 11\} +parents=\{4, 8\})"));
  EXPECT_THAT(trace, testing::EndsWith("create stage 4 = {9, 10, 11} with parent stages 0, 3\n"));
}

TEST(StageCutting, DrawsItsPlan) {
  EXPECT_THAT(run({program("stage_cutting"), "--explain"}).out, testing::EndsWith(R"(
  ●      stage 0  {5, 6, 7, 8}  4 tasks  shuffles to 9
  ║ ●    stage 1  {1}           2 tasks  shuffles to 2
  ║ ║ ●  stage 2  {0}           2 tasks  shuffles to 2
  ║ ●─╜  stage 3  {2, 3, 4}     2 tasks  shuffles to 9     parents: 1, 2
  ●─╜    stage 4  {9, 10, 11}   4 tasks  gives the result  parents: 0, 3
)"));
  const TempFolder folder;
  const Outcome drawn =
      run({"dot", "-Tplain", folder.write("plan.dot", run({program("stage_cutting"), "--explain=dot"}).out)});
  EXPECT_EQ(drawn.err, "");
  EXPECT_EQ(
      std::ranges::count_if(lines_of(drawn.out), [](const std::string& line) { return line.starts_with("node "); }),
      12);
}

}  // namespace
}  // namespace weir::test
