// The events that one row stands for, whether it came from a table, from JSON or from a database.
#pragma once

#include <vector>

#include "state/event.h"
#include "stream/codec/mapping.h"

namespace kith {

// A row's cells, by what they mean. Empty is unknown, and so is an attribute that is left out; one
// that is empty has been cleared.
struct Row {
  ByField<std::string_view> cells{};
  std::vector<AttributeView> attributes{};
};

class RowReader {
 public:
  // The mapping must say what its rows are. Only `from_table` may an error quote a cell.
  RowReader(Mapping mapping, bool from_table);

  // Appends the events of a row that is read at `now`. They point into it, and last until the next
  // call. A bad row has none, unless it may hold an age, a consent or a deletion: dropping those
  // would expose somebody, so whatever can be read is kept, and a consent that cannot be read is
  // refused.
  absl::Status Read(const Row& row, Time now, std::vector<Event>& events);
  // Appends what follows when the row is deleted. Only its ids matter.
  absl::Status ReadDeletion(const Row& row, std::vector<Event>& events);
  // For a row of which only the id is sure: appends what withholds that profile.
  void Withhold(std::string_view id, std::vector<Event>& events);

  const Mapping& mapping() const { return mapping_; }
  bool of_pairs() const { return *mapping_.rows < Rows::kProfiles; }
  // Whether a bad row is kept in part.
  bool protects() const { return protects_; }
  // Whether a row can say that it no longer counts.
  bool deletes_softly() const { return mapping_.Has(Field::kOp) || mapping_.Has(Field::kDeleted); }

 private:
  enum class Op : std::uint8_t { kAdd, kRemove, kSkip };

  absl::Status ReadAs(Op op, const Row& row, const Event& event, std::vector<Event>& events);
  absl::Status ReadPair(const Row& row, Op op, Event event, std::vector<Event>& events) const;
  absl::Status ReadProfile(const Row& row, Op op, Event event, std::vector<Event>& events);
  absl::Status ReadAttributes(const Row& row, Event event, std::vector<Event>& events);
  absl::Status ReadStanding(const Row& row, Event event, std::vector<Event>& events) const;
  absl::Status ReadDeclarations(const Row& row, Event event, std::vector<Event>& events) const;

  absl::StatusOr<Correction> ReadCorrection(const Row& row) const;
  absl::StatusOr<Op> ReadOp(const Row& row) const;
  // When the row stops counting: Time::min() if it has, and nullopt if it never does.
  absl::StatusOr<std::optional<Time>> ReadEnd(const Row& row) const;
  absl::StatusOr<Time> ReadTime(const Row& row, Field field) const;
  std::optional<bool> ReadTruth(std::string_view cell) const;
  // The cell, or an empty one for a placeholder that is none of the user's words.
  std::string_view Known(const Row& row, Field field) const;
  // Which of `ours` the cell means, or an empty view.
  std::string_view Translate(std::string_view cell,
                             std::initializer_list<std::string_view> ours) const;

  Mapping mapping_;
  bool from_table_;
  bool has_age_;
  bool protects_;
  std::vector<AttributeView> ages_, cleared_;
};

}  // namespace kith
