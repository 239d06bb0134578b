// Who lives in a simulated town on its first day, and what their profiles say.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "base/time.h"
#include "study/dice.h"

namespace kith {

using PersonId = std::uint32_t;
using Group = std::vector<PersonId>;

struct Person {
  std::string id, surname;
  int age = 0;
  bool female = false;
  double sociability = 1;  // scales the chance of each friendship
  std::uint32_t household = 0;
  std::string employer;
  std::vector<std::uint32_t> groups;
  Time joined;
  // Which attributes they bother to fill in.
  bool tells_address = false, tells_age = false, tells_employer = false;

  bool adult() const { return age >= 18; }
};

struct Census {
  static Census Take(std::uint32_t size, Time today, Dice& dice);

  // The attributes as the person would type them today, slips included.
  std::vector<std::pair<std::string, std::string>> Attributes(PersonId id, Dice& dice) const;

  std::vector<Person> people;
  std::vector<Group> households;  // a household's number gives its address
  std::vector<Group> groups;
  std::vector<std::pair<PersonId, PersonId>> couples;  // who live together
};

}  // namespace kith
