#include "app/out_of_memory.h"

#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <string_view>
#include <tuple>

#include <mimalloc.h>

// The sanitizers bring an allocator of their own.
#pragma weak mi_register_error

namespace kith {

void ReportRunningOutOfMemory() {
  if (mi_register_error == nullptr) return;
  const auto report = [](int error, void*) {
    if (error != ENOMEM) return;
    constexpr std::string_view kMessage =
        "kith: out of memory. Nothing is lost: allow it more, or compute less with --only\n";
    std::ignore = write(STDERR_FILENO, kMessage.data(), kMessage.size());
    std::_Exit(1);
  };
  mi_register_error(report, nullptr);
}

}  // namespace kith
