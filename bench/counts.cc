// Times the live counts alone, with no files, facts or verdicts around them.
//
//   counts EDGES.csv MAX_EGO PHASE...
//
// The phase STEP:COUNT applies the next COUNT rows, STEP at a time, and `recount` counts every
// circle again. Each prints its seconds, the memory gained so far, and the sums of the squares of
// embeddedness and of dispersion. Every row must be a real change.
#include <absl/strings/str_split.h>

#include "base/log.h"
#include "base/machine.h"
#include "state/graph.h"
#include "state/names.h"
#include "state/recount.h"
#include "stream/files/event_files.h"

namespace kith {
namespace {

using Changes = std::span<const FriendshipChange>;

void Apply(Graph& graph, const std::string& phase, Changes& rest) {
  const std::pair<std::string, std::string> numbers = absl::StrSplit(phase, ':');
  const std::size_t step = std::stoul(numbers.first);
  ProfileSet touched;
  for (std::size_t left = std::stoul(numbers.second); left > 0; touched.Clear()) {
    const std::size_t count = std::min(left, step);
    graph.Apply(rest.first(count), touched);
    rest = rest.subspan(count);
    left -= count;
  }
}

absl::Status Measure(const std::string& path, std::uint32_t max_ego, std::span<char*> phases) {
  Names names;
  std::vector<FriendshipChange> changes;
  KITH_RETURN_IF_ERROR(ReadEvents({.files = {{path}}}, [&](const Event& event) {
    changes.push_back({names.Intern(event.id), names.Intern(event.other),
                       event.kind == Event::Kind::kFriendshipCreated ? 1 : -1});
  }));

  ProfileSet everyone;
  for (ProfileId id = 0; id < names.size(); ++id) everyone.Insert(id);

  const std::size_t before = ResidentMemory();
  Graph graph(max_ego);
  for (ProfileId id = 0; id < names.size(); ++id) graph.AddProfile(true);
  Changes rest = changes;
  for (const std::string phase : phases) {
    std::vector<Circle> recounted(phase == "recount" ? names.size() : 0);
    const auto began = std::chrono::steady_clock::now();
    if (phase == "recount") {
      RecountCircles(graph.lists(), everyone, max_ego, recounted);
    } else {
      Apply(graph, phase, rest);
    }
    const double seconds = Seconds(std::chrono::steady_clock::now() - began);
    std::uint64_t embeddedness = 0;
    std::uint64_t dispersion = 0;
    for (ProfileId id = 0; id < names.size(); ++id) {
      for (const TieCounts tie : (recounted.empty() ? graph.circle(id) : recounted[id]).counts()) {
        embeddedness += std::uint64_t{tie.embeddedness} * tie.embeddedness;
        dispersion += std::uint64_t{tie.dispersion} * tie.dispersion;
      }
    }
    fmt::print("{} {} {} {}\n", seconds, ResidentMemory() - before, embeddedness, dispersion);
  }
  return absl::OkStatus();
}

}  // namespace
}  // namespace kith

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  if (argc < 4) return 2;
  const absl::Status status = kith::Measure(
      argv[1], static_cast<std::uint32_t>(std::stoul(argv[2])), std::span(argv, argc).subspan(3));
  if (!status.ok()) kith::Warn("{}", kith::MessageOf(status));
  return status.ok() ? 0 : 1;
}
