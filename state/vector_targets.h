// The instruction sets that Highway compiles the kernels for. Include it before any of its headers.
#pragma once

#define HWY_WANT_AVX3_DL
// The kernels keep vectors in structs, which those of Arm's SVE cannot be. NEON serves there.
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)

#include <hwy/targets.h>
