#include "app/command.h"
#include "state/disk.h"

namespace kith {
namespace {

class RestoreCommand final : public Command {
 public:
  void Declare(Flags& flags) override {
    flags.Text("backup", "FILE", backup_, "A file from `kith backup`, of any shard").Required();
    flags.Text("--state", "DIR", state_, "A new or empty state folder").Required();
  }
  absl::Status Run() override { return RestoreDisk(backup_, state_); }

 private:
  std::string backup_, state_;
};

const Listed<RestoreCommand> kListed(60, "restore", "Fill an empty state folder from a backup");

}  // namespace
}  // namespace kith
