// The folder that `kith train` and `kith discover` write, and --model names.
#pragma once

#include <filesystem>
#include <vector>

#include "base/status.h"
#include "infer/models.h"

namespace kith {

class ModelFolder {
 public:
  explicit ModelFolder(std::filesystem::path folder) : folder_(std::move(folder)) {}

  // Those that are there, which must be one at least. An error names the file.
  absl::StatusOr<Models> Load();
  // The same, but refuses a model that `serve` cannot keep current.
  absl::StatusOr<Models> LoadLive();
  // Writes those that are set. Each file is replaced in one step, so that a running service never
  // reads half of it.
  absl::Status Save(const Models& models) const;

  // Whether the files are not those that Load() last tried.
  bool Changed() const { return Versions() != loaded_; }

 private:
  using FileVersion = std::pair<std::filesystem::file_time_type, std::uintmax_t>;

  std::vector<FileVersion> Versions() const;

  std::filesystem::path folder_;
  std::vector<FileVersion> loaded_;
};

}  // namespace kith
