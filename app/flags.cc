#include "app/flags.h"

#include <algorithm>

namespace kith {

Flag& Flags::Switch(std::string name, bool& target, std::string help) {
  return Add(std::move(name), "", std::move(help), [&target](const std::string&) {
    target = true;
    return absl::OkStatus();
  });
}

Flag& Flags::Text(std::string name, std::string value_name, std::string& target, std::string help) {
  if (!target.empty()) help += fmt::format(" (default {})", target);
  return Add(std::move(name), std::move(value_name), std::move(help),
             [&target](const std::string& text) {
               target = text;
               return text.empty() ? WrongCall("expected a value") : absl::OkStatus();
             });
}

Flag& Flags::Span(std::string name, Duration& target, std::string help) {
  if (target > Duration::zero()) help += fmt::format(" (default {}s)", Seconds(target));
  return Add(std::move(name), "SPAN", std::move(help), [&target](const std::string& text) {
    const std::optional<Duration> span = ParseDuration(text);
    target = span.value_or(target);
    return span ? absl::OkStatus()
                : WrongCall("expected a span with its unit, such as 30s, 12h or 1d");
  });
}

Flag& Flags::Moment(std::string name, std::optional<Time>& target, std::string help) {
  return Add(std::move(name), "TIME", std::move(help), [&target](const std::string& text) {
    KITH_ASSIGN_OR_RETURN(target, ParseTime(text));
    return absl::OkStatus();
  });
}

absl::Status Flags::Finish() const {
  for (const auto& check : checks_) KITH_RETURN_IF_ERROR(check());
  return absl::OkStatus();
}

Flag& Flags::Named(std::string_view name) { return *std::ranges::find(flags_, name, &Flag::name); }

}  // namespace kith
