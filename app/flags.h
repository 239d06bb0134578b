// A command's options, described without CLI11, whose header is slow to compile.
#pragma once

#include <charconv>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "base/status.h"
#include "base/time.h"

namespace kith {

struct Flag {
  // Called once for each value given. An error says what was expected.
  using Parser = std::function<absl::Status(const std::string&)>;

  Flag& Required() {
    required = true;
    return *this;
  }
  Flag& Repeated() {
    repeated = true;
    return *this;
  }

  std::string name;        // "--out", "-X,--kafka-option", or a bare word for a positional one
  std::string value_name;  // empty for a switch
  std::string help;
  Parser parse;
  bool required = false, repeated = false;
};

class Flags {
 public:
  Flag& Add(std::string name, std::string value_name, std::string help, Flag::Parser parse) {
    return flags_.emplace_back(
        Flag{std::move(name), std::move(value_name), std::move(help), std::move(parse)});
  }

  Flag& Switch(std::string name, bool& target, std::string help);
  Flag& Text(std::string name, std::string value_name, std::string& target, std::string help);
  Flag& Span(std::string name, Duration& target, std::string help);
  Flag& Moment(std::string name, std::optional<Time>& target, std::string help);

  template <class T>
  Flag& Number(std::string name, T& target, std::type_identity_t<T> least,
               std::type_identity_t<T> most, std::string help) {
    if (target >= least) help += fmt::format(" (default {})", target);
    return Add(
        std::move(name), "N", std::move(help), [&target, least, most](const std::string& text) {
          const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), target);
          const bool valid =
              error == std::errc() && *end == '\0' && target >= least && target <= most;
          return valid ? absl::OkStatus()
                       : WrongCall("expected a number from {} to {}", least, most);
        });
  }

  template <class T>
  Flag& Choice(std::string name, T& target,
               const std::vector<std::pair<std::string, std::type_identity_t<T>>>& choices,
               std::string help) {
    std::string words;
    for (const auto& choice : choices) words += (words.empty() ? "" : "|") + choice.first;
    return Add(std::move(name), words, std::move(help),
               [&target, choices, words](const std::string& text) {
                 for (const auto& [word, value] : choices) {
                   if (word != text) continue;
                   target = value;
                   return absl::OkStatus();
                 }
                 return WrongCall("expected {}", words);
               });
  }

  // Adds a check of several options, for when all have their values.
  void Finally(std::function<absl::Status()> check) { checks_.push_back(std::move(check)); }
  absl::Status Finish() const;

  Flag& Named(std::string_view name);
  const std::vector<Flag>& all() const { return flags_; }

 private:
  std::vector<Flag> flags_;
  std::vector<std::function<absl::Status()>> checks_;
};

}  // namespace kith
