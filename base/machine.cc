#include "base/machine.h"

#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <string>
#include <vector>

#include <absl/strings/str_split.h>

namespace kith {

std::optional<std::size_t> CgroupMemoryLimit(std::istream& membership,
                                             const std::filesystem::path& root) {
  std::optional<std::size_t> least;
  for (std::string line; std::getline(membership, line);) {  // as in 4:memory:/a/b, or 0::/a/b
    const std::vector<std::string> parts = absl::StrSplit(line, absl::MaxSplits(':', 2));
    if (parts.size() < 3 || (!parts[1].empty() && parts[1] != "memory")) continue;
    const char* const file = parts[1].empty() ? "memory.max" : "memory.limit_in_bytes";
    // A container may see its own group as the root, so some of these need not exist.
    for (std::filesystem::path group = parts[2];; group = group.parent_path()) {
      if (std::size_t limit = 0;
          std::ifstream(root / parts[1] / group.relative_path() / file) >> limit) {
        least = std::min(limit, least.value_or(limit));
      }
      if (!group.has_relative_path()) break;
    }
  }
  return least;
}

std::size_t MemoryLimit() {
  const auto machine = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  std::ifstream membership("/proc/self/cgroup");
  return std::min(machine, CgroupMemoryLimit(membership, "/sys/fs/cgroup").value_or(machine));
}

std::size_t SpareMemory() {
  const std::size_t limit = MemoryLimit();
  return std::min(limit / 2, (limit - std::min(limit, ResidentMemory())) / 4 * 3);
}

std::size_t ResidentMemory() {
  std::size_t mapped = 0;
  std::size_t resident = 0;
  std::ifstream("/proc/self/statm") >> mapped >> resident;
  return resident * static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
}

std::optional<int> CpuLimit(const std::filesystem::path& cgroup) {
  std::int64_t quota = 0;
  std::int64_t period = 0;
  if (!(std::ifstream(cgroup / "cpu.max") >> quota >> period)) {  // cgroup v1, or "max"
    std::ifstream(cgroup / "cpu/cpu.cfs_quota_us") >> quota;
    std::ifstream(cgroup / "cpu/cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? std::optional(static_cast<int>((quota + period - 1) / period))
                                 : std::nullopt;
}

}  // namespace kith
