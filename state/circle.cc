#include "state/circle.h"

#include "base/growth.h"

namespace kith {

Circle::Circle(BitMatrix rows) : rows_(std::move(rows)), counts_(rows_.size()) {
  CountCircle(rows_, counts_);
  Total();
}

Circle::Circle(std::vector<TieCounts> counts) : counts_(std::move(counts)), has_rows_(false) {
  Total();
}

void Circle::AddFriend(std::span<const Slot> neighbours) {
  const Slot s = friends();
  PushGently(counts_, {});
  ++isolated_;
  if (has_rows_) rows_.Append();
  if (shifts() && !neighbours.empty()) ShiftByFriend(rows_, s, neighbours, 1, counts_);
  for (const Slot t : neighbours) Record(s, t, 1);
}

void Circle::RemoveFriend(Slot s, std::span<const Slot> neighbours) {
  for (const Slot t : neighbours) Record(s, t, -1);
  if (shifts() && !neighbours.empty()) ShiftByFriend(rows_, s, neighbours, -1, counts_);
  if (has_rows_) rows_.Remove(s);
  --isolated_;
  counts_[s] = counts_.back();
  counts_.pop_back();
}

void Circle::ChangeTie(Slot s, Slot t, int sign) {
  if (sign < 0) Record(s, t, sign);
  if (shifts()) ShiftByTie(rows_, s, t, sign, counts_);
  if (sign > 0) Record(s, t, sign);
}

void Circle::DropRows() {
  rows_ = BitMatrix();
  has_rows_ = false;
}

void Circle::ResumeDispersion() {
  suspended_ = false;
  if (has_rows_) CountCircle(rows_, counts_);
}

void Circle::Prefetch(Slot s, Slot t) const {
  for (const Slot slot : {s, t}) {
    __builtin_prefetch(rows_.Row(slot));
    __builtin_prefetch(counts_.data() + slot);
  }
}

void Circle::Total() {
  for (const TieCounts& tie : counts_) {
    ties_ += tie.embeddedness;
    isolated_ += tie.embeddedness == 0 ? 1 : 0;
  }
  ties_ /= 2;
}

// Everything about a tie but its effect on dispersion.
void Circle::Record(Slot s, Slot t, int sign) {
  if (has_rows_) rows_.Flip(s, t);
  ties_ += sign;
  for (const Slot slot : {s, t}) {
    std::uint32_t& embeddedness = counts_[slot].embeddedness;
    isolated_ -= embeddedness == 0 ? 1 : 0;
    embeddedness += sign;
    isolated_ += embeddedness == 0 ? 1 : 0;
  }
}

}  // namespace kith
