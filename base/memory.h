#pragma once

#include <cstddef>

namespace kith {

// The memory of the machine or, if that is less, of the container, in bytes.
std::size_t MemoryLimit();

}  // namespace kith
