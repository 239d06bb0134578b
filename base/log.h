// Logs and the progress line, on standard error. Neither may hold an id or an attribute.
#pragma once

#include <string_view>
#include <utility>

#include <fmt/core.h>

namespace kith {

enum class LogStyle {
  kCommand,  // bare lines; the default
  kService,  // with a time and a level
  kJson,     // the same, as one object a line
  kSilent,
};

void SetLogStyle(LogStyle style);

void LogLine(bool warning, std::string_view line);

template <class... Args>
void Log(fmt::format_string<Args...> format, Args&&... args) {
  LogLine(false, fmt::format(format, std::forward<Args>(args)...));
}

template <class... Args>
void Warn(fmt::format_string<Args...> format, Args&&... args) {
  LogLine(true, fmt::format(format, std::forward<Args>(args)...));
}

// Shows what is under way on one line that the next call, or log line, replaces. Empty text
// clears it. Where standard error is no terminal, it logs a line now and then instead.
void ShowProgress(std::string_view text);

}  // namespace kith
