#include <nlohmann/json.hpp>

#include "support/helpers.h"
#include "support/process.h"

namespace weir::test {
namespace {

using nlohmann::json;

void expect_recorded_answers(const std::string& file, std::size_t count) {
  const std::vector<std::string> cases = lines_of(read_file(WEIR_SOURCE_DIR "/tests/conformance/" + file));
  ASSERT_EQ(cases.size(), count);
  std::string questions;
  for (const std::string& line : cases) {
    json question = json::parse(line);
    question.erase("expect");
    questions += question.dump() + '\n';
  }
  const TempFolder folder;
  const Outcome outcome = run({program("weir-conformance"), "--input", folder.write("cases", questions)});
  const std::vector<std::string> answers = lines_of(outcome.out);
  ASSERT_EQ(answers.size(), count) << outcome.err;
  for (std::size_t at = 0; at < count; ++at) {
    const json recorded = json::parse(cases[at]);
    EXPECT_EQ(json::parse(answers[at])["got"], recorded["expect"]) << recorded["name"];
  }
}

TEST(Conformance, FlinkGraphs) { expect_recorded_answers("flink-graphs.jsonl", 213); }
TEST(Conformance, FlinkTime) { expect_recorded_answers("flink-time.jsonl", 256); }
TEST(Conformance, SparkStages) { expect_recorded_answers("spark-stages.jsonl", 202); }
TEST(Conformance, SparkResults) { expect_recorded_answers("spark-results.jsonl", 200); }

}  // namespace
}  // namespace weir::test
