// A parser refuses a whole document for one value that it does not like. That must not cost a
// record its other fields.
#pragma once

#include <string>
#include <string_view>

namespace kith {

// Stands for a value that is there and cannot be read. It is no character that text may hold.
inline constexpr std::string_view kUnreadableValue = "\uffff";

// The same JSON, with quotes around each number that no 64 bits can hold, and kUnreadableValue for
// each string that is not Unicode and for whatever is nested too deep. Broken syntax stays broken.
std::string MendJson(std::string_view json);

}  // namespace kith
