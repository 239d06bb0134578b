#include "infer/partner/ranking.h"

#include <algorithm>
#include <cmath>

#include "base/exact_sum.h"
#include "infer/learning/scoring.h"

namespace kith {
namespace {

// A score this far below the top has a share of under one in a hundred thousand.
constexpr float kNegligibleGap = 12;
// With less, no answer of the best friend's could make a partner of them.
constexpr float kChanceWorthAsking = 0.5;

void Rerank(const v1::PartnerPredictor& predictor, const Ego& ego, const TieFeatures& features,
            std::span<float> scores) {
  std::array<Slot, kShortList> room;
  const std::span<const Slot> listed = ego.Top(scores, room);
  for (const Slot slot : listed) __builtin_prefetch(ego.circle.rows().Row(slot));
  std::array<float, kShortList> first;
  std::array<float, kShortList> second;
  for (std::size_t i = 0; i < listed.size(); ++i) {
    const TieFeatures::Row row = features.All(listed[i]);
    first[i] = scores[listed[i]];
    second[i] = static_cast<float>(predictor.has_softmax() ? Dot(predictor.softmax(), row)
                                                           : SumOfTrees(predictor.trees(), row));
  }
  const float shift = Softmax(std::span(first).first(listed.size())).LogTotal() -
                      Softmax(std::span(second).first(listed.size())).LogTotal();
  for (std::size_t i = 0; i < listed.size(); ++i) scores[listed[i]] = second[i] + shift;
}

}  // namespace

Softmax::Softmax(std::span<const float> scores) : top_(std::ranges::max(scores)) {
  ExactSum total;
  for (const float score : scores) {
    if (score > top_ - kNegligibleGap) total.Add(std::exp(score - top_));
  }
  total_ = total.value();
}

double Softmax::Share(float score) const { return std::exp(score - top_) / total_; }

float Softmax::LogTotal() const { return top_ + std::log(static_cast<float>(total_)); }

void ScoreFriends(const v1::PartnerPredictor& predictor, const Ego& ego,
                  const TieFeatures& features, std::vector<float>& scores) {
  scores.resize(ego.friends.size());
  features.WeighFirst({predictor.first_stage().weights().data(), TieFeatures::kFirstWidth}, scores);
  if (scores.size() > 1 && (predictor.has_softmax() || predictor.has_trees())) {
    Rerank(predictor, ego, features, scores);
  }
}

void Choice::Weigh(std::span<const float> scores, double total) {
  const Softmax softmax(scores);
  ranking.best.chance = static_cast<float>(total * softmax.Share(scores[best]));
  if (runner_up == kNoSlot) return;
  ranking.runner_up.chance = static_cast<float>(total * softmax.Share(scores[runner_up]));
}

Choice Choose(const Ego& ego, const TieFeatures& features, std::span<float> scores) {
  const auto prospect = [&](Slot slot) {
    return ego.people.ProspectOf(ego.id, ego.friends[slot].id);
  };
  Choice choice;
  std::array<Slot, 2> room;
  std::span<const Slot> top = ego.Top(scores, room);
  if (std::ranges::any_of(top, [&](Slot slot) { return prospect(slot) != Prospect::kOpen; })) {
    // Each prospect costs a few cache misses, and the best two are nearly always among the first.
    std::vector<float> open(scores.size(), -INFINITY);
    const auto admit = [&](Slot slot) {
      const bool is_open = prospect(slot) == Prospect::kOpen;
      if (is_open) open[slot] = scores[slot];
      return is_open;
    };
    std::array<Slot, 6> first;
    if (std::ranges::count_if(ego.Top(scores, first), admit) < std::ssize(room)) {
      for (Slot slot = 0; slot < open.size(); ++slot) admit(slot);
    }
    top = ego.Top(open, room);
    for (Slot slot = 0; !top.empty() && slot < open.size(); ++slot) {
      if (slot == top[0] || !ego.Prefers(scores, slot, top[0])) continue;
      choice.ranking.overshadowed |= prospect(slot) == Prospect::kWithheld;
      scores[slot] = -INFINITY;
    }
  }
  if (top.empty()) return choice;
  choice.best = top[0];
  choice.ranking.best = {ego.friends[top[0]].id, features.Lead(top[0])};
  if (top.size() > 1) {
    choice.runner_up = top[1];
    choice.ranking.runner_up = {ego.friends[top[1]].id, features.Lead(top[1])};
  }
  choice.ranking.asks = choice.ranking.best.lead >= kClearLead;
  return choice;
}

Choice RankFriends(const v1::PartnerPredictor& predictor, const Ego& ego,
                   const TieFeatures& features, bool weighs) {
  thread_local std::vector<float> scores;
  ScoreFriends(predictor, ego, features, scores);
  Choice choice = Choose(ego, features, scores);
  if (!weighs || choice.best == kNoSlot) return choice;
  choice.Weigh(scores);
  choice.ranking.asks |= choice.ranking.best.chance >= kChanceWorthAsking;
  return choice;
}

}  // namespace kith
