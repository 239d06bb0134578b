#include "base/memory.h"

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

}  // namespace kith
