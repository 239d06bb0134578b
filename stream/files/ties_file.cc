// ties.csv has two rows per friendship, so its rows are computed and spelt on all cores.
#include <fmt/compile.h>

#include "base/parallel.h"
#include "base/sort.h"
#include "stream/engine/public_view.h"
#include "stream/files/csv.h"
#include "stream/files/results.h"

namespace kith {
namespace {

constexpr std::size_t kRowsPerChunk = 4096;

class TieRows {
 public:
  TieRows(const State& state, std::span<const Measure> more)
      : state_(state),
        view_(state),
        more_(more),
        egos_(state.names().Sorted()),
        profiles_(state.names().size()) {
    ParallelFor(profiles_.size(), 4096, [&](std::size_t index) {
      const auto id = static_cast<ProfileId>(index);
      profiles_[id] = {CsvCell(state.names()[id]), 0, view_.Shows(id)};
    });
    std::size_t rows = 0;
    for (std::uint32_t rank = 0; rank < egos_.size(); ++rank) {
      const ProfileId id = egos_[rank];
      profiles_[id].rank = rank;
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
      PrefetchAfter(rank);
      AppendEgo(egos_[rank], text);
    }
    return fmt::to_string(text);
  }

 private:
  struct Listed {
    std::string cell;
    std::uint32_t rank = 0;
    bool shown = false;
  };

  // Small circles lie all over memory, and waiting for them would take longer than the work.
  [[gnu::always_inline]] void PrefetchAfter(std::size_t rank) const {
    if (rank + 3 >= egos_.size()) return;
    const Graph& graph = state_.graph();
    __builtin_prefetch(&graph.circle(egos_[rank + 3]));
    __builtin_prefetch(&profiles_[egos_[rank + 3]]);
    __builtin_prefetch(graph.lists()[egos_[rank + 3]].data());
    __builtin_prefetch(graph.circle(egos_[rank + 2]).counts().data());
    __builtin_prefetch(graph.circle(egos_[rank + 2]).rows().Row(0));
    for (const Friend& other : graph.lists()[egos_[rank + 1]]) {
      __builtin_prefetch(&profiles_[other.id]);
    }
  }

  void AppendEgo(ProfileId ego, fmt::memory_buffer& text) const {
    if (!profiles_[ego].shown) return;
    const std::span<const Friend> friends = state_.graph().lists()[ego];
    std::vector<std::uint64_t> keyed(friends.size());
    for (Slot slot = 0; slot < friends.size(); ++slot) {
      keyed[slot] = std::uint64_t{profiles_[friends[slot].id].rank} << 32 | slot;
    }
    SortNumbers(keyed);
    const std::vector<Slot> order(keyed.begin(), keyed.end());

    TieMeasures measures(state_, ego, order);
    const std::vector<double>& recursive = measures[Measure::kRecursive3];
    const auto out = fmt::appender(text);
    for (const Slot slot : order) {
      const Listed& other = profiles_[friends[slot].id];
      if (!other.shown) continue;
      const PublicTie tie = view_.TieAt(ego, slot);
      fmt::format_to(out, FMT_COMPILE("{},{},{},"), profiles_[ego].cell, other.cell,
                     tie.embeddedness);
      if (tie.dispersion) {
        fmt::format_to(out, FMT_COMPILE("{},{}"), *tie.dispersion, recursive[slot]);
      } else {
        text.push_back(',');
      }
      for (const Measure measure : more_) {
        text.push_back(',');
        if (tie.dispersion || !IsDispersion(measure)) {
          fmt::format_to(out, FMT_COMPILE("{}"), measures[measure][slot]);
        }
      }
      text.push_back('\n');
    }
  }

  const State& state_;
  PublicView view_;
  std::span<const Measure> more_;
  std::vector<ProfileId> egos_;
  std::vector<Listed> profiles_;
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
