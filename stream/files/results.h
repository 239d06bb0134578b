// The file sink. Rows are sorted bytewise by id, and are the same for any number of threads.
#pragma once

#include "infer/partner/measures.h"
#include "stream/files/output_folder.h"
#include "stream/files/replay.h"

namespace kith {

// With a column for each of `more` after the usual ones.
void WriteTies(const State& state, std::span<const Measure> more, OutputFolder& folder);

// partners.csv, households.csv and patterns.csv: those that the engine has judged.
void WriteVerdicts(const Engine& engine, OutputFolder& folder);

// As a table a,b, with each tie once.
void WriteFriendships(const FriendLists& lists, absl::FunctionRef<std::string(ProfileId)> id_of,
                      const std::string& name, OutputFolder& folder);

// Each ego's `most` best friends. The engine must have rankings.
void WriteClosest(const Engine& engine, std::size_t most, OutputFolder& folder);
void WriteEigenvalues(std::span<const Eigenpair> spectrum, OutputFolder& folder);
void WriteChanges(std::span<const v1::Change> changes, OutputFolder& folder);

}  // namespace kith
