#include <unistd.h>

#include <csignal>
#include <deque>

#include "support/helpers.h"
#include "weir/clock.h"
#include "weir/context.h"

namespace weir::test {
namespace {

std::string line_of_status(const std::string& field) {
  const std::string status = read_file("/proc/self/status");
  const std::size_t start = status.find(field);
  return status.substr(start, status.find('\n', start) - start);
}

void run_both_kinds_of_job() {
  Context ctx({.parallelism = 3});
  ctx.parallelize(count_to(10)).collect();
  ctx.from_collection(count_to(10)).rebalance().map([](long number) {
    return number == 5 ? throw Error("five") : number;
  });
  EXPECT_THROW(ctx.execute(), JobError);
}

TEST(Guest, LeavesTheProcessAsItFoundItAndPrintsNothing) {
  run_both_kinds_of_job();  // The C library and the sanitizers set themselves up when the first thread starts.
  const auto state = [] {
    return std::tuple(line_of_status("SigCgt"), line_of_status("SigIgn"), line_of_status("SigBlk"),
                      names_in("/proc/self/fd"));
  };
  const auto before = state();
  const std::size_t threads = names_in("/proc/self/task").size();
  testing::internal::CaptureStdout();
  testing::internal::CaptureStderr();
  run_both_kinds_of_job();
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "");
  EXPECT_EQ(state(), before);
  EXPECT_TRUE(eventually([&] { return names_in("/proc/self/task").size() <= threads; }));
}

TEST(Guest, PrintingIntoAClosedPipeThrowsInsteadOfRaisingSigpipe) {
  std::signal(SIGPIPE, SIG_DFL);
  std::array<int, 2> pipe{};
  ASSERT_EQ(::pipe(pipe.data()), 0);
  std::fflush(stdout);
  const int saved = ::dup(STDOUT_FILENO);
  ::dup2(pipe[1], STDOUT_FILENO);
  ::close(pipe[0]);
  ::close(pipe[1]);
  const std::string error = error_of([] { Context().parallelize({1}).print(); });
  ::dup2(saved, STDOUT_FILENO);
  ::close(saved);
  std::clearerr(stdout);
  EXPECT_THAT(error, HasSubstr("cannot write to standard output: Broken pipe"));
}

TEST(Guest, LogsThroughItsLoggerAndTellsTimeByItsClock) {
  struct SteppingClock final : Clock {
    std::chrono::steady_clock::time_point now() override { return time += std::chrono::hours(1); }
    Timestamp wall_time() override { return {}; }
    void sleep_for(std::chrono::nanoseconds, std::stop_token) override {}
    std::chrono::steady_clock::time_point time;
  };
  std::vector<std::string> log;
  Context ctx({.logger = [&](LogLevel, std::string_view message) { log.emplace_back(message); },
               .clock = std::make_shared<SteppingClock>()});
  ctx.parallelize({1}, 3).collect();
  EXPECT_THAT(log, ElementsAre(HasSubstr("started with 3 tasks"), HasSubstr("finished in 3600000 ms")));
}

struct MemoryLog final : DriverLog {
  std::optional<std::string> replay() override {
    if (!replaying) return std::nullopt;
    std::string entry = entries.front();
    entries.pop_front();
    return entry;
  }
  void record(std::string_view entry) override { entries.emplace_back(entry); }

  bool replaying = false;
  std::deque<std::string> entries;
};

TEST(OnDriver, ACopyOfTheProgramGetsTheDriversValuesAndListings) {
  const TempFolder folder;
  folder.write("a.txt", "listed\n");
  const auto log = std::make_shared<MemoryLog>();
  int calls = 0;
  const auto program = [&] {
    Context ctx({.driver_log = log});
    const int seed = ctx.on_driver([&] { return ++calls; });
    return std::pair(seed, strings(ctx.text_file(folder.path()).collect()));
  };
  const auto on_driver = program();
  folder.write("b.txt", "came later\n");
  log->replaying = true;
  EXPECT_EQ(program(), on_driver);
  EXPECT_EQ(calls, 1);
  EXPECT_THAT(on_driver.second, ElementsAre("listed"));
}

}  // namespace
}  // namespace weir::test
