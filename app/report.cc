#include "app/command.h"
#include "app/input_flags.h"
#include "app/tie_flags.h"
#include "base/log.h"
#include "stream/files/csv.h"
#include "stream/files/model_folder.h"
#include "stream/files/replay.h"
#include "stream/files/results.h"
#include "study/report/sections.h"

namespace kith {
namespace {

// With fewer declaring, taking all others to live alone would say nothing.
constexpr double kShareDeclaring = 0.1;

class ReportCommand final : public Command {
 public:
  void Declare(Flags& flags) override {
    engine_.eigenvectors = 250;
    DeclareFileOptions(flags, input_);
    flags.Text("--reshares", "FILE", reshares_,
               "A table of reshares: cascade,parent,child, and seconds or time");
    flags.Text("--out", "DIR", out_, "The folder for report.html and report.json").Required();
    flags.Choice("--households-from", predicts_, {{"declared", false}, {"predicted", true}},
                 "Which households to use (default: the declared ones, if a tenth of the profiles "
                 "have one)");
    flags.Text("--activity", "ATTRIBUTE", activity_,
               "A number that says how active each profile is, in place of interactions");
    flags.Switch(
        "--accounts", writes_accounts_,
        "Also write the account-level graph: accounts.csv, and members.csv, which names profiles");
    DeclareEngine(flags, engine_, model_);
    flags.Finally([&] {
      return input_.files.empty() && reshares_.empty()
                 ? WrongCall("a FILE, or --reshares, is required")
                 : absl::OkStatus();
    });
  }

  absl::Status Run() override {
    KITH_ASSIGN_OR_RETURN(const Reshares reshares,
                          reshares_.empty() ? Reshares() : Reshares::Read(reshares_, input_));
    KITH_RETURN_IF_ERROR(ReadNetwork());
    const Network network(replay_->engine());
    ShowProgress("solving for eigenvectors");
    const std::size_t count = engine_.eigenvectors;
    const auto spectrum =
        LeadingEigenpairs(network.lists(), count > 0 ? count + 1 : 0, engine_.max_fit_bytes);

    ShowProgress("measuring");
    Report report;
    report.json.Count("version", 1);
    ReportSizes(network, report);
    ReportHomophily(network, report);
    ReportSpectrum(network, spectrum, count, report);
    ReportNeighbourhoods(network, report);
    ReportChannel(network, activity_, report);
    ReportCascades(network, reshares, report);

    OutputFolder folder(out_);
    folder.Write("report.html", [&](OutputFolder::Append append) { append(report.page.ToHtml()); });
    folder.Write("report.json",
                 [&](OutputFolder::Append append) { append(report.json.ToText() + '\n'); });
    if (writes_accounts_) WriteAccounts(network, folder);
    KITH_RETURN_IF_ERROR(folder.Commit());
    Log("wrote {}", (std::filesystem::path(out_) / "report.html").string());
    return absl::OkStatus();
  }

 private:
  absl::Status ReadNetwork() {
    EngineOptions options = engine_;
    if (!model_.empty()) {
      KITH_ASSIGN_OR_RETURN(options.models.households, HouseholdModelIn(model_));
    }
    options.ties = options.patterns = options.households = true;
    options.partners = options.spectrum = false;
    options.eigenvectors = EngineOptions().eigenvectors;
    FindInteractions(options.tie_source, input_);
    Replay& replay = replay_.emplace(options, ReplayOptions(), WallClock());
    KITH_RETURN_IF_ERROR(replay.Read(input_));

    const Facts& facts = replay.engine().state().facts();
    double declaring = 0;
    for (ProfileId id = 0; id < facts.names().size(); ++id)
      declaring += facts.profile(id).household.empty() ? 0 : 1;
    const bool few =
        declaring == 0 || declaring < kShareDeclaring * static_cast<double>(facts.names().live());
    if (!predicts_.value_or(few)) replay.DropHouseholds();
    replay.Finish();
    return absl::OkStatus();
  }

  static absl::StatusOr<std::shared_ptr<const HouseholdModel>> HouseholdModelIn(
      const std::string& folder) {
    KITH_ASSIGN_OR_RETURN(const Models models, ModelFolder(folder).Load());
    return models.households;
  }

  // Accounts are numbered from 0.
  static void WriteAccounts(const Network& network, OutputFolder& folder) {
    WriteFriendships(
        network.accounts, [](ProfileId account) { return std::to_string(account); }, "accounts.csv",
        folder);
    folder.Write("members.csv", [&](OutputFolder::Append append) {
      append("id,household\n");
      for (std::size_t account = 0; account < network.households.size(); ++account) {
        for (const ProfileId id : network.households[account])
          append(fmt::format("{},{}\n", CsvCell(network.state().names()[id]), account));
      }
    });
  }

  EventFiles input_;
  std::string reshares_, out_, model_, activity_ = "activity";
  std::optional<bool> predicts_;
  bool writes_accounts_ = false;
  EngineOptions engine_;
  std::optional<Replay> replay_;
};

const Listed<ReportCommand> kReportListed(
    85, "report", "Describe a whole network, as a page of plots and as numbers");

}  // namespace
}  // namespace kith
