// What the machine has or, where that is less, the container.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>

namespace kith {

// In bytes.
std::size_t MemoryLimit();
std::size_t ResidentMemory();

// How many cores' worth of time the cgroup allows, rounded up. Nullopt if it sets no limit.
std::optional<int> CpuLimit(const std::filesystem::path& cgroup = "/sys/fs/cgroup");

}  // namespace kith
