// What the machine has or, where that is less, the container.
#pragma once

#include <cstddef>
#include <filesystem>
#include <istream>
#include <optional>

namespace kith {

// In bytes.
std::size_t MemoryLimit();
std::size_t ResidentMemory();
// What a job may take: half the limit at most, and never all that is left of it.
std::size_t SpareMemory();

// The least memory limit of the process's cgroup and of those above it, as under systemd.
// `membership` is the text of /proc/self/cgroup.
std::optional<std::size_t> CgroupMemoryLimit(std::istream& membership,
                                             const std::filesystem::path& root);

// How many cores' worth of time the cgroup allows, rounded up. Nullopt if it sets no limit.
std::optional<int> CpuLimit(const std::filesystem::path& cgroup = "/sys/fs/cgroup");

}  // namespace kith
