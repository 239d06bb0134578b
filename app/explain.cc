#include "app/account.h"
#include "app/command.h"
#include "app/http/answers.h"
#include "app/http/circle_copy.h"
#include "app/http/server.h"
#include "app/input_flags.h"
#include "app/tie_flags.h"
#include "stream/codec/encoder.h"
#include "stream/files/event_files.h"
#include "stream/files/model_folder.h"
#include "stream/files/replay.h"

namespace kith {
namespace {

constexpr int kChangesShown = 20;

class ExplainCommand final : public Command {
 public:
  void Declare(Flags& flags) override {
    flags.Text("id", "ID", id_, "The profile").Required();
    http_.Declare(flags, "With no files, the running service to ask");
    DeclareFileOptions(flags, input_);
    DeclareEngine(flags, engine_, model_);
    flags.Span("--every", replay_options_.every,
               "Replay the files in steps like 1d, for a timeline");
  }

  absl::Status Run() override {
    KITH_ASSIGN_OR_RETURN(const Account account,
                          input_.files.empty() ? FromService() : FromFiles());
    fmt::print("{}", AsText(account));
    return absl::OkStatus();
  }

 private:
  absl::StatusOr<Account> FromService() const {
    Account account;
    KITH_RETURN_IF_ERROR(Fetch("/v1/profiles/-", account.profile));
    KITH_RETURN_IF_ERROR(Fetch("/v1/profiles/-/circle", account.circle));
    KITH_RETURN_IF_ERROR(Fetch("/v1/changes", account.changes));
    return account;
  }

  absl::Status Fetch(const std::string& path, Message& answer) const {
    const HttpAddress address = http_.address.value_or(HttpAddress());
    KITH_ASSIGN_OR_RETURN(const Reply reply,
                          HttpGet(address, http_.token, path,
                                  {{"id", id_}, {"limit", std::to_string(kChangesShown)}}));
    if (reply.status == 421 || (reply.status == 200 && Parse(reply.body, answer)))
      return absl::OkStatus();
    if (reply.status == 404) return Failure("there is no such profile");
    if (reply.status == 401)
      return Failure("{} needs the token: set KITH_HTTP_TOKEN", address.Url());
    if (reply.status == 503) return Failure("{} is not live yet, or too busy", address.Url());
    return Failure("{} gave status {}, and no answer of Kith's", address.Url(), reply.status);
  }

  absl::StatusOr<Account> FromFiles() {
    if (!model_.empty()) {
      KITH_ASSIGN_OR_RETURN(engine_.models, ModelFolder(model_).Load());
    }
    engine_.spectrum = false;
    FindInteractions(engine_.tie_source, input_);
    Replay& replay = replay_.emplace(engine_, replay_options_, WallClock());
    KITH_RETURN_IF_ERROR(replay.Read(input_));
    replay.Finish();

    Account account;
    KITH_ASSIGN_OR_RETURN(account.profile, AnswerProfile(replay.engine(), id_));
    KITH_ASSIGN_OR_RETURN(const CircleCopy circle, CircleCopy::Of(replay.engine(), id_));
    account.circle = circle.Describe();
    for (auto change = replay.changes().rbegin(); change != replay.changes().rend(); ++change) {
      if (change->id() == id_ && account.changes.changes_size() < kChangesShown)
        *account.changes.add_changes() = *change;
    }
    return account;
  }

  std::string id_, model_;
  HttpOptions http_{.address = HttpAddress{"127.0.0.1", 8080}};
  EventFiles input_;
  EngineOptions engine_;
  ReplayOptions replay_options_;
  std::optional<Replay> replay_;
};

const Listed<ExplainCommand> kExplainListed(22, "explain",
                                            "Say what Kith makes of one profile, and why");

}  // namespace
}  // namespace kith
