#include <algorithm>

#include <absl/strings/str_split.h>

#include "app/command.h"
#include "base/text.h"
#include "study/household/setting.h"

namespace kith {

void DeclareAttributeTypes(Flags& flags, AttributeTypes& types) {
  const std::string names = fmt::format("{}", fmt::join(kAttributeTypeNames, ", "));
  const auto parse = [&types, names](const std::string& list) {
    for (const std::string& item : std::vector<std::string>(absl::StrSplit(list, ','))) {
      const std::size_t equals = item.rfind('=');
      const auto* const type =
          std::ranges::find(kAttributeTypeNames, Keyword(item.substr(equals + 1)));
      if (equals == std::string::npos || type == kAttributeTypeNames.end()) {
        return WrongCall("expected NAME=TYPE, with one of {}", names);
      }
      types[Keyword(item.substr(0, equals))] =
          static_cast<AttributeType>(type - kAttributeTypeNames.begin());
    }
    return absl::OkStatus();
  };
  flags
      .Add("--attribute-type", "NAME=TYPE",
           "How to compare an attribute, where the inferred type is wrong: " + names, parse)
      .Repeated();
}

void DeclareHouseholdOptions(Flags& flags, HouseholdOptions& options) {
  DeclareAttributeTypes(flags, options.types);
  flags.Number("--eigenvectors", options.eigenvectors, 0, kMostEigenpairs,
               "How many eigenvectors feed the spectral feature of households");
}

}  // namespace kith
