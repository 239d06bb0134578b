// ties.csv has two rows per friendship, so its rows are computed and spelt on all cores.
#include <algorithm>

#include <fmt/compile.h>

#include "base/parallel.h"
#include "stream/engine/tie_publisher.h"
#include "stream/files/csv.h"
#include "stream/files/results.h"

namespace kith {
namespace {

constexpr std::size_t kRowsPerChunk = 4096;

class TieRows {
 public:
  TieRows(const State& state, std::span<const Measure> more)
      : state_(state),
        more_(more),
        egos_(state.names().Sorted()),
        ranks_(state.names().size()),
        cells_(ranks_.size()),
        consents_(ranks_.size()) {
    std::size_t rows = 0;
    for (std::uint32_t rank = 0; rank < egos_.size(); ++rank) {
      const ProfileId id = egos_[rank];
      ranks_[id] = rank;
      cells_[id] = CsvCell(state.names()[id]);
      consents_[id] = state.facts().Consents(id) ? 1 : 0;
      rows += state.graph().lists().degree(id);
      if (rows < kRowsPerChunk && rank + 1 < egos_.size()) continue;
      chunk_starts_.push_back(rank + 1);
      rows = 0;
    }
  }

  std::size_t chunks() const { return chunk_starts_.size() - 1; }

  std::string Chunk(std::size_t index) const {
    fmt::memory_buffer text;
    for (std::size_t rank = chunk_starts_[index]; rank < chunk_starts_[index + 1]; ++rank) {
      AppendEgo(egos_[rank], text);
    }
    return fmt::to_string(text);
  }

 private:
  void AppendEgo(ProfileId ego, fmt::memory_buffer& text) const {
    const std::span<const Friend> friends = state_.graph().lists()[ego];
    std::vector<std::uint64_t> keyed(friends.size());
    for (Slot slot = 0; slot < friends.size(); ++slot) {
      keyed[slot] = std::uint64_t{ranks_[friends[slot].id]} << 32 | slot;
    }
    std::ranges::sort(keyed);
    const std::vector<Slot> order(keyed.begin(), keyed.end());

    TieMeasures measures(state_, ego, order);
    const std::vector<double>& recursive = measures[Measure::kRecursive3];
    const bool shows_own = ShowsDispersion(state_, ego, ego);
    const auto out = fmt::appender(text);
    for (const Slot slot : order) {
      const ProfileId other = friends[slot].id;
      const TieCounts tie = state_.graph().circle(ego).counts()[slot];
      const bool shows = shows_own && consents_[other] != 0;
      fmt::format_to(out, FMT_COMPILE("{},{},{},"), cells_[ego], cells_[other], tie.embeddedness);
      if (shows) {
        fmt::format_to(out, FMT_COMPILE("{},{}"), tie.dispersion, recursive[slot]);
      } else {
        text.push_back(',');
      }
      for (const Measure measure : more_) {
        text.push_back(',');
        // How often two people talk is as private as their dispersion.
        if (shows || measure <= Measure::kJaccard) {
          fmt::format_to(out, FMT_COMPILE("{}"), measures[measure][slot]);
        }
      }
      text.push_back('\n');
    }
  }

  const State& state_;
  std::span<const Measure> more_;
  std::vector<ProfileId> egos_;
  std::vector<std::uint32_t> ranks_;
  std::vector<std::string> cells_;
  std::vector<std::uint8_t> consents_;
  std::vector<std::size_t> chunk_starts_ = {0};
};

}  // namespace

void WriteTies(const State& state, std::span<const Measure> more, OutputFolder& folder) {
  folder.Write("ties.csv", [&](OutputFolder::Append append) {
    append("ego,friend,embeddedness,dispersion,recursive_dispersion");
    for (const Measure measure : more) append(fmt::format(",{}", NameOf(measure)));
    append("\n");
    const TieRows rows(state, more);
    ParallelInOrder(rows.chunks(), [&](std::size_t index) { return rows.Chunk(index); }, append);
  });
}

}  // namespace kith
