#include "base/check.h"

#include <cstdlib>

#include "base/log.h"

namespace kith {

void FailCheck(const char* condition, std::source_location where) {
  Warn("this is a bug in Kith: `{}` does not hold at {}:{}", condition, where.file_name(),
       where.line());
  std::abort();
}

}  // namespace kith
