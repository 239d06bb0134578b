// The subcommands, one file each, and the options that several share.
#pragma once

#include <atomic>
#include <memory>

#include "app/flags.h"

namespace kith {

struct EngineOptions;
struct EventFiles;
struct KafkaSettings;
struct TownOptions;

class Command {
 public:
  virtual ~Command() = default;
  virtual void Declare(Flags& flags) = 0;
  virtual absl::Status Run() = 0;
};

std::unique_ptr<Command> NewRunCommand();
std::unique_ptr<Command> NewServeCommand();
std::unique_ptr<Command> NewSendCommand();
std::unique_ptr<Command> NewTailCommand();
std::unique_ptr<Command> NewBackupCommand();
std::unique_ptr<Command> NewRestoreCommand();
std::unique_ptr<Command> NewTrainCommand();
std::unique_ptr<Command> NewEvaluateCommand();
std::unique_ptr<Command> NewSimulateCommand();
std::unique_ptr<Command> NewDemoCommand();

void DeclareFiles(Flags& flags, EventFiles& input);
void DeclareThreads(Flags& flags);
// The caller loads the model, from the folder named in `model`.
void DeclareEngine(Flags& flags, EngineOptions& options, std::string& model);
void DeclareKafka(Flags& flags, KafkaSettings& kafka);
void DeclareTown(Flags& flags, TownOptions& town);

// From now on, SIGTERM and SIGINT set this flag and do nothing else.
const std::atomic<bool>& CatchStopSignals();

}  // namespace kith
