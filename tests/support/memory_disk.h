// A Disk in memory, which a crash robs of some unsynced writes.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "state/disk.h"
#include "study/dice.h"

namespace kith {

class MemoryDisk final : public Disk {
 public:
  using Entries = std::map<std::string, std::string>;

  absl::Status Write(absl::FunctionRef<void(Put)> fill, bool sync) override {
    Entries next = versions_.back();
    fill([&](std::string_view key, std::optional<std::string_view> value) {
      next.erase(std::string(key));
      if (value) next.emplace(key, *value);
    });
    versions_.push_back(std::move(next));
    if (sync) synced_ = versions_.size() - 1;
    return absl::OkStatus();
  }
  absl::Status Wait() override { return absl::OkStatus(); }
  absl::Status Scan(Visit visit) override {
    for (const auto& [key, value] : versions_.back()) KITH_RETURN_IF_ERROR(visit(key, value));
    return absl::OkStatus();
  }
  absl::Status Purge(char /*prefix*/) override {
    versions_ = {versions_.back()};
    synced_ = 0;
    return absl::OkStatus();
  }

  void Crash(Dice& dice) { versions_.resize(synced_ + 1 + dice.Below(versions_.size() - synced_)); }
  Entries& entries() { return versions_.back(); }
  // Whether any file would hold the text: older versions linger until a purge.
  bool Holds(std::string_view text) const {
    for (const Entries& version : versions_) {
      for (const auto& [key, value] : version) {
        if (key.find(text) != std::string::npos || value.find(text) != std::string::npos) {
          return true;
        }
      }
    }
    return false;
  }

 private:
  std::vector<Entries> versions_ = {{}};
  std::size_t synced_ = 0;
};

}  // namespace kith
