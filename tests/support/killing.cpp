#include "support/killing.h"

#include <chrono>
#include <csignal>
#include <filesystem>
#include <thread>

#include "base/strings.h"
#include "support/helpers.h"
#include "support/process.h"

namespace weir::test {

void expect_rows_despite_kills(const std::vector<std::string>& command, std::vector<std::string> expected) {
  using namespace std::chrono_literals;
  std::ranges::sort(expected);
  Random random(7);
  int kills = 0;
  int kills_after_a_checkpoint = 0;
  // It follows the machine's speed: longer after a life that saved nothing, and shorter after one that finished.
  std::chrono::microseconds longest_life = 60ms;
  while (kills < 36 || kills_after_a_checkpoint < 12) {
    const TempFolder folder;
    const auto newest_checkpoint = [&] {
      std::string newest;
      if (!std::filesystem::exists(folder / "checkpoints")) return newest;
      for (const std::string& name : names_in(folder / "checkpoints"))
        newest = name.starts_with("checkpoint-") ? name : newest;
      return newest;
    };
    for (int status = -SIGKILL; status != 0;) {
      ASSERT_LT(kills, 1000) << "it makes no progress";
      std::vector<std::string> whole = command;
      whole.insert(whole.end(),
                   {"--output", folder / "out", "--checkpoint-dir", folder / "checkpoints", "--checkpoint-interval",
                    "20ms", "--parallelism", detail::concat(1 + (kills * 3 + random.between(0, 1)) % 7)});
      const std::string before = newest_checkpoint();
      Process process(whole);
      std::this_thread::sleep_for(longest_life * random.between(0, 1000) / 1000);
      ::kill(process.pid(), SIGKILL);
      const Outcome outcome = process.wait();
      status = outcome.status;
      ASSERT_THAT(status, testing::AnyOf(0, -SIGKILL)) << outcome.err;

      kills += status != 0;
      kills_after_a_checkpoint += status != 0 && !before.empty();
      longest_life = longest_life * (newest_checkpoint() == before && status != 0 ? 110 : 80) / 100;
      if (std::filesystem::exists(folder / "out")) {
        ASSERT_TRUE(std::ranges::includes(expected, sorted(part_lines(folder / "out"))));
      }
    }
    ASSERT_TRUE(sorted(part_lines(folder / "out")) == expected);
  }
}

}  // namespace weir::test
