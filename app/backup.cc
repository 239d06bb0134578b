#include "app/command.h"
#include "state/disk.h"

namespace kith {
namespace {

class BackupCommand final : public Command {
 public:
  void Declare(Flags& flags) override {
    flags.Text("--state", "DIR", state_, "The state folder of any shard").Required();
    flags.Text("--out", "FILE", out_, "The file to write, replacing any older one").Required();
  }
  absl::Status Run() override { return BackUpDisk(state_, out_); }

 private:
  std::string state_, out_;
};

const Listed<BackupCommand> kBackupListed(
    50, "backup", "Copy a state folder into one file, even while it is in use");

}  // namespace
}  // namespace kith
