// Bad input and a failing environment are a Status. A broken invariant stops the process.
#pragma once

#include <utility>

#include <absl/status/status.h>
#include <absl/status/statusor.h>
#include <fmt/core.h>

#define KITH_RETURN_IF_ERROR(expression)                              \
  do {                                                                \
    if (absl::Status kith_status = (expression); !kith_status.ok()) { \
      return kith_status;                                             \
    }                                                                 \
  } while (false)

#define KITH_JOIN_AGAIN(a, b) a##b
#define KITH_JOIN(a, b) KITH_JOIN_AGAIN(a, b)
// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define KITH_ASSIGN_OR_RETURN(target, expression)        \
  auto KITH_JOIN(kith_result_, __LINE__) = (expression); \
  if (!KITH_JOIN(kith_result_, __LINE__).ok()) {         \
    return KITH_JOIN(kith_result_, __LINE__).status();   \
  }                                                      \
  target = *std::move(KITH_JOIN(kith_result_, __LINE__))
// NOLINTEND(bugprone-macro-parentheses)

namespace kith {

// The data is at fault.
template <class... Args>
absl::Status BadInput(fmt::format_string<Args...> format, Args&&... args) {
  return absl::DataLossError(fmt::format(format, std::forward<Args>(args)...));
}

// The command line is at fault: exit status 2.
template <class... Args>
absl::Status WrongCall(fmt::format_string<Args...> format, Args&&... args) {
  return absl::InvalidArgumentError(fmt::format(format, std::forward<Args>(args)...));
}

// Trying again will not help until somebody acts.
template <class... Args>
absl::Status Failure(fmt::format_string<Args...> format, Args&&... args) {
  return absl::FailedPreconditionError(fmt::format(format, std::forward<Args>(args)...));
}

// Trying again may help.
template <class... Args>
absl::Status Unavailable(fmt::format_string<Args...> format, Args&&... args) {
  return absl::UnavailableError(fmt::format(format, std::forward<Args>(args)...));
}

inline std::string MessageOf(const absl::Status& status) { return std::string(status.message()); }

}  // namespace kith
