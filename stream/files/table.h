// What a table's header says it is, and the events that its rows stand for.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <absl/functional/function_ref.h>

#include "base/status.h"
#include "state/event.h"

namespace kith {

// How a file was named on the command line.
enum class FileRole : std::uint8_t { kGraph, kInteractions, kCouples, kHouseholds };

struct TimeSpelling {
  std::optional<Duration> unit{};  // of a time that is a number; seconds if not given
  DateOrder date_order = DateOrder::kUnknown;
};

class Table {
 public:
  // Nullopt if these cells are not a header for that role. An error if they are a broken one.
  static absl::StatusOr<std::optional<Table>> FromHeader(std::span<const std::string_view> cells,
                                                         FileRole role, TimeSpelling spelling);
  // The columns that FromHeader looks for, for a message.
  static std::string_view Expected(FileRole role);

  // Calls `emit` with the row's events, unless the row is bad.
  absl::Status Read(std::span<const std::string_view> cells, absl::FunctionRef<void(Event&)> emit);

 private:
  static constexpr std::size_t kAbsent = -1;

  std::size_t Find(std::initializer_list<std::string_view> names) const;
  bool FindColumns();
  absl::StatusOr<Time> ReadTime(std::string_view cell) const;
  absl::Status ReadKind(std::span<const std::string_view> cells, Event& event);

  FileRole role_{};
  TimeSpelling spelling_;
  std::vector<std::string> names_;  // as keywords
  std::size_t id_ = kAbsent, other_ = kAbsent, time_ = kAbsent, label_ = kAbsent;
  std::vector<AttributeView> attributes_;
};

}  // namespace kith
