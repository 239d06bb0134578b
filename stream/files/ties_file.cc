// ties.csv has two rows per friendship, so its rows are computed and spelt on all cores.
#include <algorithm>

#include <fmt/compile.h>

#include "base/parallel.h"
#include "state/recursive_dispersion.h"
#include "stream/engine/tie_publisher.h"
#include "stream/files/csv.h"
#include "stream/files/results.h"

namespace kith {
namespace {

constexpr std::size_t kRowsPerChunk = 4096;

class TieRows {
 public:
  explicit TieRows(const State& state)
      : state_(state),
        egos_(state.names().Sorted()),
        ranks_(state.names().size()),
        cells_(ranks_.size()) {
    std::size_t rows = 0;
    for (std::uint32_t rank = 0; rank < egos_.size(); ++rank) {
      const ProfileId id = egos_[rank];
      ranks_[id] = rank;
      cells_[id] = CsvCell(state.names()[id]);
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
    for (Slot slot = 0; slot < friends.size(); ++slot)
      keyed[slot] = std::uint64_t{ranks_[friends[slot].id]} << 32 | slot;
    std::ranges::sort(keyed);
    const std::vector<Slot> order(keyed.begin(), keyed.end());

    const Circle& circle = state_.graph().circle(ego);
    const std::vector<double> recursive = ShowsDispersion(state_, ego, ego)
                                              ? RecursiveDispersion(circle, order)
                                              : std::vector<double>();
    for (std::size_t place = 0; place < order.size(); ++place) {
      const ProfileId other = friends[order[place]].id;
      const TieCounts tie = circle.counts()[order[place]];
      if (ShowsDispersion(state_, ego, other)) {
        fmt::format_to(fmt::appender(text), FMT_COMPILE("{},{},{},{},{}\n"), cells_[ego],
                       cells_[other], tie.embeddedness, tie.dispersion, recursive[place]);
      } else {
        fmt::format_to(fmt::appender(text), FMT_COMPILE("{},{},{},,\n"), cells_[ego], cells_[other],
                       tie.embeddedness);
      }
    }
  }

  const State& state_;
  std::vector<ProfileId> egos_;
  std::vector<std::uint32_t> ranks_;
  std::vector<std::string> cells_;
  std::vector<std::size_t> chunk_starts_ = {0};
};

}  // namespace

void WriteTies(const State& state, OutputFolder& folder) {
  folder.Write("ties.csv", [&](OutputFolder::Append append) {
    append("ego,friend,embeddedness,dispersion,recursive_dispersion\n");
    const TieRows rows(state);
    ParallelInOrder(rows.chunks(), [&](std::size_t index) { return rows.Chunk(index); }, append);
  });
}

}  // namespace kith
