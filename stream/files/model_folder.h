// The folder that `kith train` writes, and --model names.
#pragma once

#include <filesystem>
#include <memory>

#include "infer/partner/model.h"

namespace kith {

class ModelFolder {
 public:
  explicit ModelFolder(std::filesystem::path folder) : folder_(std::move(folder)) {}

  // An error names the file.
  absl::StatusOr<std::shared_ptr<const PartnerModel>> Load();
  // Replaces the file in one step, so that a running service never reads half of it.
  absl::Status Save(const PartnerModel& model) const;

  // Whether the file is not the one that Load() last tried.
  bool Changed() const { return Version() != loaded_; }

 private:
  using FileVersion = std::pair<std::filesystem::file_time_type, std::uintmax_t>;

  FileVersion Version() const;

  std::filesystem::path folder_;
  FileVersion loaded_;
};

}  // namespace kith
