#pragma once

namespace kith {

const char* Version();

}  // namespace kith
