#include "app/tie_flags.h"

#include <algorithm>

#include <absl/strings/numbers.h>

#include "state/interaction_ties.h"
#include "stream/files/event_files.h"

namespace kith {

// Options are parsed in the order of their declaration, so the later two can look at the first.
void DeclareTies(Flags& flags, TieOptions& ties) {
  flags.Choice("--ties-from", ties.from_interactions,
               {{"friendships", false}, {"interactions", true}},
               "With interactions, a pair is tied while it has one within --window, and "
               "friendships are ignored (default friendships)");
  flags.Add("--window", "SPAN", "How long an interaction makes a tie for (default 90d)",
            [&ties](const std::string& text) {
              if (!ties.from_interactions) return WrongCall("needs --ties-from interactions");
              ties.window = ParseDuration(text).value_or(Duration());
              return ties.window > Duration() && ties.window <= kLongestTieWindow
                         ? absl::OkStatus()
                         : WrongCall("expected a span with its unit, above 0 and up to {}d",
                                     kLongestTieWindow / std::chrono::days(1));
            });
  flags.Add("--disparity", "ALPHA",
            "Keep only the ties that are heavy for either end, at a significance such as 0.05",
            [&ties](const std::string& text) {
              if (!ties.from_interactions) return WrongCall("needs --ties-from interactions");
              const bool valid = absl::SimpleAtod(text, &ties.disparity) && ties.disparity > 0 &&
                                 ties.disparity <= 1;
              return valid ? absl::OkStatus() : WrongCall("expected a number above 0, up to 1");
            });
}

void FindInteractions(const TieOptions& ties, EventFiles& input) {
  input.pairs_are_interactions =
      ties.from_interactions &&
      std::ranges::count(input.files, FileRole::kInteractions, &EventFiles::File::role) == 0;
}

}  // namespace kith
