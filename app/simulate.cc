#include "app/command.h"
#include "base/log.h"
#include "stream/codec/encoder.h"
#include "stream/files/results.h"
#include "study/channel/surrogates.h"
#include "study/town_truth.h"

namespace kith {
namespace {

constexpr std::uint64_t kEventsPerProgress = 1 << 16;

enum class Kind : std::uint8_t { kTown, kErdosRenyi, kRandomRegular, kWeighted };

class SimulateCommand final : public Command {
 public:
  void Declare(Flags& flags) override {
    DeclareTown(flags, town_);
    flags
        .Text("--out", "DIR", out_,
              "The folder for events.jsonl, and the truth: couples.csv, households.csv, "
              "declarations.jsonl")
        .Required();
    flags.Choice("--graph", kind_,
                 {{"town", Kind::kTown},
                  {"er", Kind::kErdosRenyi},
                  {"rr", Kind::kRandomRegular},
                  {"wsn", Kind::kWeighted}},
                 "In place of the town, write friendships.csv and profiles.csv of a random graph, "
                 "a random regular one, or a weighted social network");
    flags.Number("--degree", degree_, 0, 1'000'000, "With er and rr, the mean degree");
    flags.Number("--steps", steps_, 0, 1'000'000, "With wsn, how many steps it grows for");
  }

  absl::Status Run() override { return kind_ == Kind::kTown ? WriteTown() : WriteSurrogate(); }

 private:
  absl::StatusOr<FriendLists> Surrogate() const {
    if (kind_ == Kind::kWeighted) return WeightedSocialNetwork(town_.people, steps_, town_.seed);
    return (kind_ == Kind::kErdosRenyi ? ErdosRenyi : RandomRegular)(town_.people, degree_,
                                                                     town_.seed);
  }

  absl::Status WriteSurrogate() const {
    KITH_ASSIGN_OR_RETURN(const FriendLists lists, Surrogate());
    OutputFolder folder(out_);
    WriteFriendships(
        lists, [](ProfileId id) { return std::to_string(id); }, "friendships.csv", folder);
    folder.Write("profiles.csv", [&](OutputFolder::Append append) {
      append("id\n");
      for (ProfileId id = 0; id < lists.size(); ++id) append(fmt::format("{}\n", id));
    });
    return folder.Commit();
  }

  absl::Status WriteTown() const {
    OutputFolder folder(out_);
    TownTruth truth;
    folder.Write("events.jsonl", [&](OutputFolder::Append append) {
      truth = SimulateTown(town_, [&](const Event& event) {
        append(ToJson(ToMessage(event)) + '\n');
        if (event.stamp.position % kEventsPerProgress == 0) {
          ShowProgress(fmt::format("simulating: {} events", event.stamp.position));
        }
      });
    });
    folder.Write("declarations.jsonl", [&](OutputFolder::Append append) {
      for (const Event& event : Declarations(truth)) append(ToJson(ToMessage(event)) + '\n');
    });
    folder.Write("couples.csv", [&](OutputFolder::Append append) {
      append("a,b\n");
      for (const auto& couple : truth.couples) {
        if (!couple.until) append(fmt::format("{},{}\n", couple.a, couple.b));
      }
    });
    folder.Write("households.csv", [&](OutputFolder::Append append) {
      append("id,household\n");
      for (const auto& resident : truth.residents) {
        append(fmt::format("{},home{}\n", resident.id, resident.household));
      }
    });
    return folder.Commit();
  }

  TownOptions town_;
  Kind kind_ = Kind::kTown;
  std::uint32_t degree_ = 50, steps_ = 10'000;
  std::string out_;
};

const Listed<SimulateCommand> kSimulateListed(
    90, "simulate", "Write the events of a simulated town, and the truth about it");

}  // namespace
}  // namespace kith
