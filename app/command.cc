#include "app/command.h"

#include <csignal>

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include "base/parallel.h"
#include "stream/kafka/settings.h"
#include "study/channel/channel.h"
#include "study/town.h"

namespace kith {
namespace {

constexpr int kMaxThreads = 1024;

}  // namespace

std::vector<Listing>& AllCommands() {
  static std::vector<Listing> commands;
  return commands;
}

void DeclareThreads(Flags& flags) {
  flags.Add("--threads", "N",
            "How many threads compute (default: one per core, within the cgroup's limit)",
            [](const std::string& text) {
              int threads = 0;
              if (!absl::SimpleAtoi(text, &threads) || threads < 1 || threads > kMaxThreads) {
                return WrongCall("expected a number from 1 to {}", kMaxThreads);
              }
              LimitThreads(threads);
              return absl::OkStatus();
            });
}

void DeclarePartneredShare(Flags& flags, double& share) {
  flags.Number("--partnered-share", share, 0.01, 0.99,
               "The share of people who have a partner, where too few declare `single` to tell");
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
  flags.Text(
      "--token-file", "FILE", kafka.token_file,
      "For sasl.mechanism=OAUTHBEARER, a file with the token, which is read again each minute");
}

void DeclarePrefix(Flags& flags, KafkaSettings& kafka) {
  flags.Text("--prefix", "NAME", kafka.prefix,
             "What the names of Kith's topics and groups start with");
}

void DeclareTown(Flags& flags, TownOptions& town) {
  flags.Number("--people", town.people, 1, 10'000'000, "How many people live in the town");
  flags.Number("--days", town.days, 0, 20'000, "How many days to follow them for");
  flags.Number("--churn", town.churn, 0, 1, "The share of friendships that are replaced each day");
  flags.Number("--declaring", town.declaring, 0, 1,
               "The share of adults who declare a partner, or that they are single");
  flags.Switch("--steady", town.steady, "No couple forms or parts");
  flags.Number("--seed", town.seed, 0, std::numeric_limits<std::uint64_t>::max(),
               "The same seed gives the same town");
}

void DeclareChannel(Flags& flags, Channel& channel) {
  flags.Add("--beta", "N",
            "The channel's mean of two affinities: min, max, or an exponent such as 0 for the "
            "geometric mean (default -1)",
            [&channel](const std::string& text) {
              channel.beta = text == "min" ? -HUGE_VAL : HUGE_VAL;
              const bool valid =
                  text == "min" || text == "max" ||
                  (absl::SimpleAtod(text, &channel.beta) && !std::isnan(channel.beta));
              return valid ? absl::OkStatus() : WrongCall("expected min, max or a number");
            });
  flags.Number("--shape", channel.shape, 0.05, 20, "The shape of the affinities, a");
  flags.Number("--seed", channel.seed, 0, std::numeric_limits<std::uint64_t>::max(),
               "The same seed gives the same channel");
}

const std::atomic<bool>& CatchStopSignals() {
  static std::atomic<bool> stop = false;
  for (const int signal : {SIGTERM, SIGINT}) {
    std::ignore = std::signal(signal, [](int) { stop = true; });
  }
  return stop;
}

}  // namespace kith
