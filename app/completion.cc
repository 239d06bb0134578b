#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include "app/command.h"

namespace kith {
namespace {

// Calls visit(long name, flag) for each option.
template <class Visit>
void ForEachOption(const Listing& listing, Visit visit) {
  const std::unique_ptr<Command> command = listing.make();
  Flags flags;
  command->Declare(flags);
  flags.Add("--config", "FILE", "A TOML file of these options", nullptr);
  flags.Add("--help", "", "List the options", nullptr);
  for (const Flag& flag : flags.all()) {
    if (const std::size_t dashes = flag.name.find("--"); dashes != std::string::npos)
      visit(flag.name.substr(dashes + 2), flag);
  }
}

// The words that an option takes, if it lists them.
std::string Words(const Flag& flag) {
  return flag.value_name.find('|') == std::string::npos
             ? ""
             : absl::StrReplaceAll(flag.value_name, {{"|", " "}});
}

std::string Quoted(std::string_view text) {
  return "'" + absl::StrReplaceAll(std::string(text), {{"'", "'\\''"}}) + "'";
}

std::string ForBash() {
  std::string commands;
  std::string values;
  std::string options;
  for (const Listing& listing : AllCommands()) {
    commands += fmt::format(" {}", listing.name);
    options += fmt::format("    {},*,-*) words='", listing.name);
    ForEachOption(listing, [&](const std::string& name, const Flag& flag) {
      options += " --" + name;
      if (!Words(flag).empty())
        values += fmt::format("    {},--{},*) words='{}' ;;\n", listing.name, name, Words(flag));
    });
    options += "' ;;\n";
  }
  return fmt::format(R"(_kith() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} words=
  ((COMP_CWORD == 1)) && words='{}'
  case ${{COMP_WORDS[1]}},${{COMP_WORDS[COMP_CWORD - 1]}},$word in
{}{}  esac
  COMPREPLY=($(compgen -W "$words" -- "$word"))
}}
complete -o default -F _kith kith
)",
                     commands, values, options);
}

std::string ForZsh() {
  return "#compdef kith\nautoload -U bashcompinit && bashcompinit\n" + ForBash();
}

std::string ForFish() {
  std::string script;
  for (const Listing& listing : AllCommands()) {
    script += fmt::format("complete -c kith -f -n __fish_use_subcommand -a {} -d {}\n",
                          listing.name, Quoted(listing.summary));
    ForEachOption(listing, [&](const std::string& name, const Flag& flag) {
      const std::string takes = Words(flag).empty() ? " -r" : " -x -a " + Quoted(Words(flag));
      script +=
          fmt::format("complete -c kith -n '__fish_seen_subcommand_from {}' -l {}{} -d {}\n",
                      listing.name, name, flag.value_name.empty() ? "" : takes, Quoted(flag.help));
    });
  }
  return script;
}

class CompletionCommand final : public Command {
 public:
  void Declare(Flags& flags) override {
    flags
        .Choice("shell", script_, {{"bash", ForBash}, {"zsh", ForZsh}, {"fish", ForFish}},
                "The shell to write it for")
        .Required();
  }

  absl::Status Run() override {
    std::ranges::sort(AllCommands(), {}, &Listing::place);
    fmt::print("{}", script_());
    return absl::OkStatus();
  }

 private:
  std::string (*script_)() = ForBash;
};

const Listed<CompletionCommand> kCompletionListed(200, "completion",
                                                  "Print a shell's completion script");

}  // namespace
}  // namespace kith
