// Sums up the first records of a file or topic, for a person to judge.
#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "stream/files/table.h"

namespace kith {

class Sample final : public RecordSink {
 public:
  // Take() is Cancelled after `most` records, unless that is 0.
  explicit Sample(std::size_t most) : most_(most) {}

  void Begin(std::string_view description, std::string_view remarks) override;
  void Remark(std::size_t place, std::string_view remark) override;
  absl::Status Take(std::size_t place, std::span<Event> events, const absl::Status& fault) override;

  // What the next places are called.
  void SetUnit(std::string unit) { unit_ = std::move(unit); }

  bool clean() const { return faults_.empty(); }
  std::string Report(std::string_view name) const;

 private:
  struct Tally {
    std::size_t count = 0;
    std::string first;
  };

  void Count(const Event& event);

  std::size_t most_;
  std::string unit_ = "line";
  std::string description_;
  std::vector<std::string> remarks_;
  std::size_t records_ = 0, snapshot_rows_ = 0, ageless_ = 0, unreadable_ages_ = 0, refusals_ = 0;
  std::optional<Time> earliest_, latest_;
  std::array<Tally, Event::kKinds> kinds_;
  std::map<std::string, std::size_t> attributes_;
  std::map<std::string, Tally> faults_;  // by reason
};

}  // namespace kith
