#include <gmock/gmock.h>

#include "base/log.h"
#include "kith/v1/events.pb.h"
#include "state/fact_store.h"
#include "tests/support/memory_disk.h"
#include "tests/support/model.h"

namespace kith {
namespace {

using std::chrono::days;
using std::chrono::hours;
using testing::ElementsAre;
using testing::IsEmpty;
using enum Event::Kind;

constexpr Time kStart = std::chrono::sys_days(std::chrono::year(2026) / 1 / 1);
constexpr Time kToday = kStart + days(300);

// Each fact in words, under what it is about.
using Summary = std::map<std::string, std::string>;

std::string Pair(std::string_view a, std::string_view b) {
  return fmt::format("{}-{}", std::min(a, b), std::max(a, b));
}

// Straight from the rule: a fact counts if it is later than the last deletion of each profile in
// it, and each of those has been created since.
Summary ByTheRule(EventLog& events) {
  events.SortByStamp();
  std::map<std::string_view, Time> deleted, created;
  for (const Event& event : events) {
    if (event.kind == kProfileDeleted) deleted[event.id] = event.stamp.time;
    if (event.kind == kProfileCreated) created[event.id] = event.stamp.time;
  }
  const auto exists = [&](std::string_view id) {
    return !deleted.contains(id) || created[id] > deleted[id];
  };
  Summary summary;
  std::map<std::string, int> counts;
  for (const Event& event : events) {
    const auto counts_for = [&](std::string_view id) {
      return exists(id) && (!deleted.contains(id) || event.stamp.time > deleted[id]);
    };
    for (const std::string_view id : {event.id, event.other}) {
      if (!id.empty() && exists(id)) summary[std::string(id)] = "exists";
    }
    if (!counts_for(event.id) || (event.is_about_pair() && !counts_for(event.other))) continue;
    const std::string id(event.id);
    const std::string pair = Pair(event.id, event.other);
    if (event.kind == kFriendshipCreated || event.kind == kFriendshipRemoved) {
      summary["friends " + pair] = event.kind == kFriendshipCreated ? "yes" : "";
    }
    if (event.kind == kInteraction) summary["count " + pair] = std::to_string(++counts[pair]);
    if (event.kind == kPairCorrected)
      summary["corrected " + pair] = event.correction.not_partners ? "yes" : "";
    if (event.kind == kConsentChanged) summary["refuses " + id] = event.allowed ? "" : "yes";
    if (event.kind == kRelationshipDeclared)
      summary["partner " + id] = counts_for(event.other) ? event.other : "";
    if (event.kind != kProfileCreated) continue;
    summary["city " + id] = "";
    for (const auto [name, value] : event.attributes)
      summary[fmt::format("{} {}", name, id)] = value;
  }
  std::erase_if(summary, [](const auto& entry) { return entry.second.empty(); });
  return summary;
}

Summary Summarise(const State& state) {
  const Facts& facts = state.facts();
  const Names& names = state.names();
  Summary summary;
  for (const ProfileId id : names.Sorted()) {
    summary[names[id]] = "exists";
    const Profile& profile = facts.profile(id);
    for (const auto& [name, value] : profile.attributes) summary[name + " " + names[id]] = value;
    if (!facts.Consents(id)) summary["refuses " + names[id]] = "yes";
    if (names.Exists(profile.partner)) summary["partner " + names[id]] = names[profile.partner];
    for (const Friend& other : state.graph().lists()[id])
      summary["friends " + Pair(names[id], names[other.id])] = "yes";
    for (const auto& [other, count] : facts.interactions().AllTime(id)) {
      summary["count " + Pair(names[id], names[other])] = std::to_string(count);
      EXPECT_EQ(facts.interactions().Between(id, other).Both(0), count);
    }
    for (const ProfileId other : names.Sorted()) {
      if (facts.AreNotPartners(id, other))
        summary["corrected " + Pair(names[id], names[other])] = "yes";
    }
  }
  return summary;
}

EventLog RandomHistory(Dice& dice) {
  constexpr std::array<std::string_view, 5> kIds = {"a", "b", "c", "d", "e"};
  EventLog events;
  for (std::uint64_t position = 1; position <= 60; ++position) {
    const std::uint32_t first = dice.Below(kIds.size());
    Event event{.kind = dice.Pick(std::array{
                    kProfileCreated, kProfileCreated, kFriendshipCreated, kFriendshipCreated,
                    kFriendshipCreated, kFriendshipRemoved, kInteraction, kRelationshipDeclared,
                    kConsentChanged, kProfileDeleted, kPairCorrected}),
                .timed = true,
                .allowed = dice.Chance(0.5),
                .status = v1::married,
                .stamp = {kStart + hours(dice.Below(40)), position},
                .id = kIds[first],
                .correction = {dice.Chance(0.5), false}};
    if (event.is_about_pair() || event.kind == kRelationshipDeclared)
      event.other = kIds[(first + dice.Between(1, 4)) % kIds.size()];
    std::vector<AttributeView> attributes;
    if (dice.Chance(0.5)) attributes.push_back({"age", dice.Pick(std::array{"12", "30"})});
    if (dice.Chance(0.5)) attributes.push_back({"city", dice.Pick(std::array{"Lyon", "Nice"})});
    if (event.kind == kProfileCreated) event.attributes = attributes;
    events.Add(event);
  }
  return events;
}

// A state that can be saved, and started again from its disk.
class Stored {
 public:
  explicit Stored(StateOptions options = {}) : options_(std::move(options)) { Restart(); }

  void Restart() {
    if (store_) {
      ASSERT_EQ(store_->Save({}, true), absl::OkStatus());
    }
    store_.reset();
    state_.emplace(options_, kToday).mutable_facts().SetErasureKey("key");
    ASSERT_EQ(store_.emplace(disk, state_->mutable_facts()).Load().status(), absl::OkStatus());
  }
  void Purge() { ASSERT_EQ(store_->Purge({}), absl::OkStatus()); }
  // As little of a purge as it will do at a time.
  void PurgeALittle() {
    const Stopwatch stopwatch = SteadyTime;
    ASSERT_EQ(store_->ContinuePurge([] { return v1::StoreHeader(); }, Slice(stopwatch, {})),
              absl::OkStatus());
  }
  bool purge_due() const { return store_->purge_due(); }
  State& operator*() { return *state_; }
  State* operator->() { return &*state_; }

  MemoryDisk disk;

 private:
  StateOptions options_;
  std::optional<State> state_;
  std::optional<FactStore> store_;
};

TEST(Erasure, TheFactsFollowFromTheSetOfEvents) {
  for (std::uint64_t seed = 0; seed < 1500; ++seed) {
    Dice dice(seed);
    EventLog events = RandomHistory(dice);  // their times are in no order
    const bool from_interactions = seed % 4 == 0;
    Stored state({.ties = {.from_interactions = from_interactions}});
    for (const Event& event : events) {
      state->Apply(event);
      if (dice.Chance(0.2)) Step(*state);
      if (dice.Chance(0.05)) state.Purge();
      if (seed % 2 == 1) state.PurgeALittle();
      if (dice.Chance(0.05)) state.Restart();
    }
    Step(*state);
    Summary expected = ByTheRule(events);
    if (from_interactions) {
      std::erase_if(expected, [](const auto& entry) { return entry.first.starts_with("friends"); });
      for (const auto& entry : Summary(expected)) {
        if (entry.first.starts_with("count")) expected["friends" + entry.first.substr(5)] = "yes";
      }
    }
    ASSERT_EQ(Summarise(*state), expected) << "seed " << seed;
  }
}

std::string On(int day, std::string_view body) {
  return fmt::format("{{'time':'{}',{}}}", FormatTime(kStart + days(day)), body);
}
std::string Befriends(int day, std::string_view other) {
  return On(day, fmt::format("'friendship_created':{{'a':'x','b':'{}'}}", other));
}

TEST(Erasure, FactsWaitThirtyDaysForAReturn) {
  std::vector<std::string> lines = {Befriends(0, "before"),
                                    On(1, "'profile_deleted':{'id':'x'}"),
                                    Befriends(2, "expired"),
                                    Befriends(20, "waited"),
                                    On(40, "'profile_created':{'id':'x'}"),
                                    Befriends(41, "after"),
                                    On(200, "'profile_created':{'id':'x'}")};
  Dice dice(1);
  for (int round = 0; round < 200; ++round) {
    State state({}, kToday);
    ApplyAll(state, Script()(lines));
    Step(state);
    ASSERT_THAT(
        TiesOf(state),
        ElementsAre(testing::Key(std::pair("after", "x")), testing::Key(std::pair("waited", "x")),
                    testing::Key(std::pair("x", "after")), testing::Key(std::pair("x", "waited"))))
        << testing::PrintToString(lines);
    std::swap(lines[dice.Below(lines.size())], lines[dice.Below(lines.size())]);
  }
}

TEST(Erasure, AReturnInTheSameStepAsThePurgeBringsNothingBack) {
  Stored state;
  ApplyAll(*state, Script()({Befriends(0, "y"), On(1, "'profile_deleted':{'id':'x'}")}));
  state.Purge();
  ApplyAll(*state, Script()({On(2, "'profile_created':{'id':'x'}")}));
  Step(*state);
  EXPECT_EQ(Summarise(*state), (Summary{{"x", "exists"}, {"y", "exists"}}));
}

TEST(Erasure, WhatWaitsIsUnseenAndExpires) {
  Stored state;
  state->mutable_facts().SetLive(true);
  ApplyAll(*state, Script()({On(1, "'profile_deleted':{'id':'x'}"), Befriends(2, "y"),
                             On(2, "'household_declared':{'id':'x','household':'secret-home'}")}));
  // An old file, sent again, has the broker's time.
  const std::array<AttributeView, 1> attributes = {{{"town", "secret-town"}}};
  state->Apply({.kind = kProfileCreated,
                .stamp = {kStart + days(3), 1},
                .id = "x",
                .attributes = attributes});
  Step(*state);
  state.Purge();
  EXPECT_EQ(Summarise(*state), (Summary{{"y", "exists"}}));
  EXPECT_EQ(state->facts().barred_mentions(), 3);
  EXPECT_FALSE(state.disk.Holds("secret-town") || state.purge_due());

  ApplyAll(*state, Script()({On(40, "'profile_created':{'id':'y'}")}));
  ASSERT_TRUE(state.purge_due());
  state.Purge();
  EXPECT_FALSE(state.disk.Holds("secret"));
  EXPECT_THAT(state->facts().friendships(), IsEmpty());
}

TEST(Standing, ANewIdWaitsForItsProfileOrForTheHold) {
  State state = StateOf("old:older");
  Facts& facts = state.mutable_facts();
  facts.SetLive(true, hours(1));
  const auto released = [&](Duration later, const std::vector<std::string>& lines) {
    facts.SetToday(kToday + later);
    ApplyAll(state, Script()(lines));
    std::vector<std::string> names;
    state.Step([&](const StepChanges& changes) {
      for (const ProfileId id : changes.facts.released) names.push_back(state.names()[id]);
    });
    return names;
  };
  EXPECT_THAT(released({}, {Befriends(0, "old"), Befriends(0, "y"), Befriends(0, "z"),
                            On(0, "'profile_created':{'id':'z'}")}),
              IsEmpty());
  EXPECT_EQ(Summarise(state).count("refuses x") + Summarise(state).count("refuses y"), 2);
  EXPECT_EQ(Summarise(state).count("refuses old") + Summarise(state).count("refuses z"), 0);
  EXPECT_THAT(released({}, {On(0, "'profile_created':{'id':'x'}")}), ElementsAre("x"));
  EXPECT_THAT(released(hours(1), {}), ElementsAre("y"));
}

TEST(Clock, AgesNeverRunAheadAndAWrongOneRecovers) {
  SetLogStyle(LogStyle::kSilent);
  Stored state;
  ApplyAll(*state,
           Script()({On(0, "'profile_created':{'id':'x','attributes':{'dob':'2012-05-01'}}"),
                     Befriends(5, "y"), Befriends(13'000, "z"),
                     On(13'000, "'consent_changed':{'id':'x','allowed':true}"),
                     On(13'000, "'interaction':{'a':'x','b':'y'}")}));
  Step(*state);
  EXPECT_EQ(state->facts().Age(0), 14);

  state.Restart();
  EXPECT_EQ(state->facts().now(), kStart + days(5));
  ApplyAll(*state, Script()({On(6, "'friendship_removed':{'a':'x','b':'z'}"),
                             On(6, "'consent_changed':{'id':'x'}"),
                             On(6, "'interaction':{'a':'x','b':'y'}")}));
  state.Restart();
  Step(*state);
  EXPECT_EQ(state->graph().lists().friendships(), 1);
  EXPECT_FALSE(state->facts().Consents(0));
  EXPECT_EQ(state->facts().interactions().Between(0, 1).Both(0), 1);
}

}  // namespace
}  // namespace kith
