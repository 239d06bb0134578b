// Picks the subcommand, and fills its options from the command line, a TOML file and the
// environment, in that order of precedence.
#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include <CLI/CLI.hpp>
#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include "app/command.h"
#include "app/config_file.h"
#include "app/out_of_memory.h"
#include "base/log.h"
#include "base/machine.h"
#include "base/parallel.h"
#include "base/version.h"

namespace kith {
namespace {

constexpr int kDone = 0, kFailed = 1, kWrongCall = 2;

void PrintUsage(std::FILE* stream) {
  fmt::print(stream,
             "Kith tells you who belongs together in a social graph, as it changes.\n\n"
             "Usage: kith COMMAND [OPTIONS]\n\n");
  std::ranges::sort(AllCommands(), {}, &Listing::place);
  for (const Listing& command : AllCommands()) {
    fmt::print(stream, "  {:<12}{}\n", command.name, command.summary);
  }
  fmt::print(stream, "\nTry `kith demo`, or `kith COMMAND --help`.\n");
}

// Shows an option's value and whether it is required, and not its variable or its count.
class HelpFormat : public CLI::Formatter {
  std::string make_option_opts(const CLI::Option* option) const override {
    const std::string value = option->get_type_size() == 0 ? "" : " " + option->get_type_name();
    return value + (option->get_required() ? " (required)" : "");
  }
};

bool HasOption(const Flags& flags, const std::string& name) {
  return std::ranges::any_of(flags.all(), [&](const Flag& flag) {
    return flag.name == name || flag.name.ends_with("--" + name) ||
           flag.name.starts_with("-" + name + ",");
  });
}

// One file serves all commands: each takes its own options, and refuses what none of them has.
class TomlFormat : public CLI::ConfigBase {
 public:
  explicit TomlFormat(const Flags& flags) : flags_(flags) {}

 private:
  std::vector<CLI::ConfigItem> from_config(std::istream& file) const override {
    const absl::StatusOr<std::vector<ConfigEntry>> entries = ReadConfig(file);
    if (!entries.ok()) throw CLI::ConfigError(MessageOf(entries.status()));
    std::vector<CLI::ConfigItem> items;
    for (const auto& [name, values] : *entries) {
      if (HasOption(flags_, name)) {
        if (!values.empty()) items.push_back({{}, name, values});
      } else if (!IsAnyCommands(name)) {
        throw CLI::ConfigError(fmt::format("--config: there is no option `{}`", name));
      }
    }
    return items;
  }

  static bool IsAnyCommands(const std::string& name) {
    return std::ranges::any_of(AllCommands(), [&](const Listing& listing) {
      const std::unique_ptr<Command> command = listing.make();
      Flags flags;
      command->Declare(flags);
      return HasOption(flags, name);
    });
  }

  const Flags& flags_;
};

CLI::Option* AddOption(CLI::App& app, const Flag& flag) {
  CLI::Option* option =
      flag.value_name.empty() ? app.add_flag(flag.name, flag.help) : app.add_option(flag.name);
  option->description(flag.help)->required(flag.required);
  if (!flag.value_name.empty()) option->type_name(flag.value_name);
  if (flag.repeated) {
    option->expected(1, -1)->allow_extra_args(option->get_positional())->take_all();
  }
  if (!option->get_positional()) {
    option->envname("KITH_" + absl::AsciiStrToUpper(
                                  absl::StrReplaceAll(option->get_lnames().front(), {{"-", "_"}})));
  }
  return option;
}

// Throws what CLI11 does.
absl::Status ParseCommandLine(CLI::App& app, const Flags& flags, int argc, char** argv) {
  std::vector<CLI::Option*> options;
  for (const Flag& flag : flags.all()) options.push_back(AddOption(app, flag));
  const char* const config = std::getenv("KITH_CONFIG");
  app.set_config("--config", config ? config : "",
                 "A TOML file of these options, as `name = value`", config != nullptr)
      ->type_name("FILE");
  app.config_formatter(std::make_shared<TomlFormat>(flags));
  app.allow_config_extras(CLI::config_extras_mode::error);
  app.footer("Each option can also be set as a variable: --max-ego as KITH_MAX_EGO.");
  app.formatter(std::make_shared<HelpFormat>());
  app.parse(argc, argv);

  for (std::size_t i = 0; i < options.size(); ++i) {
    const Flag& flag = flags.all()[i];
    if (options[i]->empty() || (flag.value_name.empty() && !options[i]->as<bool>())) continue;
    if (!flag.repeated && !flag.value_name.empty() && options[i]->count() > 1) {
      return WrongCall("{} is given twice", flag.name);
    }
    for (const std::string& value : options[i]->results()) {
      if (const absl::Status status = flag.parse(value); !status.ok()) {
        return WrongCall("{}: {}", options[i]->get_name(), MessageOf(status));
      }
    }
  }
  return flags.Finish();
}

int Execute(const Listing& listing, Command& command, int argc, char** argv) {
  // More threads than the quota would all be throttled together.
  if (const auto cores = CpuLimit()) LimitThreads(*cores);
  Flags flags;
  command.Declare(flags);
  CLI::App app(std::string(listing.summary), fmt::format("kith {}", listing.name));
  absl::Status status;
  try {
    status = ParseCommandLine(app, flags, argc, argv);
  } catch (const CLI::CallForHelp&) {
    fmt::print("{}", app.help());
    return kDone;
  } catch (const CLI::Error& error) {
    status = WrongCall("{}", error.what());
  }
  if (status.ok()) status = command.Run();
  ShowProgress("");
  if (status.ok() && std::fflush(stdout) != 0) status = Failure("cannot write to standard output");
  if (status.ok()) return kDone;
  const bool wrong_call = absl::IsInvalidArgument(status);
  Warn("{}{}", MessageOf(status),
       wrong_call ? fmt::format(". See `kith {} --help`", listing.name) : "");
  return wrong_call ? kWrongCall : kFailed;
}

int Main(int argc, char** argv) {
  const std::string_view word = argc > 1 ? argv[1] : "";
  if (word == "--version") {
    fmt::print("kith {}\n", Version());
    return kDone;
  }
  const auto listing = std::ranges::find(AllCommands(), word, &Listing::name);
  if (listing != AllCommands().end()) {
    const std::unique_ptr<Command> command = listing->make();
    const int code = Execute(*listing, *command, argc - 1, argv + 1);
    // Freeing a large graph takes long, and a fit may still be running.
    std::ignore = std::fflush(nullptr);
    std::_Exit(code);
  }
  const bool asked = word == "--help" || word == "-h" || word == "help";
  if (!asked && !word.empty()) Warn("there is no command `{}`", word);
  PrintUsage(asked ? stdout : stderr);
  return asked ? kDone : kWrongCall;
}

}  // namespace
}  // namespace kith

int main(int argc, char** argv) {
  kith::ReportRunningOutOfMemory();
  try {
    return kith::Main(argc, argv);
  } catch (const std::exception& error) {
    std::ignore = std::fprintf(stderr, "kith: %s\n", error.what());
    return kith::kFailed;
  }
}
