#include "study/census.h"

#include <array>
#include <numeric>

#include <absl/strings/ascii.h>

namespace kith {
namespace {

constexpr std::uint32_t kHousesPerStreet = 40;
constexpr std::uint32_t kHousesPerDistrict = 300;

// A made-up word, different for each number.
std::string MadeUpWord(std::uint32_t number) {
  constexpr std::array kSyllables = {"ba",  "del", "fo",  "gan", "hi",  "ka", "lor",
                                     "mi",  "nu",  "pel", "ra",  "sen", "ti", "vo",
                                     "wen", "za",  "dra", "li",  "mo",  "ten"};
  std::string word;
  for (number += kSyllables.size(); number > 0; number /= kSyllables.size()) {
    word += kSyllables[number % kSyllables.size()];
  }
  return word;
}

std::string Capitalised(std::string word) {
  word[0] = absl::ascii_toupper(word[0]);
  return word;
}

std::string AsTyped(std::string text, Dice& dice) {
  if (dice.Chance(0.1)) absl::AsciiStrToLower(&text);
  if (dice.Chance(0.04)) text.erase(dice.Below(text.size()), 1);
  return text;
}

class Builder {
 public:
  Builder(std::uint32_t size, Time today, Dice& dice) : size_(size), today_(today), dice_(dice) {}

  Census Build() && {
    while (census_.people.size() < size_) AddHousehold();
    AddFamilies();
    Group everyone(size_);
    std::iota(everyone.begin(), everyone.end(), 0);
    dice_.Shuffle(everyone);

    Group workers = everyone;
    std::erase_if(workers, [&](PersonId id) {
      return !person(id).adult() || person(id).age > 66 || dice_.Chance(0.15);
    });
    for (const std::uint32_t group : Divide(workers, 12, 0.7)) {
      for (const PersonId id : census_.groups[group]) {
        person(id).employer = Capitalised(MadeUpWord(group)) + " Works";
      }
    }
    Group by_age = everyone;
    std::ranges::stable_sort(by_age, {}, [&](PersonId id) { return person(id).age; });
    Divide(by_age, 22, 0.2);  // school classes
    for (const double share : {0.3, 0.1}) {
      dice_.Shuffle(everyone);
      Group members = everyone;
      std::erase_if(members, [&](PersonId id) {
        return !dice_.Chance(share * 1.5 * person(id).sociability);
      });
      Divide(members, 14, 0.5);  // clubs
    }
    return std::move(census_);
  }

 private:
  Person& person(PersonId id) { return census_.people[id]; }
  std::string NewSurname() {
    return Capitalised(MadeUpWord(400 + dice_.SkewedBelow(size_ / 2 + 50)));
  }

  void AddHousehold() {
    census_.households.emplace_back();
    const std::string surname = NewSurname();
    const double kind = dice_.Uniform();
    const bool shared_flat = kind >= 0.9;
    const int age = shared_flat ? dice_.Between(19, 32) : dice_.Between(20, 75);
    const auto first = static_cast<PersonId>(census_.people.size());
    AddPerson(surname, age);
    if (kind < 0.45 && AddPartner(surname, age)) {
      census_.couples.emplace_back(first, first + 1);
      if (dice_.Chance(0.93)) person(first + 1).female = !person(first).female;
    }
    if (kind < 0.52 && age >= 36 && age <= 58) {
      for (int children = dice_.Between(0, 3); children > 0; --children) {
        AddPerson(surname, dice_.Between(13, std::min(age - 21, 23)));
      }
    }
    for (int others = shared_flat ? dice_.Between(1, 3) : 0; others > 0; --others) {
      const int their_age = dice_.Between(19, 32);
      AddPerson(NewSurname(), their_age);
    }
  }

  bool AddPartner(const std::string& surname, int age) {
    // Compilers differ in the order of arguments, so no call may throw the dice in two.
    const int their_age = std::max(18, age + dice_.Between(-5, 5));
    return AddPerson(dice_.Chance(0.6) ? surname : NewSurname(), their_age);
  }

  bool AddPerson(const std::string& surname, int age) {
    const auto id = static_cast<PersonId>(census_.people.size());
    if (id == size_) return false;
    Group& household = census_.households.back();
    Person added;
    added.id = fmt::format("{}{}", MadeUpWord(dice_.Below(380)),
                           id * std::uint64_t{7919} % (size_ % 7919 == 0 ? size_ + 1 : size_));
    added.surname = surname;
    added.age = age;
    added.female = dice_.Chance(0.5);
    added.sociability = dice_.LogNormal(0.55);
    added.household = static_cast<std::uint32_t>(census_.households.size() - 1);
    added.joined = today_ - std::chrono::seconds(dice_.Between(1, 5 * 365 * 86'400));
    if (!household.empty() && dice_.Chance(0.35)) {  // a housemate got them to join
      const auto later =
          std::chrono::seconds(static_cast<int>(std::min(86'400 * dice_.LogNormal(2), 1e8)));
      added.joined = std::min<Time>(person(household.front()).joined + later, today_);
    }
    added.tells_address = dice_.Chance(0.75);
    added.tells_age = dice_.Chance(0.9);
    added.tells_employer = dice_.Chance(0.5);
    census_.people.push_back(std::move(added));
    household.push_back(id);
    return true;
  }

  // Each partner comes from a family of their own; children belong to the first's.
  void AddFamilies() {
    Group second;
    for (const auto& couple : census_.couples) second.push_back(couple.second);
    std::vector<Group> branches;
    for (const Group& household : census_.households) {
      Group kin;
      for (const PersonId id : household) {
        const bool by_birth = person(id).surname == person(household.front()).surname &&
                              !std::ranges::binary_search(second, id);
        (by_birth ? kin : branches.emplace_back()).push_back(id);
      }
      branches.push_back(std::move(kin));
    }
    dice_.Shuffle(branches);
    for (std::size_t next = 0; next < branches.size();) {
      Group family;
      for (int count = dice_.Between(3, 8); count > 0 && next < branches.size(); --count, ++next) {
        family.insert(family.end(), branches[next].begin(), branches[next].end());
      }
      AddGroup(std::move(family));
    }
  }

  // Cuts a list into groups of about the given size, and returns their numbers.
  std::vector<std::uint32_t> Divide(const Group& ids, double size, double spread) {
    std::vector<std::uint32_t> numbers;
    for (auto next = ids.begin(); next != ids.end();) {
      const auto count = std::min(ids.end() - next,
                                  3 + static_cast<std::ptrdiff_t>(size * dice_.LogNormal(spread)));
      numbers.push_back(AddGroup({next, next + count}));
      next += count;
    }
    return numbers;
  }

  std::uint32_t AddGroup(Group members) {
    const auto number = static_cast<std::uint32_t>(census_.groups.size());
    for (const PersonId id : members) person(id).groups.push_back(number);
    census_.groups.push_back(std::move(members));
    return number;
  }

  std::uint32_t size_;
  Time today_;
  Dice& dice_;
  Census census_;
};

}  // namespace

Census Census::Take(std::uint32_t size, Time today, Dice& dice) {
  return Builder(size, today, dice).Build();
}

std::vector<std::pair<std::string, std::string>> Census::Attributes(PersonId id, Dice& dice) const {
  const Person& person = people[id];
  std::vector<std::pair<std::string, std::string>> attributes = {
      {"surname", AsTyped(person.surname, dice)},
      {"sex", person.female ? "female" : "male"},
      {"district", Capitalised(MadeUpWord(person.household / kHousesPerDistrict)) + " Hill"}};
  if (person.tells_address) {
    attributes.emplace_back(
        "address",
        AsTyped(fmt::format("{} {} Street", 1 + person.household % kHousesPerStreet,
                            Capitalised(MadeUpWord(person.household / kHousesPerStreet))),
                dice));
  }
  if (person.tells_age) attributes.emplace_back("age", std::to_string(person.age));
  if (person.tells_employer && !person.employer.empty()) {
    attributes.emplace_back("employer", person.employer);
  }
  return attributes;
}

}  // namespace kith
