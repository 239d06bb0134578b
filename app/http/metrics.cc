#include "app/http/metrics.h"

#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>

#include "base/machine.h"
#include "base/timestamp.h"
#include "base/version.h"
#include "infer/partner/scorecard.h"

namespace kith {
namespace {

using prometheus::ClientMetric;
using prometheus::MetricFamily;
using prometheus::MetricType;

constexpr std::array<const char*, 5> kPhaseNames = {"restoring", "recovering", "waiting",
                                                    "catching_up", "live"};
constexpr MetricType kGauge = MetricType::Gauge, kCounter = MetricType::Counter;
constexpr Duration kLongestLiveTurn = std::chrono::minutes(5);

double Age(const std::optional<Time>& since, Time clock) {
  return std::max(0.0, Seconds(clock - since.value_or(clock)));
}

class Families {
 public:
  template <class Number>
  void Add(MetricType type, const std::string& name, const char* help, Number value,
           std::vector<ClientMetric::Label> labels = {}) {
    ClientMetric& metric = Next(type, name, help);
    metric.label = std::move(labels);
    metric.gauge.value = metric.counter.value = static_cast<double>(value);
  }

  void Add(const std::string& name, const char* help, const Vitals::Histogram& histogram) {
    ClientMetric::Histogram& out = Next(MetricType::Histogram, name, help).histogram;
    out.sample_sum = histogram.seconds;
    for (std::size_t i = 0; i < histogram.counts.size(); ++i) {
      out.sample_count += histogram.counts[i];
      out.bucket.push_back({out.sample_count, i < Vitals::Histogram::kBounds.size()
                                                  ? Vitals::Histogram::kBounds[i]
                                                  : HUGE_VAL});
    }
  }

  std::string Text() const { return prometheus::TextSerializer().Serialize(families_); }

 private:
  ClientMetric& Next(MetricType type, const std::string& name, const char* help) {
    if (families_.empty() || families_.back().name != "kith_" + name)
      families_.push_back({"kith_" + name, help, type, {}});
    return families_.back().metric.emplace_back();
  }

  std::vector<MetricFamily> families_;
};

void AddPartnerModel(const PartnerModel& model, const v1::Scorecard& scorecard, Families& all) {
  all.Add(kGauge, "partner_model_info", "Always 1.", 1,
          {{"model", model.name()}, {"calibrated", model.calibrated() ? "true" : "false"}});
  all.Add(kCounter, "partners_declared_total", "New declarations that named a partner.",
          scorecard.partners_declared());
  all.Add(kCounter, "partners_ranked_first_total", "Those whose partner Kith had ranked first.",
          scorecard.ranked_first());
  all.Add(kCounter, "partner_verdicts_tested_total", "New declarations that met a partner verdict.",
          scorecard.verdicts_tested());
  all.Add(kCounter, "partner_verdicts_right_total", "Those that bore it out.",
          scorecard.verdicts_right());
  for (const auto& [name, help, value] :
       {std::tuple("partner_precision_at_1", "The share of declared partners who had ranked first.",
                   PrecisionAtOne(scorecard)),
        std::tuple("partner_verdict_precision",
                   "The share of partner verdicts that a later declaration bore out.",
                   VerdictPrecision(scorecard)),
        std::tuple("partner_calibration_error",
                   "The mean gap between probabilities and what was then declared.",
                   CalibrationError(scorecard))}) {
    if (value) all.Add(kGauge, name, help, *value);
  }
}

v1::ModelAnswer Describe(const PartnerModel& model, const v1::Scorecard& scorecard) {
  v1::ModelAnswer answer;
  answer.set_name(model.name());
  answer.set_fitted_on(model.message().fitted_on());
  answer.set_calibrated(model.calibrated());
  if (const v1::PartnerPredictor& predictor = model.message().predictor();
      predictor.has_calibration()) {
    answer.set_partnered_share(predictor.calibration().partnered_share());
  }
  answer.set_share_assumed(model.message().has_assumed_share());
  *answer.mutable_scorecard() = scorecard;
  if (const auto value = PrecisionAtOne(scorecard)) answer.set_precision_at_1(*value);
  if (const auto value = VerdictPrecision(scorecard)) answer.set_verdict_precision(*value);
  if (const auto value = CalibrationError(scorecard)) answer.set_calibration_error(*value);
  return answer;
}

}  // namespace

std::string AsMetrics(const Vitals& vitals, std::size_t open_streams, Time clock) {
  Families all;
  all.Add(kGauge, "build_info", "Always 1.", 1,
          {{"version", Version()}, {"shard", std::to_string(vitals.shard.index)}});
  all.Add(kGauge, "shards", "How many there should be.", vitals.shard.count);
  all.Add(kGauge, "ready", "Whether /readyz says yes.", vitals.ready);
  for (std::size_t phase = 0; phase < kPhaseNames.size(); ++phase) {
    all.Add(kGauge, "phase", "1 for the phase that the replica is in.",
            phase == static_cast<std::size_t>(vitals.phase), {{"phase", kPhaseNames[phase]}});
  }
  all.Add(kCounter, "events_total", "Input records read.", vitals.events);
  all.Add(kGauge, "lag_records", "Input offsets not yet read, as of the last look at the broker.",
          vitals.lag);
  all.Add(kGauge, "staleness_seconds",
          "How long ago the oldest event was read whose verdicts are not all committed.",
          Age(vitals.stale_since, clock));
  all.Add("step_duration_seconds",
          "The time to apply a batch of events, and make the counts exact.", vitals.steps);
  all.Add(kGauge, "longest_slice_seconds",
          "The longest that the engine has worked at a stretch while live.",
          Seconds(vitals.longest_turn));
  all.Add(kCounter, "rejections_total", "Bad records reported on the rejected topic.",
          vitals.rejections);
  for (int kind = v1::Change::partner_found; kind < v1::Change::Kind_ARRAYSIZE; ++kind) {
    for (int cause = 0; cause < v1::Change::Cause_ARRAYSIZE; ++cause) {
      all.Add(kCounter, "changes_total", "Changes that this replica committed.",
              vitals.changes[kind][cause],
              {{"kind", v1::Change::Kind_Name(kind)}, {"cause", v1::Change::Cause_Name(cause)}});
    }
  }
  if (vitals.model) AddPartnerModel(*vitals.model, vitals.scorecard, all);
  all.Add(kCounter, "barred_events_total", "Events that named a deleted profile's id.",
          vitals.barred_mentions);
  all.Add(kCounter, "commits_total", "Transactions committed.", vitals.commits);
  all.Add(kCounter, "recoveries_total", "Times that a broker's error forced a recovery.",
          vitals.recoveries);
  all.Add(kCounter, "fits_total", "Fits computed.", vitals.fits);
  if (vitals.solved) {
    all.Add(kGauge, "eigenvector_age_seconds",
            "The age of the snapshot behind the last eigenvectors.", Age(vitals.solved, clock));
  }
  all.Add(kCounter, "eigenvector_failures_total",
          "Solves that failed, or would not have fitted in memory.", vitals.failed_solves);
  all.Add(kGauge, "profiles", "Profiles that exist.", vitals.profiles);
  all.Add(kGauge, "friendships", "Ties in the graph.", vitals.friendships);
  all.Add(kGauge, "memory_bytes", "Resident memory.", ResidentMemory());
  all.Add(kGauge, "memory_limit_bytes", "The memory of the container, or of the machine.",
          MemoryLimit());
  all.Add(kGauge, "event_streams", "Open streams of server-sent events.", open_streams);
  return all.Text();
}

v1::StatusAnswer AsStatus(const Vitals& vitals, Time clock) {
  v1::StatusAnswer status;
  status.set_version(Version());
  status.set_shard(vitals.shard.index);
  status.set_shards(vitals.shard.count);
  status.set_phase(kPhaseNames[static_cast<std::size_t>(vitals.phase)]);
  status.set_ready(vitals.ready);
  if (vitals.now) *status.mutable_now() = ToTimestamp(*vitals.now);
  status.set_profiles(vitals.profiles);
  status.set_friendships(vitals.friendships);
  status.set_events(vitals.events);
  status.set_rejections(vitals.rejections);
  status.set_lag(vitals.lag);
  status.set_staleness_seconds(Age(vitals.stale_since, clock));
  if (vitals.model) *status.mutable_model() = Describe(*vitals.model, vitals.scorecard);
  return status;
}

bool IsAlive(const Vitals& vitals, Time clock) {
  return vitals.phase != Vitals::Phase::kLive || clock - vitals.turned < kLongestLiveTurn;
}

}  // namespace kith
