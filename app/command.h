// The subcommands, one file each, and the options that several share.
#pragma once

#include <atomic>
#include <memory>

#include "app/flags.h"
#include "infer/household/attribute_type.h"

namespace kith {

struct Channel;
struct EngineOptions;
struct EventFiles;
struct HouseholdOptions;
struct KafkaSettings;
struct TownOptions;

class Command {
 public:
  virtual ~Command() = default;
  virtual void Declare(Flags& flags) = 0;
  virtual absl::Status Run() = 0;
};

struct Listing {
  std::string_view name, summary;
  int place;  // in the usage
  std::unique_ptr<Command> (*make)();
};

// In no order.
std::vector<Listing>& AllCommands();

// Each command's file lists it, by holding one of these.
template <class Kind>
struct Listed {
  Listed(int place, std::string_view name, std::string_view summary) noexcept {
    AllCommands().push_back({name, summary, place, []() -> std::unique_ptr<Command> {
                               return std::make_unique<Kind>();
                             }});
  }
};

void DeclareFiles(Flags& flags, EventFiles& input);
void DeclareAttributeTypes(Flags& flags, AttributeTypes& types);
void DeclareHouseholdOptions(Flags& flags, HouseholdOptions& options);
void DeclarePartneredShare(Flags& flags, double& share);
void DeclareThreads(Flags& flags);
// The caller loads the model, from the folder named in `model`.
void DeclareEngine(Flags& flags, EngineOptions& options, std::string& model);
void DeclareKafka(Flags& flags, KafkaSettings& kafka);
void DeclarePrefix(Flags& flags, KafkaSettings& kafka);
void DeclareChannel(Flags& flags, Channel& channel);
void DeclareTown(Flags& flags, TownOptions& town);

// From now on, SIGTERM and SIGINT set this flag and do nothing else.
const std::atomic<bool>& CatchStopSignals();

}  // namespace kith
