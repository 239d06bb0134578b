#include "base/log.h"

#include <unistd.h>

#include <cstdio>

#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

namespace kith {
namespace {

spdlog::logger& Logger() {
  static spdlog::logger logger = [] {
    spdlog::logger made("kith", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    made.set_pattern("kith: %v");
    return made;
  }();
  return logger;
}

}  // namespace

void LogAsService() {
  Logger().set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %l: %v", spdlog::pattern_time_type::utc);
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
