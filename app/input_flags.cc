#include "app/command.h"
#include "stream/files/event_files.h"

namespace kith {

void DeclareFiles(Flags& flags, EventFiles& input) {
  const auto files = [&](std::string name, FileRole role, std::string help) -> Flag& {
    return flags
        .Add(std::move(name), "FILE", std::move(help),
             [&input, role](const std::string& path) {
               input.files.push_back({path, role});
               return absl::OkStatus();
             })
        .Repeated();
  };
  files("files", FileRole::kGraph,
        "JSON lines of events, or tables of friendships (a,b[,time][,op]) or profiles (id,...); "
        "plain, gzipped, or - for standard input")
      .Required();
  files("--interactions", FileRole::kInteractions, "A table of interactions: a,b,time[,kind]");
  files("--couples", FileRole::kCouples, "A table of known couples: a,b");
  files("--households", FileRole::kHouseholds, "A table of known households: id,household");
  using namespace std::chrono_literals;
  flags.Choice("--time-unit", input.spelling.unit,
               {{"s", 1s}, {"ms", 1ms}, {"us", 1us}, {"ns", 1ns}},
               "The unit of times that a table gives as numbers (default s)");
  flags.Choice("--date-order", input.spelling.date_order,
               {{"dmy", DateOrder::kDayFirst}, {"mdy", DateOrder::kMonthFirst}},
               "How to read a date like 01/02/2026");
  flags.Switch("--skip-bad", input.skip_bad, "Report a bad line and go on, instead of stopping");
}

}  // namespace kith
