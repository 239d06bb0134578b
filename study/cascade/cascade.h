// Who first got an item from whom, and the shapes of the trees that this makes.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "state/friend_lists.h"
#include "stream/files/event_files.h"
#include "stream/files/event_log.h"

namespace kith {

struct Cascade {
  static constexpr std::uint32_t kRoot = -1;

  struct Share {
    std::uint32_t person;
    std::uint32_t from = kRoot;  // a place among the shares
    Time time{};                 // unless it is a root
  };

  std::vector<Share> shares;
};

struct Reshares {
  // From a table of cascade,parent,child and `seconds` or `time`. `like` says how files are read.
  static absl::StatusOr<Reshares> Read(const std::string& path, EventFiles like);
  // From interactions whose kind is the cascade. Later arrivals, and links that close a cycle, are
  // ignored.
  static Reshares Of(EventLog events);

  std::vector<std::string> people;
  std::vector<Cascade> cascades;
  std::size_t kept = 0, ignored = 0;
  // Peaks depend on the mean count, so all cascades are counted over one span: that of the longest.
  std::size_t days = 0;
};

struct TreeShape {
  std::uint32_t size = 1, depth = 0, breadth = 1;
  double virality = 0;  // the mean distance between two of its people (Goel and others, 2016)
};

// One for each root.
std::vector<TreeShape> ShapesOf(const Cascade& cascade);

// From the day of its first reshare.
std::vector<std::uint32_t> DailyCounts(const Cascade& cascade, std::size_t days);
// The days on which the counts peak (Cheng and others, 2016). Two or more are a recurrence.
std::vector<std::size_t> PeaksOf(std::span<const std::uint32_t> counts);

FriendLists TiesOf(const Reshares& reshares);

}  // namespace kith
