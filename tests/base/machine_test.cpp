#include "base/machine.h"

#include "support/helpers.h"

namespace weir::test {
namespace {

using detail::machine_limits;

TEST(MachineLimits, ComeFromTheTightestCgroupV2) {
  const TempFolder root;
  root.write("proc/self/cgroup", "0::/pod/app\n");
  root.write("sys/fs/cgroup/pod/app/memory.max", "max\n");
  root.write("sys/fs/cgroup/pod/app/cpu.max", "50000 100000\n");
  root.write("sys/fs/cgroup/pod/memory.max", "268435456\n");
  root.write("sys/fs/cgroup/pod/cpu.max", "max 100000\n");
  EXPECT_EQ(machine_limits(root.path()).memory, 256 << 20);
  EXPECT_EQ(machine_limits(root.path()).cores, 1);
}

TEST(MachineLimits, ComeFromCgroupV1MountedAtTheContainersOwnGroup) {
  const TempFolder root;
  root.write("proc/self/cgroup", "4:memory:/docker/abc\n3:cpuset:/\n2:cpu,cpuacct:/docker/abc\n");
  root.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "134217728\n");
  root.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "100000\n");
  root.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(machine_limits(root.path()).memory, 128 << 20);
  EXPECT_EQ(machine_limits(root.path()).cores, 1);
}

TEST(MachineLimits, AreTheMachinesWhenCgroupsSetNone) {
  const TempFolder root;
  const auto bare = machine_limits(root.path());
  root.write("proc/self/cgroup", "4:memory:/\n2:cpu:/\n");
  root.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
  root.write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  root.write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  EXPECT_GT(bare.memory, 256 << 20);
  EXPECT_EQ(machine_limits(root.path()).memory, bare.memory);
  EXPECT_EQ(machine_limits(root.path()).cores, bare.cores);
}

}  // namespace
}  // namespace weir::test
