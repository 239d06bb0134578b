#include "base/parallel.h"
#include "stream/files/csv.h"
#include "stream/files/results.h"

namespace kith {

void WriteClosest(const Engine& engine, std::size_t most, OutputFolder& folder) {
  constexpr std::size_t kEgosPerChunk = 256;
  const Names& names = engine.state().names();
  const std::vector<ProfileId> egos = names.Sorted();
  const auto chunk = [&](std::size_t index) {
    std::string rows;
    const std::span<const ProfileId> rest = std::span(egos).subspan(index * kEgosPerChunk);
    for (const ProfileId ego : rest.first(std::min(rest.size(), kEgosPerChunk))) {
      const std::string cell = CsvCell(names[ego]);
      for (int rank = 0;
           const auto& [id, share] : engine.partners()->rankings().Closest(ego, most)) {
        fmt::format_to(std::back_inserter(rows), "{},{},{},{:.4f}\n", cell, ++rank,
                       CsvCell(names[id]), share);
      }
    }
    return rows;
  };
  folder.Write("closest.csv", [&](OutputFolder::Append append) {
    append("ego,rank,friend,share\n");
    ParallelInOrder((egos.size() + kEgosPerChunk - 1) / kEgosPerChunk, chunk, append);
  });
}

}  // namespace kith
