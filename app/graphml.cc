#include "stream/files/graphml.h"

#include "app/command.h"
#include "stream/engine/public_view.h"
#include "stream/files/event_files.h"
#include "stream/files/model_folder.h"
#include "stream/files/replay.h"

namespace kith {
namespace {

class GraphmlCommand final : public Command {
 public:
  void Declare(Flags& flags) override {
    DeclareFiles(flags, input_);
    flags.Text("--out", "FILE", out_, "The GraphML file to write").Required();
    flags.Text("--ego", "ID", ego_, "Only this profile, its friends, and the ties among them");
    DeclareEngine(flags, engine_, model_);
  }

  absl::Status Run() override {
    const std::filesystem::path out = std::filesystem::absolute(out_);
    if (std::filesystem::is_directory(out)) return WrongCall("--out must name a file");
    if (!model_.empty()) {
      KITH_ASSIGN_OR_RETURN(engine_.models, ModelFolder(model_).Load());
    }
    engine_.ties = true;
    engine_.spectrum = false;
    Replay& replay = replay_.emplace(engine_, ReplayOptions(), WallClock());
    KITH_RETURN_IF_ERROR(ReadEvents(input_, [&](const Event& event) { replay.Apply(event); }));
    replay.Finish();

    const ProfileId ego = PublicView(replay.engine().state()).Find(ego_);
    if (!ego_.empty() && ego == kNobody) return Failure("no profile has the id that --ego gives");
    OutputFolder folder(out.parent_path());
    KITH_RETURN_IF_ERROR(WriteGraphml(replay.engine(), ego, folder, out.filename()));
    return folder.Commit();
  }

 private:
  EventFiles input_;
  std::string out_, ego_, model_;
  EngineOptions engine_;
  std::optional<Replay> replay_;
};

const Listed<GraphmlCommand> kGraphmlListed(
    15, "graphml", "Write the graph or one ego, with counts and verdicts, for Gephi or NetworkX");

}  // namespace
}  // namespace kith
