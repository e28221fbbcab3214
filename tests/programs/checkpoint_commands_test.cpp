#include <csignal>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "base/strings.h"
#include "support/helpers.h"
#include "support/process.h"

namespace weir::test {
namespace {

using detail::concat;
using Lines = std::vector<std::string>;
using testing::Contains;

/// Runs `ticker`, which counts slowly to `--count` by way of keyed state.
class Commands : public testing::Test {
 protected:
  Lines ticker(const Lines& more) const {
    Lines command{program("ticker"), "--output", folder / "out"};
    command.append_range(more);
    return command;
  }

  /// Returns once it has ticked.
  static void await_start(Process& process) { ASSERT_EQ(process.read_line(), "ticking"); }

  void expect_finishes(Lines options) const {
    options.emplace_back("--quickly");
    const Outcome outcome = run(ticker(options));
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    std::vector<long> numbers;
    for (const std::string& line : part_lines(folder / "out")) numbers.push_back(std::stol(line));
    EXPECT_TRUE(sorted(numbers) == count_to(100'000));
  }

  Lines savepoints() const {
    Lines names = std::filesystem::exists(folder / "saved") ? names_in(folder / "saved") : Lines();
    std::erase_if(names, [](const std::string& name) { return name.starts_with('_'); });
    for (std::string& name : names) name = folder / concat("saved/", name);
    return names;
  }

  TempFolder folder;
};

TEST_F(Commands, SignalsStopWithAFinalCheckpoint) {
  const Lines options{"--checkpoint-dir", folder / "checkpoints", "--checkpoint-interval", "1h"};
  std::size_t rows = 0;
  for (const int signal : {SIGTERM, SIGINT}) {
    Process process(ticker(options));
    await_start(process);
    ::kill(process.pid(), signal);
    const Outcome outcome = process.wait();
    EXPECT_EQ(outcome.status, 128 + signal);
    EXPECT_THAT(outcome.err, HasSubstr("was suspended; its state is in " + folder / "checkpoints/checkpoint-"));
    const std::size_t before = std::exchange(rows, part_lines(folder / "out").size());
    EXPECT_GT(rows, before);
    EXPECT_THAT(names_in(folder / "out"), Not(Contains("_SUCCESS")));
  }
  expect_finishes(options);
  const Outcome again = run(ticker(options));
  EXPECT_EQ(again.status, 0);
  EXPECT_THAT(again.err, HasSubstr("already finished"));
}

TEST_F(Commands, SavepointsAreTakenListedCheckedAndRestored) {
  Process process(ticker({"--savepoint-dir", folder / "saved"}));
  await_start(process);
  ::kill(process.pid(), SIGUSR1);
  ASSERT_TRUE(eventually([&] { return savepoints().size() == 1; }));
  ::kill(process.pid(), SIGTERM);
  const Outcome stopped = process.wait();
  ASSERT_EQ(savepoints().size(), 2) << stopped.err;
  const std::string last = savepoints().back();
  EXPECT_THAT(stopped.err, AllOf(HasSubstr(savepoints().front()), HasSubstr(last)));

  EXPECT_THAT(run({program("weir"), "state", last}).out,
              AllOf(HasSubstr("\"counts\", parallelism"), HasSubstr("key: int64"), HasSubstr("value: {seen: int64}"),
                    HasSubstr(" bytes")));
  std::size_t seen = 0;
  for (const std::string& line :
       lines_of(run({program("weir"), "state", last, "--entries", "--operator", "counts"}).out))
    seen += nlohmann::json::parse(line)["value"]["seen"].get<std::size_t>();
  EXPECT_EQ(seen, part_lines(folder / "out").size());
  EXPECT_THAT(run({program("weir"), "state", folder / "saved"}).err, HasSubstr("give one of the savepoints in it"));

  const Outcome checked = run(ticker({"--restore", last, "--check-restore"}));
  EXPECT_EQ(checked.status, 0);
  EXPECT_THAT(checked.out, HasSubstr("can be restored"));
  EXPECT_EQ(seen, part_lines(folder / "out").size());
  expect_finishes({"--restore", last, "--parallelism", "5"});
}

TEST_F(Commands, DrainingStopsEvenASourceThatHasAnEnd) {
  Process process(ticker({"--savepoint-dir", folder / "saved", "--drain"}));
  await_start(process);
  ::kill(process.pid(), SIGTERM);
  EXPECT_THAT(process.wait().err, HasSubstr("was drained"));
  EXPECT_THAT(names_in(folder / "out"), Not(Contains("_SUCCESS")));
  EXPECT_THAT(run(ticker({"--restore", savepoints().at(0)})).err, HasSubstr("--force-restore"));
  expect_finishes({"--restore", savepoints().at(0), "--force-restore"});
}

TEST_F(Commands, AStopThatCannotWriteItsSavepointFailsAfterItsCheckpoint) {
  const Lines options{"--checkpoint-dir", folder / "checkpoints", "--savepoint-dir", folder / "saved"};
  Process process(ticker(options));
  await_start(process);
  std::filesystem::remove(folder / "saved");
  folder.write("saved", "a file");
  ::kill(process.pid(), SIGTERM);
  EXPECT_EQ(process.wait().status, 1);
  EXPECT_THAT(part_lines(folder / "out"), Not(IsEmpty()));
  EXPECT_THAT(run(ticker(options)).err, HasSubstr("cannot create"));
  expect_finishes({options[0], options[1]});
}

TEST_F(Commands, AnIntervalNeedsAUnitAndALength) {
  for (const char* interval : {"5", "0s", "-1s", "soon", "1e30h"})
    EXPECT_EQ(
        run(ticker({"--checkpoint-dir", folder / "checkpoints", concat("--checkpoint-interval=", interval)})).status, 2)
        << interval;
}

}  // namespace
}  // namespace weir::test
