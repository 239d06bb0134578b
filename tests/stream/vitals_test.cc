#include "stream/service/vitals.h"

#include <fstream>

#include <gmock/gmock.h>

#include "base/machine.h"

namespace kith {
namespace {

using namespace std::chrono_literals;

TEST(Staleness, LastsFromReadingToTheLastCommit) {
  Staleness staleness;
  staleness.Read(Time(1s));
  staleness.Read(Time(2s));
  staleness.Judged({1}, {1});
  EXPECT_EQ(staleness.since(), Time(1s));
  staleness.Read(Time(3s));
  staleness.Committed();
  EXPECT_EQ(staleness.since(), Time(3s));

  std::uint64_t judged = 0;
  for (const Duration read : {4s, 5s, 6s}) {  // a queue that never empties
    ++judged;
    staleness.Judged({9, judged + 2}, {9, judged});
    staleness.Committed();
    staleness.Read(Time(read));
  }
  EXPECT_EQ(staleness.since(), Time(4s));
  staleness.Judged({9, 7}, {9, 7});
  staleness.Committed();
  EXPECT_EQ(staleness.since(), std::nullopt);
}

TEST(MemoryLimit, IsTheLeastOnTheWayToTheRootOfEitherKindOfCgroup) {
  const std::filesystem::path root =
      std::filesystem::path(testing::TempDir()) / fmt::format("memory{}", getpid());
  for (const auto& [file, text] : {std::pair("a/memory.max", "700"),
                                   {"a/b/memory.max", "max"},
                                   {"a/b/c/memory.max", "900"},
                                   {"memory/memory.limit_in_bytes", "500"}}) {
    std::filesystem::create_directories((root / file).parent_path());
    std::ofstream(root / file) << text;
  }
  const auto limit_of = [&](const char* text) {
    std::istringstream membership(text);
    return CgroupMemoryLimit(membership, root);
  };
  EXPECT_EQ(limit_of("0::/a/b/c\n"), 700);
  EXPECT_EQ(limit_of("5:cpu,cpuacct:/a\n4:memory:/not/mounted\n"), 500);
  EXPECT_EQ(limit_of("0::/\n"), std::nullopt);
  std::filesystem::remove_all(root);
}

TEST(CpuLimit, ReadsBothKindsOfCgroup) {
  const auto folder = std::filesystem::path(testing::TempDir()) / fmt::format("cgroup{}", getpid());
  std::filesystem::create_directories(folder / "cpu");
  const auto limit_with = [&](const char* file, const char* text) {
    std::ofstream(folder / file) << text;
    return CpuLimit(folder);
  };
  EXPECT_EQ(limit_with("cpu/cpu.cfs_period_us", "100000\n"), std::nullopt);
  EXPECT_EQ(limit_with("cpu/cpu.cfs_quota_us", "50000\n"), 1);
  EXPECT_EQ(limit_with("cpu/cpu.cfs_quota_us", "-1\n"), std::nullopt);
  EXPECT_EQ(limit_with("cpu.max", "max 100000\n"), std::nullopt);
  EXPECT_EQ(limit_with("cpu.max", "250000 100000\n"), 3);
  std::filesystem::remove_all(folder);
}

}  // namespace
}  // namespace kith
