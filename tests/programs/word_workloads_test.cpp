#include <csignal>
#include <map>

#include "support/helpers.h"
#include "support/killing.h"
#include "support/process.h"

namespace weir::test {
namespace {

TEST(WordWorkloads, AgreeWithANaiveCount) {
  Random random(5);
  std::string text;
  std::map<std::string, long> counts;
  std::vector<std::string> milestones;
  while (text.size() < 12'000'000) {
    const int rank = random.between(0, random.pick(std::array{5, 100, 50'000}));
    const std::string word = std::string(rank % 23, 'w') + "é," + std::to_string(rank);
    text += word + random.pick(std::array{" ", "\t", "  ", "\n", " \r\n"});
    if (++counts[word] % 1000 == 0) milestones.push_back(word + "," + std::to_string(counts[word]));
  }
  std::vector<std::string> totals;
  totals.reserve(counts.size());
  for (const auto& [word, count] : counts) totals.push_back(word + "," + std::to_string(count));

  for (const char* parallelism : {"1", "2", "7"}) {
    const TempFolder folder;
    const std::string input = folder.write("in.txt", text);
    const auto rows_of = [&](const char* name, const char* mode) {
      const std::string output = folder / name + mode;
      EXPECT_EQ(run({program(name), "--input", input, "--output", output, "--parallelism", parallelism, "--mode", mode})
                    .status,
                0);
      return sorted(part_lines(output));
    };
    EXPECT_TRUE(rows_of("wordcount", "batch") == sorted(totals));
    EXPECT_TRUE(rows_of("running_count", "streaming") == sorted(milestones));
    EXPECT_TRUE(rows_of("running_count", "batch") == sorted(milestones));
  }
  const TempFolder folder;
  expect_rows_despite_kills({program("running_count"), "--input", folder.write("in.txt", text)}, milestones);
}

TEST(Main, AFailureIsOneLineAndLeavesNoOutput) {
  const TempFolder folder;
  const Outcome outcome =
      run({program("wordcount"), "--input", folder.write("in", "ok\n\xff\n"), "--output", folder / "out"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(lines_of(outcome.err), ElementsAre(AllOf(testing::StartsWith("wordcount: text_file at wordcount.cpp:"),
                                                       HasSubstr("line 2 of"))));
  EXPECT_THAT(names_in(folder / "out"), IsEmpty());
}

TEST(Main, AWrongCommandLineIsOneLineAndStatusTwo) {
  for (const char* wrong : {"--parallelism=0", "--threads=x", "--memory=lots", "--memory=-1", "--memory=512",
                            "--mode=fast", "--explain=pdf", "--typo"}) {
    const Outcome outcome = run({program("stage_cutting"), wrong});
    EXPECT_EQ(outcome.status, 2) << wrong;
    EXPECT_THAT(lines_of(outcome.err), ElementsAre(HasSubstr(std::string(wrong).substr(0, 6))));
  }
  EXPECT_THAT(run({program("wordcount")}).err, HasSubstr("--input is required"));
  EXPECT_THAT(run({program("wordcount"), "--help"}).out, AllOf(HasSubstr("--input"), HasSubstr("--memory")));
}

TEST(Main, CtrlCEndsAStuckFunctionAndIdleDriverCode) {
  for (const char* where : {"task", "driver"}) {
    Process process({program("stuck"), "--in", where});
    EXPECT_EQ(process.read_line(), "stuck");
    ::kill(process.pid(), SIGINT);
    EXPECT_EQ(process.wait().status, -SIGINT);
  }
}

}  // namespace
}  // namespace weir::test
