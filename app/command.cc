#include "app/command.h"

#include <csignal>
#include <map>

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include "base/memory.h"
#include "base/parallel.h"
#include "base/text.h"
#include "stream/engine/options.h"
#include "stream/files/event_files.h"
#include "stream/kafka/settings.h"
#include "study/town.h"

namespace kith {
namespace {

constexpr int kMaxThreads = 1024;
constexpr std::size_t kMaxEigenvectors = 2'000;

void DeclareOnly(Flags& flags, EngineOptions& options) {
  const auto parse = [&options, first = true](const std::string& list) mutable {
    if (std::exchange(first, false)) {
      options.ties = options.partners = options.households = options.patterns = options.spectrum =
          false;
    }
    const std::map<std::string, bool*> parts = {{"ties", &options.ties},
                                                {"partners", &options.partners},
                                                {"households", &options.households},
                                                {"patterns", &options.patterns},
                                                {"eigenvalues", &options.spectrum}};
    for (const std::string& word : std::vector<std::string>(absl::StrSplit(list, ','))) {
      const auto part = parts.find(Keyword(word));
      if (part == parts.end()) {
        return WrongCall("expected some of ties, partners, households, patterns, eigenvalues");
      }
      *part->second = true;
    }
    return absl::OkStatus();
  };
  flags
      .Add("--only", "LIST", "Compute only these: ties,partners,households,patterns,eigenvalues",
           parse)
      .Repeated();
}

}  // namespace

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

void DeclareEngine(Flags& flags, EngineOptions& options, std::string& model) {
  options.max_fit_bytes = MemoryLimit() / 2;
  DeclareOnly(flags, options);
  flags.Number("--margin", options.margin, 0, 0.25,
               "By how much a verdict must win to replace the last");
  flags.Number("--max-ego", options.max_ego, 1, kLargestMaxEgo,
               "Leave the dispersion of egos with more friends empty");
  flags.Number("--eigenvectors", options.eigenvectors, 0, kMaxEigenvectors,
               "How many eigenvectors to compute");
  flags.Switch("--opt-in", options.opt_in, "Withhold every profile until it consents");
  flags.Text("--model", "DIR", model, "A folder from `kith train`, in place of the default model");
  flags.Switch("--publish-at-risk", options.publish_at_risk,
               "Also report declared partners who have stopped ranking first");
  DeclareThreads(flags);
}

void DeclareThreads(Flags& flags) {
  flags.Add("--threads", "N", "How many threads compute (default: one per core)",
            [](const std::string& text) {
              int threads = 0;
              if (!absl::SimpleAtoi(text, &threads) || threads < 1 || threads > kMaxThreads) {
                return WrongCall("expected a number from 1 to {}", kMaxThreads);
              }
              LimitThreads(threads);
              return absl::OkStatus();
            });
}

void DeclareKafka(Flags& flags, KafkaSettings& kafka) {
  flags
      .Text("--brokers", "HOST:PORT", kafka.brokers,
            "Kafka's bootstrap servers, separated by commas")
      .Required();
  const auto parse = [&kafka](const std::string& lines) {
    for (const absl::string_view line : absl::StrSplit(lines, '\n', absl::SkipWhitespace())) {
      if (line.find('=') == absl::string_view::npos) return WrongCall("expected NAME=VALUE");
      kafka.options.push_back(absl::StrSplit(line, absl::MaxSplits('=', 1)));
    }
    return absl::OkStatus();
  };
  flags
      .Add("-X,--kafka-option", "NAME=VALUE", "An option for librdkafka, as for TLS or SASL", parse)
      .Repeated();
}

void DeclareTown(Flags& flags, TownOptions& town) {
  flags.Number("--people", town.people, 1, 10'000'000, "How many people live in the town");
  flags.Number("--days", town.days, 0, 20'000, "How many days to follow them for");
  flags.Number("--churn", town.churn, 0, 1, "The share of friendships that are replaced each day");
  flags.Switch("--steady", town.steady, "No couple forms or parts");
  flags.Number("--seed", town.seed, 0, std::numeric_limits<std::uint64_t>::max(),
               "The same seed gives the same town");
}

const std::atomic<bool>& CatchStopSignals() {
  static std::atomic<bool> stop = false;
  for (const int signal : {SIGTERM, SIGINT}) {
    std::ignore = std::signal(signal, [](int) { stop = true; });
  }
  return stop;
}

}  // namespace kith
