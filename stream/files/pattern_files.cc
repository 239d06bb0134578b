#include "stream/files/pattern_files.h"

#include <fmt/compile.h>

#include "base/log.h"
#include "base/parallel.h"
#include "infer/pattern/subgraphs.h"
#include "stream/engine/public_view.h"
#include "stream/files/csv.h"

namespace kith {
namespace {

constexpr std::size_t kEgosPerChunk = 32;
constexpr std::size_t kChunksPerProgress = 16;

// `cells` appends all of a row but the id, each cell with its comma. It runs on all cores.
void WriteRows(const State& state, OutputFolder& folder, const std::string& name,
               std::string_view columns, absl::FunctionRef<void(ProfileId, fmt::appender)> cells) {
  const std::vector<ProfileId> ids = PublicView(state).Profiles();
  const auto spell = [&](std::size_t chunk) {
    fmt::memory_buffer text;
    for (std::size_t i = chunk * kEgosPerChunk;
         i < std::min((chunk + 1) * kEgosPerChunk, ids.size()); ++i) {
      text.append(CsvCell(state.names()[ids[i]]));
      cells(ids[i], fmt::appender(text));
      text.push_back('\n');
    }
    return fmt::to_string(text);
  };
  folder.Write(name, [&](OutputFolder::Append append) {
    append(fmt::format("id,{}\n", columns));
    const std::size_t chunks = (ids.size() + kEgosPerChunk - 1) / kEgosPerChunk;
    std::size_t done = 0;
    ParallelInOrder(chunks, spell, [&](std::string_view rows) {
      append(rows);
      if (++done % kChunksPerProgress == 0) {
        ShowProgress(fmt::format("{}: {}%", name, 100 * done / chunks));
      }
    });
  });
}

void AppendNumbers(std::span<const double> numbers, fmt::appender out) {
  for (const double number : numbers) fmt::format_to(out, FMT_COMPILE(",{}"), number);
}

}  // namespace

void WritePatterns(const State& state, const PatternPublisher& patterns, OutputFolder& folder) {
  const std::string columns =
      fmt::format("pattern,friends,ties_among_friends,isolated_friends,groups{}",
                  patterns.has_model() ? ",cluster,weight" : "");
  WriteRows(state, folder, "patterns.csv", columns, [&](ProfileId id, fmt::appender out) {
    const PatternPublisher::Kind kind = *patterns.KindOf(id);
    const auto [shape, groups, weight] = patterns.NumbersOf(id);
    fmt::format_to(out, FMT_COMPILE(",{},{},{},{},{}"),
                   v1::PatternVerdict::Pattern_Name(kind.pattern), shape.friends, shape.ties,
                   shape.isolated, groups ? fmt::to_string(*groups) : "");
    if (weight) fmt::format_to(out, ",{},{}", kind.cluster ? *kind.cluster : "", *weight);
  });
}

void WriteFeatures(const State& state, OutputFolder& folder) {
  const EgoMeasurer measure(state, true);
  WriteRows(state, folder, "features.csv", fmt::to_string(fmt::join(kEgoFeatureNames, ",")),
            [&](ProfileId id, fmt::appender out) {
              if (state.graph().TooLarge(id)) {
                std::fill_n(out, kEgoFeatureNames.size(), ',');
              } else {
                AppendNumbers(measure(id), out);
              }
            });
}

void WriteSubgraphs(const State& state, OutputFolder& folder) {
  std::string columns = "friends";
  for (const SubgraphClass& each : kSubgraphClasses) columns += fmt::format(",{}", each.name);
  WriteRows(state, folder, "subgraphs.csv", columns, [&](ProfileId id, fmt::appender out) {
    const Circle& circle = state.graph().circle(id);
    fmt::format_to(out, FMT_COMPILE(",{}"), circle.friends());
    if (state.graph().TooLarge(id)) {
      std::fill_n(out, kSubgraphClasses.size(), ',');
    } else {
      AppendNumbers(FrequenciesOf(CountSubgraphs(circle)), out);
    }
  });
}

}  // namespace kith
