#include "app/command.h"
#include "base/log.h"
#include "state/disk.h"

namespace kith {
namespace {

class RestoreCommand final : public Command {
 public:
  void Declare(Flags& flags) override {
    flags.Text("backup", "FILE", backup_, "A file from `kith backup`, of any shard").Required();
    flags.Text("--state", "DIR", state_, "A new or empty state folder").Required();
    flags.Switch("--if-empty", if_empty_, "Do nothing, and succeed, if the folder holds state");
  }

  absl::Status Run() override {
    if (!if_empty_) return RestoreDisk(backup_, state_);
    KITH_ASSIGN_OR_RETURN(const bool holds_state, HoldsState(state_));
    if (!holds_state) return RestoreDisk(backup_, state_);
    Log("{} holds state, and stays as it is", state_);
    return absl::OkStatus();
  }

 private:
  std::string backup_, state_;
  bool if_empty_ = false;
};

const Listed<RestoreCommand> kRestoreListed(60, "restore",
                                            "Fill an empty state folder from a backup");

}  // namespace
}  // namespace kith
