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
  absl::Status Wait() override {
    const auto replaced = static_cast<std::ptrdiff_t>(std::exchange(purged_to_, 0));
    versions_.erase(versions_.begin(), versions_.begin() + replaced);
    synced_ -= std::min<std::size_t>(synced_, replaced);
    return absl::OkStatus();
  }
  absl::Status Scan(Visit visit) override {
    for (const auto& [key, value] : versions_.back()) KITH_RETURN_IF_ERROR(visit(key, value));
    return absl::OkStatus();
  }
  // It takes a few looks, and shows in Wait().
  void Purge(char /*prefix*/) override {
    purged_to_ = versions_.size() - 1;
    looks_left_ = 3;
  }
  bool Purging() const override { return purged_to_ > 0 && --looks_left_ >= 0; }

  void Crash(Dice& dice) {
    versions_.resize(synced_ + 1 + dice.Below(versions_.size() - synced_));
    purged_to_ = 0;
  }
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
  std::size_t synced_ = 0, purged_to_ = 0;
  mutable int looks_left_ = 0;
};

}  // namespace kith
