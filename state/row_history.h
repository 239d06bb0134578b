// Tells the deletion of a profile from an update. A database reports a changed key, or a move
// between partitions, as a delete and an insert, which may be read in either order.
#pragma once

#include <vector>

#include "state/event.h"

namespace kith {

// How long a deleted row has to come back, unless --hold says otherwise.
inline constexpr Duration kDefaultHold = std::chrono::seconds(30);

// What has happened to one profile's row in one table.
struct RowHistory {
  // A delete that no row has undone so far.
  struct Deletion {
    Stamp stamp;  // empty if nothing says what it follows, so that any row undoes it
    Time time;    // up to which it erases
    Time read_at;
    bool hides = true;  // false while its date has yet to come
  };

  // Takes an event with a RowOp. A row undoes a delete that it follows within `hold`.
  void Note(const Event& event, Duration hold, Time read_at);
  void ForgetUpTo(Time time);
  bool hides() const;

  std::uint64_t table = 0;
  Stamp newest{};
  bool deleted = false;  // by the newest
  bool missing = false;  // from a whole snapshot since then
  std::vector<Stamp> inserts{};
  std::vector<Deletion> deletions{};
};

}  // namespace kith
