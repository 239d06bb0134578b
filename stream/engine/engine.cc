#include "stream/engine/engine.h"

#include <algorithm>

#include "base/check.h"
#include "stream/engine/tie_publisher.h"

namespace kith {
namespace {

EngineOptions ForItsShard(EngineOptions options) {
  if (!options.shard.HasGlobalJobs()) options.households = options.spectrum = false;
  if (options.eigenvectors == 0) options.spectrum = false;
  return options;
}

}  // namespace

Engine::Engine(const EngineOptions& options, Time clock)
    : options_(ForItsShard(options)), state_(options.ForState(), clock) {
  if (options_.households) links_ = std::make_unique<HouseholdLinks>(state_);
  if (options_.Ranks() && options_.shard.HasGlobalJobs()) {
    learning_ = std::make_unique<PartnerLearning>(state_, options_.partnered_share);
  }
}

void Engine::Step(Time clock) {
  state_.mutable_facts().SetToday(clock);
  state_.Step([&](const StepChanges& changes) {
    changes_since_fit_ += changes.facts.friendships.size() + changes.facts.profiles.size();
    for (const ProfileId id : changes.facts.released) unjudged_releases_.Insert(id);
    if (links_) links_->Notice(changes);
    if (learning_) learning_->Notice(changes);
    for (const auto& publisher : publishers_) publisher->Notice(changes, clock);
  });
}

template <class Kind, class... Args>
Kind* Engine::Install(Topic topic, bool wanted, Args&&... args) {
  auto& slot = publishers_[static_cast<std::size_t>(topic)];
  if (!wanted) {
    slot = std::make_unique<NullPublisher>(topic, state_, options_);
    return nullptr;
  }
  slot = std::make_unique<Kind>(state_, options_, std::forward<Args>(args)...);
  return static_cast<Kind*>(slot.get());
}

void Engine::Resume(Past past, Time clock) {
  options_.models.learned_partners = past.learned_partners;
  if (learning_) learning_->Resume(past.learned_partners, past.learned_from);
  publishers_.resize(kVerdictTopics.size());
  partners_ = Install<PartnerPublisher>(Topic::kPartners, options_.Ranks(), past.scorecard);
  households_ = Install<HouseholdPublisher>(Topic::kHouseholds, options_.households, links_.get(),
                                            past.households_made);
  patterns_ = Install<PatternPublisher>(Topic::kPatterns, options_.patterns);
  Install<TiePublisher>(Topic::kTies, options_.publish_ties);

  for (; !past.records.empty(); past.records.pop_front()) {
    auto& [topic, key, bytes] = past.records.front();
    const std::unique_ptr<Message> value = NewValue(topic);
    KITH_CHECK(value->ParseFromString(bytes));
    publishers_[std::to_underlying(topic)]->Remember(std::move(key), *value, past.waits);
  }
  if (!partners_ && !households_ && !patterns_ && !options_.publish_ties) return;
  // In the order of the ids, so that what is published does not depend on how they are numbered.
  const std::vector<ProfileId> everyone = state_.names().Sorted();
  for (const auto& publisher : publishers_) {
    const auto cause_of = [&](ProfileId id) {
      const bool model = (publisher.get() == households_ && !past.moved.contains(id)) ||
                         (publisher.get() == partners_ && partners_->HasOtherModel(id));
      return model ? Cause::kModel : past.cause;
    };
    publisher->Recheck(everyone, cause_of, clock);
  }
  if (unjudged_releases_.empty()) return;
  // The publishers that were told of these are gone.
  FactChanges changes;
  changes.released = unjudged_releases_;
  const ProfileSet none;
  for (const auto& publisher : publishers_) publisher->Notice({changes, none, none}, clock);
}

std::vector<Output> Engine::Publish(const Round& round) {
  std::vector<Output> outputs;
  for (const auto& publisher : publishers_) publisher->Publish(round, outputs);
  if (!HasNews(round.clock)) unjudged_releases_.Clear();
  return outputs;
}

bool Engine::HasNews(Time clock) const {
  return std::ranges::any_of(publishers_,
                             [&](const auto& publisher) { return publisher->HasNews(clock); });
}

bool Engine::rechecking() const { return std::ranges::any_of(publishers_, &Publisher::rechecking); }

bool Engine::sweeping() const { return std::ranges::any_of(publishers_, &Publisher::sweeping); }

QueuePlaces Engine::queued() const {
  QueuePlaces places{};
  std::ranges::transform(publishers_, places.begin(),
                         [](const auto& each) { return each->queue().pushed(); });
  return places;
}

QueuePlaces Engine::judged() const {
  QueuePlaces places{};
  std::ranges::transform(publishers_, places.begin(),
                         [](const auto& each) { return each->queue().popped(); });
  return places;
}

FitOptions Engine::BeginFit() {
  changes_since_fit_ = 0;
  if (links_) links_->BeginFit();
  return {.types = options_.attribute_types,
          .model = options_.models.households,
          .eigenvectors = options_.eigenvectors,
          .wants_spectrum = options_.spectrum,
          .max_bytes = options_.max_fit_bytes};
}

void Engine::Adopt(std::shared_ptr<HouseholdScorer> scorer) {
  if (links_) links_->Adopt(std::move(scorer));
  if (households_) households_->NoticeFit();
}

void Engine::Adopt(Models models) {
  const Models before = std::exchange(options_.models, std::move(models));
  // Households take theirs with the next fit, which this makes due.
  if (before.households != options_.models.households) changes_since_fit_ = Size();
  if (partners_ && before.PartnersOrDefault() != options_.models.PartnersOrDefault()) {
    partners_->Adopt(options_.models.PartnersOrDefault());
  }
  if (patterns_ && before.patterns != options_.models.patterns)
    patterns_->Adopt(options_.models.patterns);
}

double Engine::drift() const {
  return static_cast<double>(changes_since_fit_) / static_cast<double>(Size());
}

std::size_t Engine::Size() const {
  return state_.graph().lists().friendships() + state_.graph().lists().size() + 1;
}

}  // namespace kith
