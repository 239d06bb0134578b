#include "stream/engine/pattern_publisher.h"

namespace kith {

bool PatternPublisher::Restore(const Message& value) {
  const auto& record = static_cast<const v1::PatternVerdict&>(value);
  const ProfileId id = NumberOf(record.id());
  if (!state().names().Exists(id)) return false;
  published_[id] = record.pattern();
  return true;
}

void PatternPublisher::Mark(const StepChanges& changes) {
  published_.resize(state().names().size());
  for (const ProfileId id : changes.facts.profiles) Dirty(id);
  for (const ProfileId id : changes.circles) Dirty(id);
}

void PatternPublisher::Judge(ProfileId id, Dirt dirt) {
  const std::optional<Pattern> before = published_[id];
  if (!facts().Consents(id)) {
    if (before) Withdraw(NameOf(id));
    published_[id].reset();
    return;
  }
  const CircleShape shape = CircleShape::Of(state().graph().circle(id));
  if (before && StillFits(*before, shape, margin())) return;

  const Pattern after = PatternOf(shape);
  published_[id] = after;
  if (auto* record = Put<v1::PatternVerdict>(NameOf(id), before.has_value())) {
    record->set_id(NameOf(id));
    record->set_pattern(after);
    record->set_friends(static_cast<std::uint32_t>(shape.friends));
    record->set_ties_among_friends(static_cast<std::uint32_t>(shape.ties));
    record->set_isolated_friends(static_cast<std::uint32_t>(shape.isolated));
  }
  if (!before) return;
  if (v1::Change* change = Announce(id, v1::Change::pattern_changed, dirt)) {
    change->set_before(v1::PatternVerdict::Pattern_Name(*before));
    change->set_after(v1::PatternVerdict::Pattern_Name(after));
    change->set_probability(1);
    change->set_reason(fmt::format("friends: {}; ties among them: {}; tied to no other: {}",
                                   shape.friends, shape.ties, shape.isolated));
  }
}

}  // namespace kith
