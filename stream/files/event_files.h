// The file source: JSON lines and tables, as events.
#pragma once

#include <string>
#include <vector>

#include <absl/functional/function_ref.h>

#include "stream/files/table.h"

namespace kith {

struct EventFiles {
  struct File {
    std::string path;
    FileRole role = FileRole::kGraph;
  };

  std::vector<File> files;
  TimeSpelling spelling{};
  bool skip_bad = false;  // log a bad line and go on
  Mappings mappings{};
  std::string encoding{};  // of files with no byte-order mark; UTF-8 if empty
  // Whether a table of pairs with a time and no `op` holds interactions, however it was named.
  bool pairs_are_interactions = false;
  Time today = WallClock();
};

// Calls `visit` with each event, its position rising from file to file. Rows with no time come
// before all timed ones. The deletion of a profile's row comes last, unless the row has come back
// within kDefaultHold. An error names the file, the line and the cause.
absl::Status ReadEvents(const EventFiles& input, absl::FunctionRef<void(const Event&)> visit);

// Hands one file's records to `sink`, good and bad alike. An error of the sink's starts with a
// line's number, unless it is Cancelled. Returns whether a mapping of the user's was used.
absl::StatusOr<bool> ReadFile(const EventFiles& input, const EventFiles::File& file,
                              RecordSink& sink);

}  // namespace kith
