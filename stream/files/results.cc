#include "stream/files/results.h"

#include <cmath>

#include "stream/codec/encoder.h"
#include "stream/files/csv.h"
#include "stream/files/pattern_files.h"

namespace kith {
namespace {

// One row for each profile that `rest` has more cells for.
void WriteTable(const Names& names, OutputFolder& folder, const std::string& name,
                std::string_view header,
                absl::FunctionRef<std::optional<std::string>(ProfileId)> rest) {
  folder.Write(name, [&](OutputFolder::Append append) {
    append(header);
    for (const ProfileId id : names.Sorted()) {
      if (const auto cells = rest(id)) append(fmt::format("{},{}\n", CsvCell(names[id]), *cells));
    }
  });
}

}  // namespace

void WriteVerdicts(const Engine& engine, OutputFolder& folder) {
  using Row = std::optional<std::string>;
  const Names& names = engine.state().names();
  if (const PartnerPublisher* partners = engine.options().partners ? engine.partners() : nullptr) {
    WriteTable(names, folder, "partners.csv", "ego,candidate,probability,verdict\n",
               [&](ProfileId id) -> Row {
                 const std::optional<PartnerVerdict>& row = (*partners)[id];
                 if (!row || engine.state().graph().lists().degree(id) == 0) return std::nullopt;
                 return fmt::format(
                     "{},{},{}", row->candidate == kNobody ? "" : CsvCell(names[row->candidate]),
                     row->probability ? fmt::format("{:.4f}", *row->probability) : "",
                     v1::PartnerVerdict::Verdict_Name(row->verdict));
               });
  }
  if (const HouseholdPublisher* households = engine.households()) {
    WriteTable(names, folder, "households.csv", "id,household,probability\n",
               [&](ProfileId id) -> Row {
                 const auto row = (*households)[id];
                 return row ? Row(fmt::format("{},{:.4f}", row->household, row->probability))
                            : std::nullopt;
               });
  }
  if (engine.patterns()) WritePatterns(engine.state(), *engine.patterns(), folder);
}

void WriteFriendships(const FriendLists& lists, absl::FunctionRef<std::string(ProfileId)> id_of,
                      const std::string& name, OutputFolder& folder) {
  std::vector<std::string> ids(lists.size());
  std::vector<ProfileId> order;
  for (ProfileId id = 0; id < lists.size(); ++id) {
    if (lists.degree(id) > 0) ids[order.emplace_back(id)] = id_of(id);
  }
  const auto by_id = [&](ProfileId a, ProfileId b) { return ids[a] < ids[b]; };
  std::ranges::sort(order, by_id);
  folder.Write(name, [&](OutputFolder::Append append) {
    append("a,b\n");
    for (const ProfileId id : order) {
      std::vector<ProfileId> later;
      for (const Friend& other : lists[id]) {
        if (by_id(id, other.id)) later.push_back(other.id);
      }
      std::ranges::sort(later, by_id);
      for (const ProfileId other : later)
        append(fmt::format("{},{}\n", CsvCell(ids[id]), CsvCell(ids[other])));
    }
  });
}

void WriteEigenvalues(std::span<const Eigenpair> spectrum, OutputFolder& folder) {
  folder.Write("eigenvalues.csv", [&](OutputFolder::Append append) {
    append("rank,eigenvalue\n");
    for (std::size_t i = 0; i < spectrum.size(); ++i) {
      const double value = spectrum[i].value;
      append(fmt::format("{},{:.6f}\n", i + 1, std::abs(value) < 5e-7 ? 0 : value));  // never -0
    }
  });
}

void WriteChanges(std::span<const v1::Change> changes, OutputFolder& folder) {
  folder.Write("changes.jsonl", [&](OutputFolder::Append append) {
    for (const v1::Change& change : changes) append(ToJson(change) + '\n');
  });
}

}  // namespace kith
