#include "infer/partner/features.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "infer/partner/measures.h"

namespace kith {
namespace {

constexpr std::uint32_t kTabledCounts = 4096;
// Sums are of whole numbers, in this unit, so that the order of the slots cannot matter.
constexpr float kResourceUnit = 1 << 24;

// What the features need of a count. They are looked up, since this is every verdict's inner loop.
struct Powers {
  static Powers Of(std::uint64_t count) {
    const auto n = static_cast<double>(count);
    return {static_cast<float>(std::log1p(n)), static_cast<float>(std::pow(n, kParametricPower)),
            static_cast<float>(1 / (n + kParametricOffset))};
  }

  float log, numerator, denominator;  // the last two make the parametric form
};

// How many friends someone of a size class has.
struct Size {
  float typical, log;
  std::uint32_t least;
  std::uint32_t resource;  // one over the typical number
};

class Tables {
 public:
  static const Tables& Get() {
    static const Tables tables;
    return tables;
  }

  Powers PowersOf(std::uint64_t count) const {
    return count < kTabledCounts ? powers_[count] : Powers::Of(count);
  }
  float Log(std::uint64_t count) const { return PowersOf(count).log; }
  const Size& SizeOf(std::uint8_t size_class) const { return sizes_[size_class]; }

 private:
  Tables() {
    for (std::uint32_t count = 0; count < kTabledCounts; ++count) {
      powers_[count] = Powers::Of(count);
    }
    const auto least_of = [](int size_class) {
      return std::ceil(std::exp2(static_cast<float>(size_class) / kSizeClassesPerDoubling));
    };
    for (int size_class = 0; size_class < kSizeClasses; ++size_class) {
      const float least = least_of(size_class);
      const float typical = (least + least_of(size_class + 1) - 1) / 2;
      sizes_[size_class] = {typical, std::log(typical), static_cast<std::uint32_t>(least),
                            static_cast<std::uint32_t>(kResourceUnit / typical)};
    }
  }

  std::array<Powers, kTabledCounts> powers_;
  std::array<Size, kSizeClasses> sizes_;
};

float Inverse(float value) { return value > 0 ? 1 / value : 0; }
float Ratio(std::uint64_t part, std::uint64_t whole) {
  return static_cast<float>(part) * Inverse(static_cast<float>(whole));
}

}  // namespace

TieFeatures::TieFeatures(const Ego& ego) : ego_(ego) {
  thread_local std::vector<Tie> scratch;
  if (scratch.size() < ego.friends.size()) scratch.resize(ego.friends.size());
  ties_ = std::span(scratch).first(ego.friends.size());

  const Tables& tables = Tables::Get();
  const std::span<const TieCounts> counts = ego.circle.counts();
  const auto friends = static_cast<float>(counts.size());
  TopTwo dispersion;  // locals, which can stay in registers
  float parametric = 0;
  float jaccard = 0;
  std::uint64_t resource = 0;
  for (Slot slot = 0; slot < counts.size(); ++slot) {
    const std::uint8_t size_class = ego.size_classes[ego.friends[slot].id];
    const Size& size = tables.SizeOf(size_class);
    const auto common = static_cast<float>(counts[slot].embeddedness);
    const Powers bridges = tables.PowersOf(counts[slot].dispersion);
    const Tie tie = {bridges.log,
                     bridges.numerator * tables.PowersOf(counts[slot].embeddedness).denominator,
                     common / (friends + std::max(size.typical - common, 1.0F)),
                     size.resource,
                     size_class,
                     counts[slot].embeddedness + 1 >= size.least};
    ties_[slot] = tie;
    dispersion.Add(counts[slot].dispersion);
    parametric = std::max(parametric, tie.parametric);
    jaccard = std::max(jaccard, tie.jaccard);
    resource += size.resource;
  }
  for (const Traffic& traffic : ego.traffic) {
    interactions_.Add(traffic.ever);
    all_interactions_ += traffic.ever;
  }
  dispersion_ = dispersion;
  all_resource_ = resource;
  per_parametric_ = Inverse(parametric);
  per_jaccard_ = Inverse(jaccard);
  per_interaction_ = Ratio(1, interactions_.first + 1);  // one of one is not all
}

TieFeatures::FirstRow TieFeatures::First(Slot slot) const {
  const Tie& tie = ties_[slot];
  const Traffic& traffic = TrafficAt(slot);
  return {tie.log_dispersion, tie.parametric * per_parametric_, tie.jaccard * per_jaccard_,
          static_cast<float>(traffic.ever) * per_interaction_, Tables::Get().Log(traffic.lately)};
}

void TieFeatures::WeighFirst(std::span<const double> weights, std::span<float> scores) const {
  const FirstRow units = {1, per_parametric_, per_jaccard_, per_interaction_, 1};
  FirstRow per;
  for (std::size_t i = 0; i < per.size(); ++i) per[i] = static_cast<float>(weights[i]) * units[i];
  for (Slot slot = 0; slot < ties_.size(); ++slot) {
    const Tie& tie = ties_[slot];
    scores[slot] = per[0] * tie.log_dispersion + per[1] * tie.parametric + per[2] * tie.jaccard;
  }
  for (const Traffic& traffic : ego_.traffic) {
    scores[traffic.slot] +=
        per[3] * static_cast<float>(traffic.ever) + per[4] * Tables::Get().Log(traffic.lately);
  }
}

TieFeatures::Row TieFeatures::All(Slot slot) const {
  const Tables& tables = Tables::Get();
  const std::span<const TieCounts> counts = ego_.circle.counts();
  std::uint64_t resource = 0;
  std::uint32_t classes = 0;
  std::uint32_t enclosed = 0;
  std::uint8_t least = kSizeClasses - 1;
  ego_.circle.rows().ForEachTied(slot, [&](Slot other) {
    const Tie& tie = ties_[other];
    resource += tie.resource;
    classes += tie.size_class;
    enclosed += tie.enclosed ? 1 : 0;
    least = std::min(least, tie.size_class);
  });

  const FirstRow first = First(slot);
  const std::uint64_t common = counts[slot].embeddedness;
  const Size& theirs = tables.SizeOf(ties_[slot].size_class);
  const Traffic& traffic = TrafficAt(slot);
  return {first[0],
          first[1],
          first[2],
          first[3],
          first[4],
          tables.Log(common),
          ties_[slot].jaccard,
          Ratio(common, counts.size()),
          std::min(static_cast<float>(common) / theirs.typical, 1.0F),
          theirs.log,
          std::abs(theirs.log - tables.Log(counts.size() - 1)),
          tables.Log(traffic.ever),
          Ratio(traffic.ever, all_interactions_ + 1),
          tables.Log(std::uint64_t{traffic.sent} + traffic.received),
          tables.Log(std::min(traffic.sent, traffic.received)),
          tables.Log(traffic.by_kind[0]),
          tables.Log(traffic.by_kind[1]),
          tables.Log(traffic.by_kind[2]),
          std::log(1 + static_cast<float>(resource) / kResourceUnit),
          Ratio(resource, all_resource_),
          tables.Log(enclosed),
          common == 0 ? 0 : tables.SizeOf(least).log,
          Ratio(classes, common) * std::numbers::ln2_v<float> / kSizeClassesPerDoubling,
          Ratio(counts[slot].dispersion, common * (common - 1) / 2)};
}

float TieFeatures::Lead(Slot slot) const {
  return std::max(dispersion_.LeadOf(ego_.circle.counts()[slot].dispersion),
                  interactions_.LeadOf(TrafficAt(slot).ever));
}

float TieFeatures::TopTwo::LeadOf(std::uint64_t count) const {
  if (count == 0) return -INFINITY;
  return std::sqrt(static_cast<float>(count)) -
         std::sqrt(static_cast<float>(count == first ? second : first));
}

const Traffic& TieFeatures::TrafficAt(Slot slot) const {
  static constexpr Traffic kNone{kNoSlot};
  const auto found = std::ranges::lower_bound(ego_.traffic, slot, {}, &Traffic::slot);
  return found != ego_.traffic.end() && found->slot == slot ? *found : kNone;
}

}  // namespace kith
