#include "base/log.h"

#include <unistd.h>

#include <cstdio>

#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

namespace kith {
namespace {

constexpr const char* kCommandPattern = "kith: %v";
constexpr const char* kServicePattern = "%Y-%m-%dT%H:%M:%S.%eZ %l: %v";

spdlog::logger& Logger() {
  static spdlog::logger logger = [] {
    spdlog::logger made("kith", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    made.set_pattern(kCommandPattern);
    return made;
  }();
  return logger;
}

}  // namespace

void SetLogStyle(LogStyle style) {
  Logger().set_pattern(style == LogStyle::kService ? kServicePattern : kCommandPattern,
                       spdlog::pattern_time_type::utc);
  Logger().set_level(style == LogStyle::kSilent ? spdlog::level::off : spdlog::level::info);
}

void LogLine(bool warning, std::string_view line) {
  ShowProgress("");
  Logger().log(warning ? spdlog::level::warn : spdlog::level::info, line);
}

void ShowProgress(std::string_view text) {
  static const bool terminal = isatty(STDERR_FILENO) != 0;
  if (terminal) fmt::print(stderr, "\r\x1b[K{}", text);
}

}  // namespace kith
