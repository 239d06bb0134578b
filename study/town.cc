#include "study/town.h"

#include <map>

#include "kith/v1/events.pb.h"
#include "study/census.h"

namespace kith {
namespace {

using std::chrono::days;

// Chances per day.
constexpr double kFindPartner = 0.0012;
constexpr double kPartWhenNew = 0.0025;
constexpr double kPartWhenSettled = 0.0002;
constexpr double kFindCompanion = 0.0005;
constexpr double kCompanionsPart = 0.0004;
constexpr double kMoveIn = 0.002;
constexpr double kMoveAway = 0.0002;
constexpr double kInteract = 0.15;

constexpr std::uint32_t kFirstWordWithin = 120;  // days, for those who declare at all

// The share of each other's friends that the median pair of each kind comes to know. Pairs differ
// so much that one best friend in three outdoes the median couple.
constexpr double kCouplesMix = 0.22, kBestFriendsMix = 0.17, kRoomMatesMix = 0.12,
                 kSiblingsMix = 0.12, kBusinessPartnersMix = 0.15;

// Two people who bring each other along: a couple, or companions of another kind.
struct Bond {
  PersonId a, b;
  double mixing;                        // the share of each other's friends that they will meet
  std::optional<std::size_t> couple{};  // in the truth, if they are one

  std::vector<std::pair<PersonId, PersonId>> introduced{};
};

class Town {
 public:
  Town(const TownOptions& options, absl::FunctionRef<void(const Event&)> emit)
      : options_(options),
        emit_(emit),
        dice_(options.seed),
        census_(Census::Take(options.people, options.Start(), dice_)),
        friends_(options.people),
        partners_(options.people, kSingle),
        companions_(options.people),
        words_(options.people, v1::unknown) {
    truth_.start = options.Start();
    for (const Person& resident : census_.people) truth_.residents.push_back({resident.id, 0, {}});
  }

  TownTruth Run() && {
    Found();
    usual_friendships_ = friendships_;
    for (day_ = 1; day_ <= options_.days; ++day_) {
      events_today_ = 0;
      LiveOneDay();
    }
    for (PersonId id = 0; id < options_.people; ++id) {
      truth_.residents[id].household = person(id).household;
    }
    return std::move(truth_);
  }

 private:
  static constexpr PersonId kSingle = -1;

  Person& person(PersonId id) { return census_.people[id]; }
  PersonId Anyone() { return dice_.Below(options_.people); }
  Time today() const { return truth_.start + days(day_); }

  void Found() {
    Group order(options_.people);
    for (PersonId id = 0; id < options_.people; ++id) order[id] = id;
    dice_.Shuffle(order);
    for (const PersonId id : order) EmitProfile(id);
    for (const Group& group : census_.groups) {
      Acquaint(group, std::min(0.8, 7.0 / static_cast<double>(group.size())));
    }
    for (const Group& household : census_.households) Acquaint(household, 1.5);
    for (const PersonId id : order) {
      for (std::size_t n = dice_.Round(std::pow(person(id).sociability, 2)); n > 0; --n) {
        Befriend(id, Anyone());
      }
    }
    for (const auto& [a, b] : census_.couples) {
      Pair(a, b, today() - days(dice_.Between(400, 9'000)));
    }
    for (const PersonId id : order) {
      if (dice_.Chance(0.12)) Court(id, today() - days(dice_.Between(1, 700)));
      FindCompanions(id);
    }
    for (Bond& bond : bonds_) {
      const auto together =
          bond.couple ? (today() - truth_.couples[*bond.couple].from) / days(1) : 1'000;
      for (int day = 0; day < std::min<std::int64_t>(together, 1'000); day += 5) Mingle(bond, 5);
    }
    for (const PersonId id : order) {
      if (!dice_.Chance(options_.declaring) || !person(id).adult()) continue;
      telling_.emplace(dice_.Below(std::min(options_.days, kFirstWordWithin) + 1), id);
    }
    Tell();
  }

  void LiveOneDay() {
    const auto times = [&](double mean, auto happen) {
      for (std::size_t n = dice_.Round(mean); n > 0; --n) happen(Anyone());
    };
    times(options_.churn * static_cast<double>(friendships_), [&](PersonId id) { Drift(id); });
    times(kInteract * options_.people, [&](PersonId id) { Interact(id); });
    times(kMoveAway * options_.people, [&](PersonId id) {
      if (person(id).adult() && partners_[id] == kSingle) MoveOut(id);
    });
    if (!options_.steady) {
      times(kFindCompanion * options_.people, [&](PersonId id) { FindBestFriend(id); });
      times(kFindPartner * options_.people, [&](PersonId id) { Court(id, today()); });
    }
    std::erase_if(bonds_, [&](Bond& bond) { return !Endures(bond); });
    for (auto due = fading_.begin(); due != fading_.end() && due->first <= day_;
         due = fading_.erase(due)) {
      Unfriend(due->second.first, due->second.second);
    }
    Tell();
  }

  void Tell() {
    for (auto due = telling_.begin(); due != telling_.end() && due->first <= day_;
         due = telling_.erase(due)) {
      Declare(due->second);
    }
  }

  void Acquaint(const Group& group, double density) {
    for (std::size_t i = 0; i < group.size(); ++i) {
      for (std::size_t j = 0; j < i; ++j) {
        if (dice_.Chance(density * person(group[i]).sociability * person(group[j]).sociability)) {
          Befriend(group[i], group[j]);
        }
      }
    }
  }

  // Someone from one of their groups, a friend's friend, or a stranger.
  PersonId Encounter(PersonId id) {
    const double way = dice_.Uniform();
    if (way < 0.65) return dice_.Pick(census_.groups[dice_.Pick(person(id).groups)]);
    return way < 0.85 && !friends_[id].empty() ? dice_.Pick(friends_[dice_.Pick(friends_[id])])
                                               : Anyone();
  }

  // One friendship lapses, and another begins. Any friendship is as likely to lapse as any other.
  void Drift(PersonId id) {
    for (int tries = 0; tries < 50 && !dice_.Chance(static_cast<double>(friends_[id].size()) / 100);
         ++tries) {
      id = Anyone();
    }
    if (friends_[id].empty()) return;
    const PersonId other = dice_.Pick(friends_[id]);
    if (AreBonded(id, other) || person(other).household == person(id).household) return;
    Unfriend(id, other);
    if (friendships_ >= usual_friendships_) return;  // introductions have made up for it
    for (int tries = 0; tries < 10; ++tries) {
      if (Befriend(id, Encounter(id))) return;
    }
  }

  void Interact(PersonId id) {
    if (friends_[id].empty()) return;
    PersonId other = dice_.Pick(friends_[id]);
    if (!companions_[id].empty() && dice_.Chance(0.3)) other = dice_.Pick(companions_[id]);
    if (dice_.Chance(0.1)) other = dice_.Pick(census_.households[person(id).household]);
    if (partners_[id] != kSingle && dice_.Chance(0.25)) other = partners_[id];
    if (other == id) return;
    Emit({.kind = Event::Kind::kInteraction,
          .id = person(id).id,
          .other = person(other).id,
          .label = dice_.Pick(std::array{"message", "message", "view", "photo"})});
  }

  void Court(PersonId id, Time from) {
    const auto free = [&](PersonId who) {
      return person(who).adult() && partners_[who] == kSingle;
    };
    for (int tries = 0; tries < 20 && free(id); ++tries) {
      const PersonId other = dice_.Chance(0.5) ? Encounter(id) : Anyone();
      const bool related = person(other).groups.front() == person(id).groups.front();
      const bool suits = person(other).female != person(id).female || dice_.Chance(0.07);
      if (!related && suits && free(other) && !AreBonded(id, other) &&
          std::abs(person(other).age - person(id).age) <= 8) {
        Pair(id, other, from);
      }
    }
  }

  void Pair(PersonId a, PersonId b, Time from) {
    partners_[a] = b;
    partners_[b] = a;
    Bind(a, b, kCouplesMix).couple = truth_.couples.size();
    truth_.couples.push_back({person(a).id, person(b).id, from, std::nullopt});
    for (const PersonId id : {a, b}) TellWithin(60, id);
  }

  Bond& Bind(PersonId a, PersonId b, double mixing) {
    Befriend(a, b);
    return bonds_.emplace_back(Bond{a, b, std::min(0.6, mixing * dice_.LogNormal(0.6))});
  }

  void Accompany(PersonId a, PersonId b, double mixing) {
    if (a == b || AreBonded(a, b) || std::max(companions_[a].size(), companions_[b].size()) > 1) {
      return;
    }
    companions_[a].push_back(b);
    companions_[b].push_back(a);
    Bind(a, b, mixing);
  }

  void FindBestFriend(PersonId id) {
    if (!friends_[id].empty()) Accompany(id, dice_.Pick(friends_[id]), kBestFriendsMix);
  }

  void FindCompanions(PersonId id) {
    const Person& self = person(id);
    const auto is_peer = [&](PersonId other) {
      return std::abs(person(other).age - self.age) <= 8;
    };
    if (dice_.Chance(0.15)) FindBestFriend(id);
    const PersonId housemate = dice_.Pick(census_.households[self.household]);
    if (is_peer(housemate) && dice_.Chance(0.5)) Accompany(id, housemate, kRoomMatesMix);
    const PersonId relative = dice_.Pick(census_.groups[self.groups.front()]);
    if (is_peer(relative) && dice_.Chance(0.3)) Accompany(id, relative, kSiblingsMix);
    if (!self.employer.empty() && dice_.Chance(0.06)) {
      Accompany(id, dice_.Pick(census_.groups[self.groups[1]]), kBusinessPartnersMix);
    }
  }

  bool AreBonded(PersonId a, PersonId b) const {
    return partners_[a] == b || std::ranges::count(companions_[a], b) > 0;
  }

  // Those who declare at all keep their word up to date, but not at once.
  void TellWithin(int most_days, PersonId id) {
    if (words_[id] != v1::unknown) telling_.emplace(day_ + dice_.Between(0, most_days), id);
  }

  void Declare(PersonId id) {
    const PersonId partner = partners_[id];
    words_[id] = partner == kSingle                                  ? v1::single
                 : person(partner).household == person(id).household ? v1::married
                                                                     : v1::in_relationship;
    Emit({.kind = Event::Kind::kRelationshipDeclared,
          .status = words_[id],
          .id = person(id).id,
          .other = partner == kSingle ? std::string_view() : person(partner).id});
  }

  // Introductions come quickly at first, and tail off over about a year. They also make up for the
  // shared friendships that lapse, so that churn does not wear a couple's circle away.
  void Mingle(Bond& bond, double elapsed_days) {
    const auto circle = static_cast<double>(friends_[bond.a].size() + friends_[bond.b].size());
    const std::size_t lapsed = std::erase_if(bond.introduced, [&](const auto& introduction) {
      return !AreFriends(bond.a, introduction.second) || !AreFriends(bond.b, introduction.second);
    });
    const auto made = static_cast<double>(bond.introduced.size());
    const bool grows = dice_.Chance(elapsed_days * (bond.mixing * (circle - made) - made) / 120);
    for (std::size_t wanted = lapsed + (grows ? 1 : 0), tries = 0; wanted > 0 && tries < 20;
         ++tries) {
      wanted -= Introduce(bond) ? 1 : 0;
    }
  }

  bool Introduce(Bond& bond) {
    const bool a_hosts = dice_.Chance(0.5);
    const PersonId host = a_hosts ? bond.a : bond.b;
    const PersonId guest = a_hosts ? bond.b : bond.a;
    if (friends_[host].empty()) return false;
    const PersonId met = dice_.Pick(friends_[host]);
    if (!Befriend(guest, met)) return false;
    bond.introduced.emplace_back(guest, met);
    return true;
  }

  bool Endures(Bond& bond) {
    Mingle(bond, 1);
    if (options_.steady) return true;
    if (!bond.couple) {
      if (!dice_.Chance(kCompanionsPart)) return true;
      std::erase(companions_[bond.a], bond.b);
      std::erase(companions_[bond.b], bond.a);
      Fade(bond);
      return false;
    }
    TownTruth::Couple& couple = truth_.couples[*bond.couple];
    const Duration age = today() - couple.from;
    const bool cohabit = person(bond.a).household == person(bond.b).household;
    if (!cohabit && age > days(120) && dice_.Chance(kMoveIn)) {
      Move(bond.a, person(bond.b).household);
    }
    if (!dice_.Chance(age < days(365) ? kPartWhenNew : kPartWhenSettled)) return true;

    couple.until = today();
    partners_[bond.a] = partners_[bond.b] = kSingle;
    if (cohabit) MoveOut(dice_.Chance(0.5) ? bond.a : bond.b);
    for (const PersonId id : {bond.a, bond.b}) TellWithin(14, id);
    Fade(bond);
    return false;
  }

  void Fade(const Bond& bond) {
    if (dice_.Chance(0.6)) fading_.emplace(day_ + dice_.Between(1, 30), std::pair(bond.a, bond.b));
    for (const auto& acquaintance : bond.introduced) {
      if (dice_.Chance(0.75)) fading_.emplace(day_ + dice_.Between(1, 120), acquaintance);
    }
  }

  void MoveOut(PersonId id) {
    census_.households.emplace_back();
    Move(id, static_cast<std::uint32_t>(census_.households.size() - 1));
  }

  void Move(PersonId id, std::uint32_t to) {
    for (const std::uint32_t household : {person(id).household, to}) {
      for (const PersonId member : census_.households[household]) {
        truth_.residents[member].upheavals.push_back(today());
      }
    }
    std::erase(census_.households[person(id).household], id);
    census_.households[to].push_back(id);
    person(id).household = to;
    if (dice_.Chance(0.85)) EmitProfile(id);  // the rest leave their old address up
  }

  bool AreFriends(PersonId a, PersonId b) const {
    return std::ranges::find(friends_[a], b) != friends_[a].end();
  }

  bool Befriend(PersonId a, PersonId b) {
    if (a == b || AreFriends(a, b)) return false;
    friends_[a].push_back(b);
    friends_[b].push_back(a);
    ++friendships_;
    Emit({.kind = Event::Kind::kFriendshipCreated, .id = person(a).id, .other = person(b).id});
    return true;
  }

  void Unfriend(PersonId a, PersonId b) {
    if (AreBonded(a, b) || std::erase(friends_[a], b) == 0) return;
    std::erase(friends_[b], a);
    --friendships_;
    Emit({.kind = Event::Kind::kFriendshipRemoved, .id = person(a).id, .other = person(b).id});
  }

  void EmitProfile(PersonId id) {
    const auto attributes = census_.Attributes(id, dice_);
    std::vector<AttributeView> views;
    views.reserve(attributes.size());
    for (const auto& [name, value] : attributes) views.push_back({name, value});
    Emit({.kind = Event::Kind::kProfileCreated,
          .id = person(id).id,
          .attributes = views,
          .created_at = person(id).joined});
  }

  void Emit(Event event) {
    const auto second =
        std::chrono::seconds(day_ == 0 ? 0 : std::min(8 * 3600 + events_today_++, 86'399));
    event.stamp = {today() + second, ++events_};
    event.timed = true;
    emit_(event);
  }

  TownOptions options_;
  absl::FunctionRef<void(const Event&)> emit_;
  Dice dice_;
  Census census_;
  std::vector<Group> friends_;
  Group partners_;
  std::vector<Group> companions_;
  std::vector<v1::RelationshipStatus> words_;  // what each has declared
  std::vector<Bond> bonds_;
  std::multimap<std::uint32_t, std::pair<PersonId, PersonId>> fading_;  // by the day that they end
  std::multimap<std::uint32_t, PersonId> telling_;  // by the day that they declare
  TownTruth truth_;
  std::uint32_t day_ = 0;
  int events_today_ = 0;
  std::uint64_t events_ = 0, friendships_ = 0, usual_friendships_ = 0;
};

}  // namespace

TownTruth SimulateTown(const TownOptions& options, absl::FunctionRef<void(const Event&)> emit) {
  return Town(options, emit).Run();
}

}  // namespace kith
