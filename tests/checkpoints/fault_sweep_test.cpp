#include <cerrno>
#include <thread>

#include "base/errors.h"
#include "support/recovery.h"
#include "support/simulated_disk.h"

namespace weir::test {
namespace {

using detail::concat;
using detail::fail_system;

/// A small job with a file source, keyed state and a file sink. Its checkpoints are paced by its records, so that every
/// run has several, with rolled files and with drafts.
class FaultSweep : public testing::Test {
 protected:
  static constexpr int rows = 24;

  FaultSweep() {
    for (int row = 0; row < rows; ++row) expected_.push_back(concat("key ", row % 3, " has ", row / 3 + 1));
    std::ranges::sort(expected_);
  }

  /// Tries `fault(disk, n, fired)` for every `n`, until the job ends without reaching that operation.
  void sweep(const std::function<void(SimulatedDisk&, long, bool&)>& fault) {
    long n = 0;
    for (int missed = 0; missed < 3 && !HasFailure(); ++n) {
      SCOPED_TRACE(concat("operation ", n));
      disk_ = std::make_shared<SimulatedDisk>();
      std::string input;
      for (int row = 0; row < rows; ++row) input += concat(row % 3, std::string(100, ' '), '\n');
      disk_->write("/in", input);

      bool fired = false;
      fault(*disk_, n, fired);
      missed = fired ? 0 : missed + 1;
      faults_fired += fired;
      disk_->set_fault(nullptr);
      expect_no_repeats();
      run(1 + n % 3);
      disk_->lose_power(SimulatedDisk::Loss::everything);
      EXPECT_EQ(sorted(disk_->part_lines("/out")), expected_);
      EXPECT_TRUE(disk_->status("/out/_SUCCESS"));
    }
    EXPECT_GT(faults_fired, 100);
  }

  JobMetrics run(long parallelism = 2) {
    Context ctx({.parallelism = static_cast<int>(parallelism),
                 .memory = 64 << 20,
                 .checkpoint = {"/checkpoints", 1ms, 2},
                 .restart = {.first_delay = 0ms},
                 .file_system = disk_});
    ctx.text_stream("/in")
        .map([](std::string_view line) {
          std::this_thread::sleep_for(300us);
          return line[0] - '0';
        })
        .key_by(std::identity{})
        .map(with_state<int>([](int key, int& seen) { return concat("key ", key, " has ", ++seen); }))
        .write_text("/out", {.size = 50});
    return ctx.execute();
  }

  /// Returns the message of its failure, if it fails.
  std::string try_run() {
    try {
      run();
      return "";
    } catch (const Error& error) {
      return error.what();
    }
  }

  void expect_no_repeats() const { EXPECT_TRUE(std::ranges::includes(expected_, sorted(disk_->part_lines("/out")))); }

  long faults_fired = 0;

 private:
  std::shared_ptr<SimulatedDisk> disk_;
  Lines expected_;
};

TEST_F(FaultSweep, AnyOneOperationFails) {
  sweep([this](SimulatedDisk& disk, long n, bool& fired) {
    disk.set_fault([&, left = n](std::string_view operation) mutable {
      if (left-- != 0) return false;
      fired = true;
      fail_system(EACCES, operation, "the chosen file");
    });
    if (const std::string failure = try_run(); !failure.empty()) {
      EXPECT_THAT(failure, HasSubstr("the chosen file"));
    }
  });
}

TEST_F(FaultSweep, AnyOneOperationFailsForAWhileAndTheJobGoesOn) {
  sweep([this](SimulatedDisk& disk, long n, bool& fired) {
    // The first lists the input, before there is a job.
    disk.set_fault([&, left = n + 1](std::string_view operation) mutable {
      if (left-- != 0) return false;
      fired = true;
      fail_system(EIO, operation, "the chosen file");
    });
    EXPECT_EQ(try_run(), "");
  });
}

TEST_F(FaultSweep, TheDiskFillsAtAnyOperation) {
  long refused = 0;
  sweep([&](SimulatedDisk& disk, long n, bool& fired) {
    disk.set_fault([&, left = n](std::string_view) mutable { return fired = left-- <= 0; });
    if (const std::string failure = try_run(); !failure.empty()) {
      EXPECT_THAT(failure, HasSubstr("No space left"));
      ++refused;
    }
  });
  EXPECT_GT(refused, faults_fired / 2);
}

class PowerSweep : public FaultSweep, public testing::WithParamInterface<SimulatedDisk::Loss> {};

TEST_P(PowerSweep, PowerFailsAtAnyOperation) {
  long lost_something = 0;
  sweep([&](SimulatedDisk& disk, long n, bool& fired) {
    const auto fail_from = [&](long first) {
      disk.set_fault([&, left = first](std::string_view operation) mutable {
        if (left-- > 0) return false;
        fired = true;
        fail_system(ENODEV, operation, "anything");
      });
      try_run();
      disk.set_fault(nullptr);
    };
    const auto survey = [&] {
      std::string sizes;
      for (const std::string& name : disk.status("/checkpoints") ? disk.list("/checkpoints") : Lines())
        sizes += concat(name, disk.status("/checkpoints/" + name)->size);
      return sizes;
    };

    fail_from(n);
    // Every third time the process dies first, and the power fails while the next one recovers.
    if (fired && n % 3 == 0) fail_from(n % 47);
    const std::string before = survey();
    disk.lose_power(GetParam());
    lost_something += survey() != before;
  });
  EXPECT_GT(lost_something, 10);
}

INSTANTIATE_TEST_SUITE_P(Loss, PowerSweep, testing::Values(SimulatedDisk::Loss::everything, SimulatedDisk::Loss::bytes),
                         [](const auto& info) { return info.index == 0 ? "OfAllUnsynced" : "OfBytesOnly"; });

}  // namespace
}  // namespace weir::test
