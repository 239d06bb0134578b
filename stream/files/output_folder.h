// A set of files that appear together or not at all.
#pragma once

#include <cstdio>
#include <filesystem>
#include <string>
#include <vector>

#include <absl/functional/function_ref.h>

#include "base/status.h"

namespace kith {

class OutputFolder {
 public:
  using Append = absl::FunctionRef<void(std::string_view)>;

  explicit OutputFolder(std::filesystem::path folder) : folder_(std::move(folder)) {}
  OutputFolder(const OutputFolder&) = delete;
  OutputFolder& operator=(const OutputFolder&) = delete;
  // Removes what was not committed.
  ~OutputFolder();

  // Writes a file under a temporary name. Commit() reports any failure.
  void Write(const std::string& name, absl::FunctionRef<void(Append)> fill);
  // Gives each file its name, replacing any older one.
  absl::Status Commit();

 private:
  std::filesystem::path Partial(const std::string& name) const {
    return folder_ / ("." + name + ".partial");
  }
  void Fail(const std::string& name, std::error_code error);

  std::filesystem::path folder_;
  std::vector<std::string> names_;
  absl::Status status_;
};

}  // namespace kith
