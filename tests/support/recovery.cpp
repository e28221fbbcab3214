#include "support/recovery.h"

#include <fstream>

namespace weir::test {

Stream<long> Tap::attach(Context& ctx) {
  const auto read = [this](long& next, SourceOutput<long>& out) {
    reached_[next % 4] = next;
    if (next >= limit_) return Read::empty;
    if (next >= count_) return Read::done;
    out(next, from_millis(next));
    if (next % 64 < 4) out.watermark(from_millis(next));
    next += 4;
    return Read::more;
  };
  return ctx.source<long>(std::vector{0L, 1L, 2L, 3L}, read, {.retry_after = 1ms, .late = Late::fail}).uid("tap");
}

void Tap::await() const {
  ASSERT_TRUE(
      eventually([this] { return std::ranges::all_of(reached_, [this](long next) { return next >= limit_; }); }));
}

void await_checkpoint(JobHandle& job) {
  const std::uint64_t wanted = job.metrics().checkpoints.completed + 2;
  ASSERT_TRUE(eventually([&] { return job.wait_for(0ms) || job.metrics().checkpoints.completed >= wanted; }));
}

void crash(JobHandle& job) {
  job.cancel();
  EXPECT_THROW(job.wait(), Cancelled);
}

Recovery::Recovery() {
  options.parallelism = 2;
  options.checkpoint = {folder / "checkpoints", 3ms};
  options.restart.first_delay = 1ms;
  options.logger = [this](LogLevel level, std::string_view message) {
    const std::scoped_lock lock(mutex_);
    if (level == LogLevel::warning) log_.append(message).push_back('\n');
  };
}

std::string Recovery::log() const {
  const std::scoped_lock lock(mutex_);
  return log_;
}

void Recovery::live(const Build& build, long limit, const std::function<void(JobHandle&)>& end) {
  Tap tap(count);
  tap_ = &tap;
  tap.open_to(limit);
  Context ctx(options);
  build(ctx, tap.attach(ctx));
  JobHandle job = ctx.start();
  tap.await();
  end(job);
}

void Recovery::crash_after(const Build& build, long limit) {
  live(build, limit, [&](JobHandle& job) {
    await_checkpoint(job);
    tap_->open_to(std::min(limit + count / 50, count));
    tap_->await();
    crash(job);
  });
}

std::string Recovery::save_at(const Build& build, long limit) {
  std::string path;
  live(build, limit, [&](JobHandle& job) { path = job.suspend(folder / "savepoints"); });
  return path;
}

JobMetrics Recovery::finish(const Build& build) {
  Tap tap(count);
  tap.open_to(count + 100);
  Context ctx(options);
  build(ctx, tap.attach(ctx));
  return ctx.execute();
}

Lines numbers_to(long count) {
  Lines lines;
  for (const long number : count_to(count)) lines.push_back(std::to_string(number));
  return sorted(lines);
}

void damage(const std::string& path) {
  std::string bytes = read_file(path);
  bytes.at(bytes.size() / 2) ^= 1;
  std::ofstream(path, std::ios::binary) << bytes;
}

}  // namespace weir::test
