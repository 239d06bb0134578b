#include "app/input_flags.h"

#include <algorithm>

#include <absl/strings/str_split.h>

#include "app/command.h"
#include "stream/codec/record.h"
#include "stream/files/event_files.h"

namespace kith {

void DeclareColumns(Flags& flags, Mappings& mappings) {
  flags
      .Add("--columns", "[NAME:]FIELD=COLUMN,...",
           "Which column or JSON field is which, as in a=user,b=friend; for the file or topic "
           "NAME, or for all",
           [&mappings](const std::string& text) { return mappings.Add(text); })
      .Repeated();
}

void DeclareInputTopics(Flags& flags, std::vector<std::string>& topics) {
  flags
      .Add("--input", "TOPIC",
           "Read this topic, which must exist (default: those that --columns names, or "
           "PREFIX.events)",
           [&topics](const std::string& list) {
             for (const absl::string_view topic : absl::StrSplit(list, ','))
               topics.emplace_back(topic);
             return absl::OkStatus();
           })
      .Repeated();
}

absl::Status SettleInputTopics(const Mappings& mappings, std::vector<std::string>& topics) {
  if (topics.empty()) topics = mappings.Sources();
  for (const std::string& source : mappings.Sources()) {
    if (std::ranges::find(topics, source) == topics.end()) {
      return WrongCall("--columns names the topic {}, and --input does not", source);
    }
  }
  if (topics.empty() && mappings.has_general()) return WrongCall("--columns needs an --input");
  for (const std::string& topic : topics) {
    KITH_ASSIGN_OR_RETURN(std::vector<Mapping> own, mappings.ForTopic(topic));
    KITH_RETURN_IF_ERROR(RecordReader::Create(std::move(own)).status());
  }
  return absl::OkStatus();
}

Flag& DeclareFileOptions(Flags& flags, EventFiles& input) {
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
        "JSON lines of events, or tables of friendships (a,b[,time][,op][,weight]) or profiles "
        "(id,...); "
        "plain, gzipped, or - for standard input");
  files("--interactions", FileRole::kInteractions,
        "A table of interactions: a,b,time[,kind][,weight]");
  files("--couples", FileRole::kCouples, "A table of known couples: a,b");
  files("--households", FileRole::kHouseholds, "A table of known households: id,household");
  DeclareColumns(flags, input.mappings);
  flags.Text("--encoding", "NAME", input.encoding,
             "The encoding of files that are not UTF-8, such as windows-1252");
  using namespace std::chrono_literals;
  flags.Choice("--time-unit", input.spelling.unit,
               {{"s", 1s}, {"ms", 1ms}, {"us", 1us}, {"ns", 1ns}},
               "The unit of times that a table gives as numbers (default s)");
  flags.Choice("--date-order", input.spelling.date_order,
               {{"dmy", DateOrder::kDayFirst}, {"mdy", DateOrder::kMonthFirst}},
               "How to read a date like 01/02/2026");
  flags.Switch("--skip-bad", input.skip_bad, "Report a bad line and go on, instead of stopping");
  return flags.Named("files");
}

absl::Status SettleFiles(const EventFiles& input) {
  if (std::ranges::none_of(input.files, [](const EventFiles::File& file) {
        return file.role == FileRole::kGraph || file.role == FileRole::kInteractions;
      })) {
    return WrongCall("a FILE is required");
  }
  for (const std::string& source : input.mappings.Sources()) {
    if (std::ranges::none_of(input.files, [&](const EventFiles::File& file) {
          return Mappings::NamesFile(source, file.path);
        })) {
      return WrongCall("--columns names {}, which is none of the files", source);
    }
  }
  return absl::OkStatus();
}

void DeclareFiles(Flags& flags, EventFiles& input) {
  DeclareFileOptions(flags, input);
  flags.Finally([&input] { return SettleFiles(input); });
}

}  // namespace kith
