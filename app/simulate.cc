#include "app/command.h"
#include "base/log.h"
#include "stream/codec/encoder.h"
#include "stream/files/output_folder.h"
#include "study/town_truth.h"

namespace kith {
namespace {

constexpr std::uint64_t kEventsPerProgress = 1 << 16;

class SimulateCommand final : public Command {
 public:
  void Declare(Flags& flags) override {
    DeclareTown(flags, town_);
    flags
        .Text("--out", "DIR", out_,
              "The folder for events.jsonl, and the truth: couples.csv, households.csv, "
              "declarations.jsonl")
        .Required();
  }

  absl::Status Run() override {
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

 private:
  TownOptions town_;
  std::string out_;
};

const Listed<SimulateCommand> kListed(
    90, "simulate", "Write the events of a simulated town, and the truth about it");

}  // namespace
}  // namespace kith
