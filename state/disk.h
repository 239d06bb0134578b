// A sorted map of bytes that outlives the process.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string_view>

#include <absl/functional/function_ref.h>

#include "base/status.h"

namespace kith {

class Disk {
 public:
  // An empty value deletes the key.
  using Put = absl::FunctionRef<void(std::string_view key, std::optional<std::string_view> value)>;
  using Visit = absl::FunctionRef<absl::Status(std::string_view key, std::string_view value)>;

  virtual ~Disk() = default;

  // Starts to write all that `fill` puts, or nothing. A failure shows at a later call. A crash may
  // lose the latest writes, back to the last with `sync` that had finished.
  virtual absl::Status Write(absl::FunctionRef<void(Put)> fill, bool sync) = 0;
  // Whether the last write is still under way. The next would wait for it.
  virtual bool Writing() const { return false; }
  // Waits until the last write, and the last purge, have finished.
  virtual absl::Status Wait() = 0;
  // Visits every entry, in the order of the keys.
  virtual absl::Status Scan(Visit visit) = 0;
  // Starts to rewrite the files, so that none holds a value that writes so far have replaced, of a
  // key that starts with `prefix`. Writes may go on meanwhile. A failure shows in Wait().
  virtual void Purge(char prefix) = 0;
  virtual bool Purging() const { return false; }
};

// RocksDB in `folder`, which is created if need be. Fails if another process has it open.
absl::StatusOr<std::unique_ptr<Disk>> OpenDisk(const std::filesystem::path& folder);

// Lets `read` scan the folder's entries as of one moment, while a service may be writing. If that
// fails, it may be called again.
absl::Status ReadDisk(const std::filesystem::path& folder,
                      absl::FunctionRef<absl::Status(Disk&)> read);

// Copies the folder's entries as of one moment into one file, while a service may be writing.
absl::Status BackUpDisk(const std::filesystem::path& folder, const std::filesystem::path& file);

// Lets `read` scan such a file.
absl::Status ReadBackup(const std::filesystem::path& file,
                        absl::FunctionRef<absl::Status(Disk&)> read);

// False also for a folder that a service has opened, and never written a fact to.
absl::StatusOr<bool> HoldsState(const std::filesystem::path& folder);

// Fills a new or empty folder from such a file. A damaged file leaves the folder as it was.
absl::Status RestoreDisk(const std::filesystem::path& file, const std::filesystem::path& folder);

}  // namespace kith
