// Options about input that `serve` and `check` share with the commands that read files.
#pragma once

#include <string>
#include <vector>

#include "app/flags.h"
#include "stream/codec/mapping.h"

namespace kith {

struct EventFiles;

void DeclareColumns(Flags& flags, Mappings& mappings);
void DeclareInputTopics(Flags& flags, std::vector<std::string>& topics);
// All of DeclareFiles() but the demands that it makes of the files. Returns the files' own flag.
Flag& DeclareFileOptions(Flags& flags, EventFiles& input);

// Those demands.
absl::Status SettleFiles(const EventFiles& input);

// With no --input, the inputs are the topics that --columns names. With one, those must be among
// them: a misspelt name would leave a consent unread.
absl::Status SettleInputTopics(const Mappings& mappings, std::vector<std::string>& topics);

}  // namespace kith
