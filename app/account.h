// Verdicts and changes in words, for a terminal.
#pragma once

#include <string>

#include "kith/v1/api.pb.h"

namespace kith {

// What the dashboard shows of one profile.
struct Account {
  v1::ProfileAnswer profile;
  v1::CircleAnswer circle;
  v1::ChangesAnswer changes;
};

std::string AsText(const Account& account);

std::string DateOf(const v1::Change& change);
std::string Headline(const v1::Change& change);

}  // namespace kith
