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
std::unique_ptr<Command> NewSimulateCommand();
std::unique_ptr<Command> NewDemoCommand();

void DeclareFiles(Flags& flags, EventFiles& input);
void DeclareEngine(Flags& flags, EngineOptions& options);
void DeclareKafka(Flags& flags, KafkaSettings& kafka);
void DeclareTown(Flags& flags, TownOptions& town);

// From now on, SIGTERM and SIGINT set this flag and do nothing else.
const std::atomic<bool>& CatchStopSignals();

}  // namespace kith
