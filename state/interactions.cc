#include "state/interactions.h"

#include <algorithm>
#include <limits>
#include <numeric>

namespace kith {

std::uint32_t Contact::Sent(std::size_t window) const {
  return std::reduce(sent[window].begin(), sent[window].end());
}

std::uint32_t Contact::Received(std::size_t window) const {
  return std::reduce(received[window].begin(), received[window].end());
}

bool Interactions::Add(Stamp stamp, const Interaction& interaction, ProfileSet& moved) {
  const std::size_t before = log_.size();
  if (Keeps(stamp.time)) log_.try_emplace(log_.end(), stamp, interaction);
  if (log_.size() == before) return false;
  for (std::size_t window = windows(); window-- > 0;) {
    if (Within(stamp.time, window)) Count(interaction, window, 1, moved);
  }
  return true;
}

void Interactions::AdvanceTo(Time now, ProfileSet& moved, Dropped dropped) {
  const Time before = std::exchange(now_, now);
  if (log_.empty() || now == before) return;
  for (std::size_t window = 0; window < windows(); ++window) {
    auto entry = before == Time::min()
                     ? log_.begin()
                     : log_.upper_bound({before - Length(window), ~std::uint64_t{0}});
    for (; entry != log_.end() && !Within(entry->first.time, window); ++entry) {
      Count(entry->second, window, -1, moved);
    }
  }
  while (!log_.empty() && !Keeps(log_.begin()->first.time)) {
    dropped(log_.begin()->first);
    log_.erase(log_.begin());
  }
}

std::optional<Stamp> Interactions::DropIf(
    absl::FunctionRef<bool(Stamp, const Interaction&)> condition, ProfileSet& moved,
    Dropped dropped, Stamp from, std::size_t most) {
  auto entry = log_.lower_bound(from);
  for (; entry != log_.end() && most > 0; --most) {
    if (!condition(entry->first, entry->second)) {
      ++entry;
      continue;
    }
    for (std::size_t window = 0; window < windows(); ++window) {
      if (Within(entry->first.time, window)) Count(entry->second, window, -1, moved);
    }
    dropped(entry->first);
    entry = log_.erase(entry);
  }
  return entry == log_.end() ? std::nullopt : std::optional(entry->first);
}

void Interactions::SetLifetimeCount(std::uint64_t pair, const LifetimeCount& lifetime,
                                    ProfileSet& moved) {
  lifetime_counts_[pair] = lifetime;
  const ProfileId a = FirstOf(pair);
  const ProfileId b = SecondOf(pair);
  if (Hides(a, b)) return;
  const auto total = static_cast<std::uint32_t>(std::min<std::uint64_t>(
      lifetime.interactions + lifetime.weight, std::numeric_limits<std::uint32_t>::max()));
  if (b >= totals_.size()) totals_.resize(b + 1);
  for (const auto& [id, other] : {std::pair(a, b), std::pair(b, a)}) {
    if (total == 0 ? totals_[id].erase(other) > 0
                   : std::exchange(totals_[id][other], total) != total) {
      moved.Insert(id);
    }
  }
}

void Interactions::Hide(ProfileId id, ProfileSet& moved) {
  hidden_.insert(id);
  const auto unlink = [&](auto& lists) {
    if (id >= lists.size()) return;
    for (const auto& [other, count] : std::exchange(lists[id], {})) {
      lists[other].erase(id);
      moved.Insert(other);
    }
  };
  unlink(contacts_);
  unlink(totals_);
}

void Interactions::Show(const ProfileSet& ids, ProfileSet& moved) {
  const auto named = [&](std::uint64_t pair) {
    return ids.contains(FirstOf(pair)) || ids.contains(SecondOf(pair));
  };
  for (const ProfileId id : ids) Unhide(id);
  absl::erase_if(shifts_, [&](const auto& shift) { return named(shift.first); });
  for (const auto& [stamp, interaction] : log_) {
    if (!named(PairKey(interaction.from, interaction.to))) continue;
    for (std::size_t window = windows(); window-- > 0;) {
      if (Within(stamp.time, window)) Count(interaction, window, 1, moved);
    }
  }
  for (const auto& [pair, lifetime] : lifetime_counts_.entries()) {
    if (named(pair)) SetLifetimeCount(pair, lifetime, moved);
  }
}

const Interactions::Totals& Interactions::AllTime(ProfileId id) const {
  static const Totals none;
  return id < totals_.size() ? totals_[id] : none;
}

LifetimeCount Interactions::LifetimeCountOf(std::uint64_t pair) const {
  const LifetimeCount* const found = lifetime_counts_.Find(pair);
  return found ? *found : LifetimeCount();
}

const Interactions::Contacts& Interactions::Of(ProfileId id) const {
  static const Contacts none;
  return id < contacts_.size() ? contacts_[id] : none;
}

const Contact& Interactions::Between(ProfileId id, ProfileId other) const {
  static const Contact none;
  const auto found = Of(id).find(other);
  return found == Of(id).end() ? none : found->second;
}

// A pair's entry lives as long as its longest window counts anything, so that one goes first and
// last.
void Interactions::Count(const Interaction& interaction, std::size_t window, int sign,
                         ProfileSet& moved) {
  const auto [from, to] = std::pair(interaction.from, interaction.to);
  if (Hides(from, to)) return;
  if (window == kWindows.size()) {
    const auto shift = shifts_.try_emplace(PairKey(from, to)).first;
    shift->second += sign * std::int64_t{interaction.weight};
    if (shift->second == 0) shifts_.erase(shift);
    return;
  }
  const auto kind =
      std::ranges::find(kInteractionKinds, interaction.kind) - kInteractionKinds.begin();
  if (std::max(from, to) >= contacts_.size()) contacts_.resize(std::max(from, to) + 1);
  Contact& outward = contacts_[from][to];
  outward.sent[window][kind] += sign * interaction.weight;
  contacts_[to][from].received[window][kind] += sign * interaction.weight;
  if (outward.Both(kWindows.size() - 1) == 0) {
    contacts_[from].erase(to);
    contacts_[to].erase(from);
  }
  moved.Insert(from);
  moved.Insert(to);
}

}  // namespace kith
