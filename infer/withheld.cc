#include "infer/withheld.h"

namespace kith {

std::string DescribeWithheld(const Facts& facts) {
  std::size_t profiles = 0;
  std::size_t opted_out = 0;
  std::size_t minors = 0;
  std::size_t ageless = 0;
  std::size_t unreadable = 0;
  for (ProfileId id = 0; id < facts.names().size(); ++id) {
    if (!facts.names().Exists(id)) continue;
    ++profiles;
    opted_out += facts.Consents(id) ? 0 : 1;
    minors += facts.IsMinor(id) ? 1 : 0;
    unreadable += facts.profile(id).age.unreadable ? 1 : 0;
    ageless += facts.Age(id) ? 0 : 1;
  }
  return fmt::format(
      "{} profiles ({} without consent, {} under 18{}, {} of unknown age), {} erased", profiles,
      opted_out, minors - unreadable,
      unreadable > 0 ? fmt::format(", {} withheld for an unreadable age", unreadable) : "", ageless,
      facts.names().erased());
}

}  // namespace kith
