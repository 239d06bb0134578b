#include "stream/files/sample.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/limits.h"
#include "base/text.h"
#include "state/profile.h"
#include "stream/codec/encoder.h"

namespace kith {
namespace {

// Beyond this many, reasons and remarks are counted and not listed.
constexpr std::size_t kMaxListed = 20;

}  // namespace

void Sample::Begin(std::string_view description, std::string_view remarks) {
  description_ = description;
  if (!remarks.empty()) remarks_.emplace_back(remarks);
}

void Sample::Remark(std::size_t place, std::string_view remark) {
  if (remarks_.size() < kMaxListed)
    remarks_.push_back(fmt::format("{} {}: {}", unit_, place, remark));
}

absl::Status Sample::Take(std::size_t place, std::span<Event> events, const absl::Status& fault) {
  for (const Event& event : events) Count(event);
  snapshot_rows_ += !events.empty() && events.front().from_snapshot ? 1 : 0;
  if (!fault.ok()) {
    const bool listed = faults_.size() < kMaxListed || faults_.contains(MessageOf(fault));
    Tally& tally = faults_[listed ? MessageOf(fault) : "other reasons"];
    if (tally.count++ == 0) tally.first = fmt::format("{} {}", unit_, place);
  }
  return ++records_ == most_ ? absl::CancelledError() : absl::OkStatus();
}

void Sample::Count(const Event& event) {
  if (event.scheduled) return;
  Tally& tally = kinds_[static_cast<std::size_t>(event.kind)];
  if (tally.count++ == 0) tally.first = ToJson(ToMessage(event));
  if (event.timed) {
    earliest_ = std::min(event.stamp.time, earliest_.value_or(Time::max()));
    latest_ = std::max(event.stamp.time, latest_.value_or(Time::min()));
  }
  refusals_ += event.kind == Event::Kind::kConsentChanged && !event.allowed ? 1 : 0;
  if (event.kind != Event::Kind::kProfileCreated) return;
  for (const auto [given, value] : event.attributes) {
    const std::string name = Keyword(given);
    if (MeansUnknown(value)) continue;
    if (attributes_.size() < kMaxAttributes || attributes_.contains(name)) ++attributes_[name];
  }
  const StatedAge age = AgeIn(event, WallClock());
  ageless_ += age.stated() ? 0 : 1;
  unreadable_ages_ += age.unreadable ? 1 : 0;
}

std::string Sample::Report(std::string_view name) const {
  if (description_.empty()) return fmt::format("{}:\n", name);
  std::string text = fmt::format("{}: {}\n", name, description_);
  const auto line = [&](const std::string& words) { text += "  " + words + "\n"; };
  for (const std::string& remark : remarks_) line(remark);
  line(fmt::format("read {}{} record{}", records_ == most_ && most_ > 0 ? "the first " : "",
                   records_, records_ == 1 ? "" : "s"));
  if (snapshot_rows_ > 0) line(fmt::format("{} of them from a snapshot", snapshot_rows_));
  if (earliest_)
    line(fmt::format("times from {} to {}", FormatTime(*earliest_), FormatTime(*latest_)));
  for (const Tally& tally : kinds_) {
    if (tally.count > 0) line(fmt::format("{} like {}", tally.count, tally.first));
  }
  std::vector<std::string> filled;
  for (const auto& [attribute, count] : attributes_)
    filled.push_back(fmt::format("{} {}", attribute, count));
  if (!filled.empty()) line(fmt::format("attributes with a value: {}", fmt::join(filled, ", ")));
  if (ageless_ > 0) line(fmt::format("{} with no known age, who count as adults", ageless_));
  if (unreadable_ages_ > 0)
    line(fmt::format("{} with an age that cannot be read, who are withheld", unreadable_ages_));
  if (refusals_ > 0) line(fmt::format("{} without consent", refusals_));
  for (const auto& [reason, tally] : faults_) {
    line(fmt::format("would reject {}, first at {}: {}", tally.count, tally.first, reason));
  }
  if (clean()) line("would reject none");
  return text;
}

}  // namespace kith
