#include "base/machine.h"

#include <unistd.h>

#include <algorithm>
#include <fstream>

namespace kith {

std::size_t MemoryLimit() {
  const auto machine = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  std::size_t container = 0;
  return std::ifstream("/sys/fs/cgroup/memory.max") >> container ? std::min(machine, container)
                                                                 : machine;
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
