#include "study/household/evaluation.h"

#include <absl/strings/str_replace.h>

#include "base/log.h"
#include "study/household/agreement.h"
#include "study/household/balanced.h"

namespace kith {
namespace {

// A user's column name must not end its cell.
std::string AsCell(const std::string& text) { return absl::StrReplaceAll(text, {{"|", "\\|"}}); }

class HouseholdEvaluator {
 public:
  HouseholdEvaluator(const State& state, HouseholdSetting& setting)
      : state_(state), setting_(setting) {}

  absl::StatusOr<std::string> Report(const HouseholdEvaluation& plan) {
    if (setting_.labelled().empty())
      return Failure("no profile of the graph has a known household");
    DescribeCandidates();
    text_ +=
        "\n| Method | Precision | Recall | Pairwise F1 | B-cubed F1 |\n| --- | --- | --- | --- | "
        "--- |\n";
    TrySingleAttributes();
    TryAll("Kith, with no labels", setting_.Predict(nullptr));
    if (plan.model) {
      TryAll("the given model", setting_.Predict(plan.model));
      if (SketchOf(setting_.scene().population, truth()).Overlaps(plan.model->message())) {
        text_ +=
            "\nWarning: the given model was fitted on some of these labels, which flatters it.\n";
      }
    }
    if (plan.folds) KITH_RETURN_IF_ERROR(CrossValidate(*plan.folds));
    DescribeBalanced();
    return text_;
  }

 private:
  const HouseholdLabels& truth() const { return setting_.labels(); }
  const Roster& roster() const { return setting_.scorer().roster(); }

  void DescribeCandidates() {
    absl::flat_hash_map<std::uint64_t, double> sizes;
    double pairs = 0;
    double found = 0;
    double candidates = 0;
    for (const ProfileId id : setting_.labelled()) {
      pairs += sizes[truth()[id]]++;
      for (const ProfileId other : roster().Candidates(setting_.scene(), id)) {
        ++candidates;
        found += truth()[other] == truth()[id] ? 0.5 : 0;
      }
    }
    text_ = fmt::format(
        "# Households\n\n{} labelled profiles live in {} households, and make {} pairs of "
        "housemates. The engine saw no "
        "label. It compared {}.\n\nA profile has {:.0f} candidates on average. Their recall is "
        "{:.3f}.\n",
        setting_.labelled().size(), sizes.size(), pairs, setting_.DescribeColumns(),
        candidates / static_cast<double>(setting_.labelled().size()), found / std::max(pairs, 1.0));
  }

  void AddRow(const std::string& name, const Agreement& agreement) {
    text_ += fmt::format("| {} | {:.3f} | {:.3f} | {:.3f} | {:.3f} |\n", AsCell(name),
                         agreement.Precision(), agreement.Recall(), agreement.F1(),
                         agreement.BCubedF1());
  }

  void TryAll(const std::string& name, const HouseholdLabels& guess) {
    Agreement agreement;
    agreement.Add(truth(), guess, setting_.labelled());
    AddRow(name, agreement);
  }

  void TrySingleAttributes() {
    HouseholdLabels guess(truth().size());
    TryAll("everyone alone", guess);
    for (std::size_t c = 0; c < roster().columns().size(); ++c) {
      for (const ProfileId id : setting_.labelled()) {
        const Cell& cell = roster().cells(id)[c];
        guess[id] = cell.known() ? ~cell.value : 0;  // the number 0 is a value too
      }
      TryAll("same " + roster().columns()[c].name(), guess);
    }
  }

  absl::Status CrossValidate(const FoldPlan& plan) {
    // A household goes by its first member's value.
    absl::flat_hash_map<std::uint64_t, ProfileId> firsts;
    std::vector<std::string> keys;
    for (const ProfileId id : setting_.labelled()) {
      const ProfileId first = firsts.try_emplace(truth()[id], id).first->second;
      keys.push_back(plan.KeyOf(state_.facts().profile(first),
                                setting_.scene().population.name_hashes[first]));
    }
    KITH_ASSIGN_OR_RETURN(const std::vector<std::size_t> fold_of, plan.Assign(keys, "household"));
    const std::size_t folds = std::ranges::max(fold_of) + 1;

    std::vector<HouseholdCandidate> models;
    std::vector<Agreement> agreements;
    Agreement chosen;
    for (std::size_t fold = 0; fold < folds; ++fold) {
      ShowProgress(fmt::format("households: fold {} of {}", fold + 1, folds));
      HouseholdLabels training = truth();
      std::vector<ProfileId> tested;
      for (std::size_t i = 0; i < fold_of.size(); ++i) {
        if (fold_of[i] == fold) training[tested.emplace_back(setting_.labelled()[i])] = 0;
      }
      auto trained = setting_.Train(training);
      if (!trained.ok()) {
        text_ += fmt::format("\nNo model was trained: {}.\n", MessageOf(trained.status()));
        return absl::OkStatus();
      }
      models = *std::move(trained);
      agreements.resize(models.size());
      for (std::size_t i = 0; i < models.size(); ++i) {
        const HouseholdLabels guess = setting_.Predict(models[i].model);
        agreements[i].Add(truth(), guess, tested);
        if (&models[i] == &Best(models)) chosen.Add(truth(), guess, tested);
      }
    }
    for (std::size_t i = 0; i < models.size(); ++i)
      AddRow("trained: " + models[i].name, agreements[i]);
    AddRow("what `kith train` would choose", chosen);
    text_ += fmt::format("\nTrained models were tested in {} folds by {}.\n", folds,
                         plan.Unit("household"));
    return absl::OkStatus();
  }

  void DescribeBalanced() {
    const auto result =
        TryBalanced(setting_.scene(), setting_.scorer(), truth(), setting_.labelled());
    if (!result) return;
    text_ += fmt::format(
        "\n## On a balanced sample\n\nA logistic regression on the features of Dünker and Kunegis "
        "tells {} pairs of "
        "housemates from as many random pairs with an AUC of {:.4f}. Random pairs are easy, so go "
        "by the table above. A "
        "difference counts as its negative.\n\n| Feature | AUC alone | Weight |\n| --- | --- | --- "
        "|\n",
        result->pairs, result->auc);
    for (const auto& [name, auc, weight] : result->features) {
      text_ += fmt::format("| {} | {:.3f} | {:.2f} |\n", AsCell(name), auc, weight);
    }
  }

  const State& state_;
  HouseholdSetting& setting_;
  std::string text_;
};

}  // namespace

absl::StatusOr<std::string> EvaluateHouseholds(const State& state, const Labels& labels,
                                               const HouseholdEvaluation& plan) {
  HouseholdOptions options = plan.options.For(plan.model.get());
  if (options.eigenvectors == 0) options.eigenvectors = plan.options.eigenvectors;
  HouseholdSetting setting(state, labels, options);
  return HouseholdEvaluator(state, setting).Report(plan);
}

}  // namespace kith
