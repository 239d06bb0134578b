#include "base/log.h"

#include <unistd.h>

#include <atomic>
#include <cstdio>

#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include "base/text.h"

namespace kith {
namespace {

constexpr const char* kCommandPattern = "kith: %v";
constexpr const char* kServicePattern = "%Y-%m-%dT%H:%M:%S.%eZ %l: %v";
constexpr const char* kJsonPattern =
    R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l","message":%v})";

constexpr std::chrono::seconds kProgressInterval{10};

std::atomic<bool> json = false;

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
  json = style == LogStyle::kJson;
  const char* const plain = style == LogStyle::kService ? kServicePattern : kCommandPattern;
  Logger().set_pattern(json ? kJsonPattern : plain, spdlog::pattern_time_type::utc);
  Logger().set_level(style == LogStyle::kSilent ? spdlog::level::off : spdlog::level::info);
}

void LogLine(bool warning, std::string_view line) {
  ShowProgress("");
  Logger().log(warning ? spdlog::level::warn : spdlog::level::info,
               json ? AsJson(line) : std::string(line));
}

void ShowProgress(std::string_view text) {
  static const bool terminal = isatty(STDERR_FILENO) != 0;
  if (terminal) return fmt::print(stderr, "\r\x1b[K{}", text);
  if (text.empty()) return;
  static std::atomic last_logged = std::chrono::steady_clock::now();
  if (const auto now = std::chrono::steady_clock::now();
      now - last_logged.load() >= kProgressInterval) {
    last_logged = now;
    LogLine(false, text);
  }
}

}  // namespace kith
