#include "app/account.h"

#include <cmath>
#include <map>

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include "base/text.h"
#include "base/timestamp.h"

namespace kith {
namespace {

constexpr int kMostListed = 8;

// A user's text must not steer the terminal.
std::string Shown(const std::string& text) {
  std::string shown;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool wide_control = text[i] == '\xc2' && static_cast<unsigned char>(text[i + 1]) < 0xa0;
    i += wide_control ? 1 : 0;
    if (wide_control || absl::ascii_iscntrl(text[i])) {
      shown += fmt::format("\\u{:04x}", static_cast<unsigned char>(text[i]));
    } else {
      shown += text[i];
    }
  }
  return shown;
}

// A prediction never rounds to certainty.
std::string Percent(double probability) {
  return fmt::format("{:.0f}%", std::min(99.0, 100 * probability));
}

std::string Claim(const v1::PartnerVerdict& verdict) {
  if (verdict.verdict() == v1::PartnerVerdict::declared) return "as declared";
  if (verdict.verdict() == v1::PartnerVerdict::partner)
    return Percent(verdict.probability()) + " sure";
  if (!verdict.has_probability()) return "the closest friend, who need not be a partner";
  return fmt::format("the closest friend; {} to be a partner", Percent(verdict.probability()));
}

std::string ClosestLines(const v1::ProfileAnswer& profile) {
  std::string text;
  for (const auto& ranked : profile.closest()) {
    text += fmt::format("  {:>4}  {}\n", Percent(ranked.share()), Shown(ranked.id()));
  }
  return text.empty() ? text : "\nBest friends, by share of the ranking\n" + text;
}

std::string PartnerLines(const v1::PartnerVerdict& verdict, const v1::CircleAnswer& circle) {
  if (verdict.candidate().empty())
    return fmt::format("  {}: {}\n", v1::PartnerVerdict::Verdict_Name(verdict.verdict()),
                       verdict.reason());
  std::string text =
      fmt::format("  {}, {}\n  {}\n", Shown(verdict.candidate()), Claim(verdict), verdict.reason());
  const auto& ends = circle.bridges().ends();
  if (!ends.empty())
    text += fmt::format("  the only link between {} pairs of friends, such as:\n",
                        circle.bridges().total());
  for (int i = 0; i + 1 < std::min(ends.size(), kMostListed); i += 2) {
    if (static_cast<int>(std::max(ends[i], ends[i + 1])) >= circle.friends_size()) continue;
    text += fmt::format("    {} and {}\n", Shown(circle.friends()[static_cast<int>(ends[i])].id()),
                        Shown(circle.friends()[static_cast<int>(ends[i + 1])].id()));
  }
  if (!verdict.runner_up().empty())
    text += fmt::format("  next likeliest: {}\n", Shown(verdict.runner_up()));
  return text;
}

std::string HouseholdLines(const v1::HouseholdVerdict& verdict) {
  std::vector<std::string> housemates;
  for (const std::string& housemate : verdict.housemates()) housemates.push_back(Shown(housemate));
  std::string text =
      fmt::format("  {}: {}{}, {}\n", verdict.household(), housemates.empty() ? "alone" : "with ",
                  fmt::join(housemates, ", "),
                  verdict.declared() ? "as declared" : Percent(verdict.probability()) + " sure");
  for (const auto& evidence : verdict.evidence()) {
    if (std::abs(evidence.weight()) < 0.05) continue;  // it would read -0.0
    text += fmt::format("  {:+6.1f}  {}\n", evidence.weight(), Shown(evidence.feature()));
  }
  return text;
}

std::string PatternLines(const v1::PatternVerdict& verdict, const v1::CircleAnswer& circle) {
  std::vector<int> sizes;
  for (const auto& other : circle.friends()) {
    if (!other.has_group() || other.group() >= kMostListed) continue;
    sizes.resize(std::max<std::size_t>(sizes.size(), other.group() + 1));
    ++sizes[other.group()];
  }
  return fmt::format(
      "  {}: {} friends, {} ties among them, {} tied to no other\n{}",
      verdict.has_cluster() ? Shown(verdict.cluster())
                            : v1::PatternVerdict::Pattern_Name(verdict.pattern()),
      verdict.friends(), verdict.ties_among_friends(), verdict.isolated_friends(),
      sizes.empty() ? "" : fmt::format("  the largest groups: {}\n", fmt::join(sizes, ", ")));
}

}  // namespace

std::string AsText(const Account& account) {
  const auto& [profile, circle, changes] = account;
  std::string text = fmt::format("{} has {} friends\n", Shown(profile.id()), profile.friends());
  for (const auto& [name, value] : std::map<std::string, std::string>(profile.attributes().begin(),
                                                                      profile.attributes().end())) {
    text += fmt::format("  {}: {}\n", Shown(name), Shown(value));
  }
  const auto section = [&](std::string title, bool here, const auto& lines) {
    const auto elsewhere = profile.elsewhere().find(absl::AsciiStrToLower(title));
    const std::string absent = elsewhere == profile.elsewhere().end()
                                   ? "  no verdict\n"
                                   : fmt::format("  ask shard {}\n", elsewhere->second);
    text += fmt::format("\n{}\n{}", title, here ? lines : absent);
  };
  section("Partner", profile.has_partner(), PartnerLines(profile.partner(), circle));
  text += ClosestLines(profile);
  section("Household", profile.has_household(), HouseholdLines(profile.household()));
  section("Pattern", profile.has_pattern(), PatternLines(profile.pattern(), circle));
  if (!changes.changes().empty()) text += "\nLatest changes\n";
  for (const v1::Change& change : changes.changes()) {
    text += fmt::format("  {}  {}: {}\n", DateOf(change), Headline(change), Shown(change.reason()));
  }
  return text;
}

std::string DateOf(const v1::Change& change) {
  return FormatTime(FromTimestamp(change.time()).value_or(Time())).substr(0, 10);
}

std::string Headline(const v1::Change& change) {
  const std::string id = Shown(change.id());
  const std::string before = Shown(change.before());
  const std::string after = Shown(change.after());
  switch (change.kind()) {
    case v1::Change::partner_found:
      return fmt::format("{} seems to be with {}", id, after);
    case v1::Change::partner_changed:
      return fmt::format("{} now seems to be with {}, not {}", id, after, before);
    case v1::Change::partner_lost:
      return fmt::format("{} no longer seems to be with {}", id, before);
    case v1::Change::closest_changed:
      if (after.empty()) return fmt::format("{} no longer stands out for {}", before, id);
      return fmt::format("{} is now closest to {}", id, after);
    case v1::Change::relationship_declared:
      return fmt::format("{} has declared a status{}", id, after.empty() ? "" : ", with " + after);
    case v1::Change::relationship_at_risk:
      return fmt::format("{} and {} have drifted apart", id, after);
    case v1::Change::household_joined:
      return fmt::format("{} has joined a household", id);
    case v1::Change::household_left:
      return fmt::format("{} now lives alone", id);
    default:
      return fmt::format("{}'s circle went from {} to {}", id, before, after);
  }
}

}  // namespace kith
