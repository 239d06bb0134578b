#include "stream/files/pattern_history.h"

#include <algorithm>
#include <map>
#include <numeric>

#include <fmt/format.h>

#include "base/text.h"
#include "infer/pattern/model.h"
#include "stream/engine/public_view.h"
#include "stream/files/csv.h"

namespace kith {
namespace {

constexpr std::size_t kNoGroup = ~std::size_t{0};

struct Groups {
  std::vector<std::string> names;
  std::vector<std::size_t> of;  // by profile
};

// Values are the same if their folded forms are. Each goes by its first spelling in byte order.
Groups GroupBy(const State& state, const std::string& attribute) {
  struct Group {
    std::string name;
    std::vector<ProfileId> members;
  };
  std::map<std::string, Group> by_value;
  for (ProfileId id = 0; id < state.names().size(); ++id) {
    if (!state.facts().Consents(id)) continue;
    const std::vector<Attribute>& known = state.facts().profile(id).attributes;
    const auto found = std::ranges::find(known, attribute, &Attribute::name);
    const std::string value = found == known.end() || attribute.empty() ? "" : found->value;
    Group& group = by_value[Folded(value)];
    if (group.members.empty() || value < group.name) group.name = value;
    group.members.push_back(id);
  }

  std::vector<const Group*> largest;
  for (const auto& entry : by_value) largest.push_back(&entry.second);
  std::ranges::stable_sort(largest, std::greater(),
                           [](const Group* group) { return group->members.size(); });
  Groups groups{{}, std::vector(state.names().size(), kNoGroup)};
  for (const Group* group : largest) {
    if (groups.names.size() <= kMaxPatternGroups) {
      groups.names.push_back(groups.names.size() < kMaxPatternGroups ? group->name : "(others)");
    }
    for (const ProfileId id : group->members) groups.of[id] = groups.names.size() - 1;
  }
  return groups;
}

}  // namespace

PatternHistory::PatternHistory(const Models& models) {
  for (int pattern = 0; pattern < v1::PatternVerdict::Pattern_ARRAYSIZE; ++pattern) {
    kinds_.push_back(v1::PatternVerdict::Pattern_Name(static_cast<Pattern>(pattern)));
  }
  if (!models.patterns) return;
  for (const std::string& name : models.patterns->names()) {
    if (Find(name) == kinds_.size()) kinds_.push_back(name);
  }
}

PatternHistory::Kind PatternHistory::Find(std::string_view name) const {
  return static_cast<Kind>(std::ranges::find(kinds_, name) - kinds_.begin());
}

void PatternHistory::Record(const Engine& engine, std::optional<Time> time) {
  const auto period = static_cast<std::uint32_t>(times_.size());
  times_.push_back(time ? FormatTime(*time) : "");
  latest_.resize(engine.state().names().size());
  for (ProfileId id = 0; id < latest_.size(); ++id) {
    const std::optional<PatternPublisher::Kind> kind = engine.patterns()->KindOf(id);
    if (kind == latest_[id]) continue;
    const auto before = std::exchange(latest_[id], kind);
    if (before && kind && before->name() == kind->name()) continue;
    entries_.push_back({id, period, kind ? Find(kind->name()) : kNoVerdict});
  }
}

void PatternHistory::WriteTimeline(const State& state, OutputFolder& folder) const {
  std::vector<Entry> entries = entries_;
  std::ranges::stable_sort(entries, {}, &Entry::id);
  folder.Write("pattern_timeline.csv", [&](OutputFolder::Append append) {
    append("id,time,pattern\n");
    for (const ProfileId id : PublicView(state).Profiles()) {
      for (const Entry& entry : std::ranges::equal_range(entries, id, {}, &Entry::id)) {
        append(fmt::format("{},{},{}\n", CsvCell(state.names()[id]), times_[entry.period],
                           entry.kind == kNoVerdict ? "" : kinds_[entry.kind]));
      }
    }
  });
}

void PatternHistory::WriteMoves(std::span<const v1::Change> changes, OutputFolder& folder) const {
  std::vector moves(kinds_.size(), std::vector<std::uint64_t>(kinds_.size()));
  for (const v1::Change& change : changes) {
    if (change.kind() == v1::Change::pattern_changed)
      ++moves[Find(change.before())][Find(change.after())];
  }
  folder.Write("pattern_moves.csv", [&](OutputFolder::Append append) {
    append(fmt::format("before,{}\n", fmt::join(kinds_, ",")));
    for (Kind kind = 0; kind < kinds_.size(); ++kind) {
      append(fmt::format("{},{}\n", kinds_[kind], fmt::join(moves[kind], ",")));
    }
  });
}

absl::Status PatternHistory::WriteShares(const State& state, const std::string& attribute,
                                         OutputFolder& folder) const {
  const Groups groups = GroupBy(state, Keyword(attribute));
  if (!attribute.empty() && std::ranges::all_of(groups.names, &std::string::empty)) {
    return BadInput("--group-by: no profile has the attribute `{}`", attribute);
  }
  folder.Write("pattern_shares.csv", [&](OutputFolder::Append append) {
    append(fmt::format("time,group,profiles,{}\n", fmt::join(kinds_, ",")));
    std::vector counts(groups.names.size(), std::vector<double>(kinds_.size()));
    std::vector<Kind> current(groups.of.size(), kNoVerdict);
    auto entry = entries_.begin();
    for (std::uint32_t period = 0; period < times_.size(); ++period) {
      for (; entry != entries_.end() && entry->period == period; ++entry) {
        const std::size_t group = groups.of[entry->id];
        if (group == kNoGroup) continue;
        const Kind before = std::exchange(current[entry->id], entry->kind);
        if (before != kNoVerdict) --counts[group][before];
        if (entry->kind != kNoVerdict) ++counts[group][entry->kind];
      }
      for (std::size_t group = 0; group < counts.size(); ++group) {
        std::vector<double> shares = counts[group];
        const double profiles = std::reduce(shares.begin(), shares.end());
        if (profiles == 0) continue;
        for (double& share : shares) share /= profiles;
        append(fmt::format("{},{},{},{:.6f}\n", times_[period], CsvCell(groups.names[group]),
                           profiles, fmt::join(shares, ",")));
      }
    }
  });
  return absl::OkStatus();
}

}  // namespace kith
