#include "app/command.h"
#include "base/log.h"
#include "stream/engine/public_view.h"
#include "stream/files/csv.h"
#include "stream/files/event_files.h"
#include "stream/files/results.h"
#include "study/channel/channel.h"

namespace kith {
namespace {

class SampleCommand final : public Command {
 public:
  void Declare(Flags& flags) override {
    DeclareFiles(flags, input_);
    flags
        .Text("--out", "DIR", out_,
              "The folder for friendships.csv, and profiles.csv, whose `activity` is the affinity")
        .Required();
    DeclareChannel(flags, channel_);
    flags.Number("--scale", channel_.scale, 1e-6, 1e6, "The scale of the affinities, f0");
    flags.Number("--keep", channel_.same_affinity, 0, 1,
                 "Instead, keep every tie with this chance");
  }

  absl::Status Run() override {
    State state({.owns = [](std::string_view) { return false; }}, WallClock());
    KITH_RETURN_IF_ERROR(ReadEvents(input_, [&](const Event& event) { state.Apply(event); }));
    state.Step([](const StepChanges&) {});
    const Names& names = state.names();
    const FriendLists& lists = state.graph().lists();
    const PublicView view(state);
    FriendLists seen;
    seen.Resize(lists.size());
    for (ProfileId id = 0; id < lists.size(); ++id) {
      view.ForEachFriend(id, [&](Slot, ProfileId other) {
        if (other < id && channel_.Sees(names[id], names[other])) seen.Add(id, other);
      });
    }

    OutputFolder folder(out_);
    WriteFriendships(seen, [&](ProfileId id) { return names[id]; }, "friendships.csv", folder);
    folder.Write("profiles.csv", [&](OutputFolder::Append append) {
      append("id,activity\n");
      for (const ProfileId id : view.Profiles())
        append(fmt::format("{},{:.6f}\n", CsvCell(names[id]), channel_.AffinityOf(names[id])));
    });
    KITH_RETURN_IF_ERROR(folder.Commit());
    Log("kept {} of {} friendships", seen.friendships(), lists.friendships());
    return absl::OkStatus();
  }

 private:
  EventFiles input_;
  std::string out_;
  Channel channel_;
};

const Listed<SampleCommand> kSampleListed(
    95, "sample", "Thin a graph, as one channel of communication would see it");

}  // namespace
}  // namespace kith
