// XGBoost only grows the trees. They are then copied out, so that a model file is Kith's own format
// and a verdict needs no call into XGBoost.
#include <algorithm>
#include <cmath>
#include <memory>

#include <simdjson.h>
#include <xgboost/c_api.h>

#include "infer/learning/choices.h"

namespace kith {
namespace {

constexpr int kPatience = 20;  // trees without a better held-out loss

// One thread, so that the same labels give the same model on any machine.
constexpr std::array<std::pair<const char*, const char*>, 10> kSettings = {
    {{"tree_method", "hist"},
     {"max_bin", "64"},
     {"max_depth", "4"},
     {"eta", "0.12"},
     {"colsample_bytree", "0.3"},
     {"lambda", "10"},
     {"min_child_weight", "3"},
     {"base_score", "0"},
     {"nthread", "1"},
     {"verbosity", "0"}}};

using Handle = std::unique_ptr<void, int (*)(void*)>;

absl::Status Check(int code) {
  return code == 0 ? absl::OkStatus() : Failure("XGBoost failed: {}", XGBGetLastError());
}

absl::StatusOr<Handle> NewMatrix(const Choices& choices) {
  DMatrixHandle matrix = nullptr;
  KITH_RETURN_IF_ERROR(Check(XGDMatrixCreateFromMat(choices.rows.data(), choices.starts.back(),
                                                    choices.width, NAN, &matrix)));
  return Handle(matrix, XGDMatrixFree);
}

absl::StatusOr<std::vector<double>> Scores(const Handle& booster, const Handle& matrix) {
  bst_ulong size = 0;
  const float* scores = nullptr;
  KITH_RETURN_IF_ERROR(
      Check(XGBoosterPredict(booster.get(), matrix.get(), 1, 0, 0, &size, &scores)));
  return std::vector<double>(scores, scores + size);
}

// Breadth first, which puts each node's children next to each other.
void CopyTree(simdjson::dom::element tree, v1::Forest& forest) {
  const auto first = static_cast<std::uint32_t>(forest.below_size());
  forest.add_roots(first);
  std::vector<std::size_t> nodes = {0};
  for (std::size_t next = 0; next < nodes.size(); ++next) {
    const std::size_t node = nodes[next];
    const bool leaf = tree["left_children"].at(node).get_int64().value() < 0;
    forest.add_below(leaf ? 0 : first + static_cast<std::uint32_t>(nodes.size()));
    forest.add_input(
        leaf ? 0 : static_cast<std::uint32_t>(tree["split_indices"].at(node).get_uint64().value()));
    forest.add_value(static_cast<float>(tree["split_conditions"].at(node).get_double().value()));
    if (leaf) continue;
    for (const char* side : {"left_children", "right_children"}) {
      nodes.push_back(tree[side].at(node).get_uint64().value());
    }
  }
}

}  // namespace

absl::StatusOr<v1::Forest> FitForest(const Choices& choices, int trees, const Choices* held_out) {
  KITH_ASSIGN_OR_RETURN(const Handle matrix, NewMatrix(choices));
  KITH_ASSIGN_OR_RETURN(const Handle test_matrix,
                        held_out ? NewMatrix(*held_out) : Handle(nullptr, XGDMatrixFree));
  const std::array<DMatrixHandle, 2> matrices = {matrix.get(), test_matrix.get()};
  BoosterHandle made = nullptr;
  KITH_RETURN_IF_ERROR(Check(XGBoosterCreate(matrices.data(), held_out ? 2 : 1, &made)));
  const Handle booster(made, XGBoosterFree);
  for (const auto& [name, value] : kSettings) {
    KITH_RETURN_IF_ERROR(Check(XGBoosterSetParam(made, name, value)));
  }

  int kept = 0;
  double least_loss = INFINITY;
  for (int grown = 1; grown <= std::min(trees, kept + kPatience); ++grown) {
    KITH_ASSIGN_OR_RETURN(std::vector<double> shares, Scores(booster, matrix));
    ToShares(choices, shares);
    std::vector<float> gradient(shares.begin(), shares.end());
    std::vector<float> hessian = gradient;
    for (float& share : hessian) share = std::max(share * (1 - share), 1e-6F);
    for (const std::size_t pick : choices.picks) {
      if (pick != Choices::kNone) gradient[pick] -= 1;
    }
    KITH_RETURN_IF_ERROR(Check(XGBoosterBoostOneIter(made, matrix.get(), gradient.data(),
                                                     hessian.data(), gradient.size())));
    if (held_out) {
      KITH_ASSIGN_OR_RETURN(shares, Scores(booster, test_matrix));
      const double loss = ToShares(*held_out, shares);
      if (loss >= least_loss) continue;
      least_loss = loss;
    }
    kept = grown;
  }

  bst_ulong size = 0;
  const char* json = nullptr;
  KITH_RETURN_IF_ERROR(
      Check(XGBoosterSaveModelToBuffer(made, R"({"format":"json"})", &size, &json)));
  simdjson::dom::parser parser;
  const simdjson::dom::array all =
      parser.parse(json, size).at_pointer("/learner/gradient_booster/model/trees");
  v1::Forest forest;
  for (const simdjson::dom::element tree : all) {
    if (forest.roots_size() < kept) CopyTree(tree, forest);
  }
  return forest;
}

}  // namespace kith
