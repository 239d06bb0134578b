#include "base/version.h"

namespace kith {

const char* Version() { return KITH_VERSION; }

}  // namespace kith
