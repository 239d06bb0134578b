#include <map>

#include <absl/strings/str_split.h>

#include "app/command.h"
#include "app/tie_flags.h"
#include "base/machine.h"
#include "base/text.h"
#include "infer/spectral/spectrum.h"
#include "stream/engine/options.h"

namespace kith {
namespace {

void DeclareOnly(Flags& flags, EngineOptions& options) {
  const auto parse = [&options, first = true](const std::string& list) mutable {
    if (std::exchange(first, false)) {
      options.ties = options.partners = options.closest = options.households = options.patterns =
          options.spectrum = false;
    }
    const std::map<std::string, bool*> parts = {
        {"ties", &options.ties},         {"partners", &options.partners},
        {"closest", &options.closest},   {"households", &options.households},
        {"patterns", &options.patterns}, {"eigenvalues", &options.spectrum},
        {"features", &options.features}, {"subgraphs", &options.subgraphs}};
    for (const std::string& word : std::vector<std::string>(absl::StrSplit(list, ','))) {
      const auto part = parts.find(Keyword(word));
      if (part == parts.end()) {
        return WrongCall(
            "expected some of ties, partners, closest, households, patterns, eigenvalues, "
            "features, "
            "subgraphs");
      }
      *part->second = true;
    }
    return absl::OkStatus();
  };
  flags
      .Add("--only", "LIST",
           "Compute only these: ties,partners,households,patterns,eigenvalues. `run` also has "
           "closest,features,subgraphs",
           parse)
      .Repeated();
}

}  // namespace

void DeclareEngine(Flags& flags, EngineOptions& options, std::string& model) {
  options.max_fit_bytes = SpareMemory();
  DeclareOnly(flags, options);
  DeclareTies(flags, options.tie_source);
  flags.Number("--margin", options.margin, 0, 0.25,
               "By how much a verdict must win to replace the last");
  flags.Number("--max-ego", options.max_ego, 1, kLargestMaxEgo,
               "Leave the dispersion of egos with more friends empty");
  flags.Number("--eigenvectors", options.eigenvectors, 0, kMostEigenpairs,
               "How many eigenvectors to compute");
  flags.Switch("--opt-in", options.opt_in, "Withhold every profile until it consents");
  flags.Text("--model", "DIR", model,
             "A folder from `kith train` or `kith discover`, in place of the default models");
  DeclarePartneredShare(flags, options.partnered_share);
  flags.Switch("--publish-at-risk", options.publish_at_risk,
               "Also report declared partners who have stopped ranking first");
  DeclareAttributeTypes(flags, options.attribute_types);
  DeclareThreads(flags);
}

}  // namespace kith
