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
};

// Calls `visit` with each event, its position rising from file to file. Rows with no time come
// before all timed ones. An error names the file, the line and the cause.
absl::Status ReadEvents(const EventFiles& input, absl::FunctionRef<void(const Event&)> visit);

}  // namespace kith
