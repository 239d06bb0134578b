#include "app/http/change_log.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include "base/timestamp.h"
#include "stream/codec/encoder.h"
#include "stream/engine/privacy.h"

namespace kith {
namespace {

using namespace std::chrono_literals;

constexpr Duration kBeat = 100ms;
constexpr Duration kBatchLife = 5s;
constexpr Duration kForgottenFollower = 1min;
constexpr Duration kSweepInterval = 10s;
constexpr std::size_t kChecksPerQuestion = 2'000;

// One who has been erased since the change may have come back, but as somebody new.
bool NamesNobodyErased(const Facts& facts, const v1::Change& change) {
  const Time time = FromTimestamp(change.time()).value_or(Time());
  const auto lives = [&](const std::string& name) {
    const ProfileId id = facts.names().Find(name);
    return name.empty() || (id != kNobody && time > facts.profile(id).erased_at);
  };
  const bool names_others = change.kind() != v1::Change::household_joined &&
                            change.kind() != v1::Change::household_left &&
                            change.kind() != v1::Change::pattern_changed;
  return lives(change.id()) && (!names_others || (lives(change.before()) && lives(change.after())));
}

}  // namespace

std::optional<ChangeCursor> ChangeCursor::Parse(const std::string& text) {
  const std::vector<absl::string_view> parts = absl::StrSplit(text, '.');
  ChangeCursor cursor;
  const bool valid = parts.size() == 3 && absl::SimpleAtoi(parts[0], &cursor.timestamp_ms) &&
                     absl::SimpleAtoi(parts[1], &cursor.partition) &&
                     absl::SimpleAtoi(parts[2], &cursor.offset);
  return valid ? std::optional(cursor) : std::nullopt;
}

std::string ChangeCursor::ToText() const {
  return fmt::format("{}.{}.{}", timestamp_ms, partition, offset);
}

std::optional<StreamPlace> StreamPlace::Parse(const std::string& text) {
  if (!text.starts_with('p')) return std::nullopt;
  StreamPlace place;
  for (const absl::string_view part : absl::StrSplit(text, 'p', absl::SkipEmpty())) {
    const std::pair<absl::string_view, absl::string_view> both =
        absl::StrSplit(part, absl::MaxSplits('.', 1));
    std::int64_t partition = 0;
    if (!absl::SimpleAtoi(both.first, &partition) ||
        !absl::SimpleAtoi(both.second, &place.next[partition])) {
      return std::nullopt;
    }
  }
  return place;
}

std::string StreamPlace::ToText() const {
  std::string text;
  for (const auto& [partition, offset] : next) text += fmt::format("p{}.{}", partition, offset);
  return text.empty() ? "p" : text;
}

bool StreamPlace::Pass(const ChangeCursor& cursor) {
  std::int64_t& offset = next[cursor.partition];
  return cursor.offset >= std::exchange(offset, std::max(offset, cursor.offset + 1));
}

const std::string& ChangeLog::Batch::Json(std::size_t index) const {
  const std::lock_guard lock(mutex_);
  if (events_[index].empty()) events_[index] = ToJson(entries_[index]->change);
  return events_[index];
}

ChangeLog::ChangeLog(Desk& desk)
    : desk_(desk), beats_([this](const std::stop_token& stop) {
        for (; !stop.stop_requested(); std::this_thread::sleep_for(kBeat)) {
          Beat();
          ForgetErased();
        }
      }) {}

void ChangeLog::Add(ChangeCursor cursor, v1::Change change) {
  const std::lock_guard lock(mutex_);
  if (!end_.Pass(cursor)) return;  // the topic is being read again
  const auto entry = std::make_shared<const Entry>(cursor, std::move(change), arrivals_++);
  entries_.emplace(cursor, entry);
  if (entries_.size() > kCapacity) entries_.erase(entries_.begin());
  if (WallClock() - last_followed_ < kForgottenFollower && fresh_.size() < kCapacity)
    fresh_.push_back(entry);
}

absl::Status ChangeLog::DropHidden(Entries& entries) const {
  return DropUnless(
      [](const Facts& facts, const v1::Change& change) {
        return MayBeShown(facts, change) && NamesNobodyErased(facts, change);
      },
      entries);
}

absl::Status ChangeLog::DropUnless(Test test, Entries& entries) const {
  for (std::size_t first = 0; first < entries.size(); first += kChecksPerQuestion) {
    KITH_RETURN_IF_ERROR(desk_.Ask([&](const Engine& engine) {
      for (std::size_t i = first; i < std::min(entries.size(), first + kChecksPerQuestion); ++i) {
        if (entries[i] && !test(engine.state().facts(), entries[i]->change)) entries[i] = nullptr;
      }
    }));
  }
  std::erase(entries, nullptr);
  return absl::OkStatus();
}

absl::StatusOr<v1::ChangesAnswer> ChangeLog::Page(const ChangeFilter& filter,
                                                  std::optional<ChangeCursor> before,
                                                  std::size_t limit) const {
  // Goes on until the page is full, so that no cursor tells of a change that is hidden.
  v1::ChangesAnswer page;
  for (Entries some; true; some.clear()) {
    {
      const std::lock_guard lock(mutex_);
      auto entry = std::reverse_iterator(before ? entries_.lower_bound(*before) : entries_.end());
      for (; entry != entries_.rend() && some.size() < limit; ++entry) {
        if (filter.Admits(entry->second->change)) some.push_back(entry->second);
      }
    }
    const bool last = some.size() < limit;
    if (!last) before = some.back()->cursor;
    KITH_RETURN_IF_ERROR(DropHidden(some));
    for (const auto& entry : some) {
      *page.add_changes() = entry->change;
      if (static_cast<std::size_t>(page.changes_size()) < limit) continue;
      page.set_next(entry->cursor.ToText());
      return page;
    }
    if (last) return page;
  }
}

absl::StatusOr<std::shared_ptr<const ChangeLog::Batch>> ChangeLog::Since(
    const ChangeFilter& filter, const StreamPlace& place) const {
  Entries newer;
  {
    const std::lock_guard lock(mutex_);
    for (const auto& [cursor, entry] : entries_) {
      const auto next = place.next.find(cursor.partition);
      if ((next == place.next.end() || cursor.offset >= next->second) &&
          filter.Admits(entry->change))
        newer.push_back(entry);
    }
  }
  std::ranges::sort(newer, {}, [](const auto& entry) { return entry->arrival; });
  KITH_RETURN_IF_ERROR(DropHidden(newer));
  return std::make_shared<const Batch>(std::move(newer));
}

StreamPlace ChangeLog::PlaceAfter(std::optional<ChangeCursor> cursor) const {
  const std::lock_guard lock(mutex_);
  if (!cursor) return end_;
  StreamPlace place;
  for (auto entry = entries_.begin(); entry != entries_.end() && entry->first <= *cursor; ++entry) {
    place.Pass(entry->first);
  }
  return place;
}

std::uint64_t ChangeLog::next_batch() const {
  const std::lock_guard lock(mutex_);
  last_followed_ = WallClock();
  return batches_made_;
}

std::shared_ptr<const ChangeLog::Batch> ChangeLog::Await(std::uint64_t& number, Duration patience,
                                                         bool& missed) const {
  std::unique_lock lock(mutex_);
  last_followed_ = WallClock();
  if (!arrived_.wait_for(lock, patience, [&] { return number < batches_made_; })) return nullptr;
  const std::uint64_t oldest = batches_made_ - batches_.size();
  missed = number < oldest;
  return missed ? nullptr : batches_[number++ - oldest].second;
}

void ChangeLog::Beat() {
  std::unique_lock lock(mutex_);
  while (!batches_.empty() && batches_.front().first + kBatchLife < WallClock())
    batches_.pop_front();
  Entries fresh = std::exchange(fresh_, {});
  lock.unlock();
  const bool checked = DropHidden(fresh).ok();
  lock.lock();
  if (!checked) {  // they wait until the engine is live
    fresh_.insert(fresh_.begin(), fresh.begin(), fresh.end());
  } else if (!fresh.empty()) {
    batches_.emplace_back(WallClock(), std::make_shared<const Batch>(std::move(fresh)));
    ++batches_made_;
    arrived_.notify_all();
  }
}

// An erased id must leave the memory too, and not just the answers. Changes that name one can
// arrive at any time, as when the topic is read again after a restart.
void ChangeLog::ForgetErased() {
  const Vitals vitals = desk_.vitals();
  if (vitals.erased == 0 || vitals.phase != Vitals::Phase::kLive || WallClock() < next_sweep_)
    return;
  next_sweep_ = WallClock() + kSweepInterval;
  Entries all;
  {
    const std::lock_guard lock(mutex_);
    for (const auto& entry : entries_) all.push_back(entry.second);
  }
  Entries kept = all;
  if (!DropUnless(NamesNobodyErased, kept).ok()) return;
  const std::lock_guard lock(mutex_);
  for (auto next = kept.begin(); const auto& entry : all) {
    if (next != kept.end() && *next == entry) {
      ++next;
    } else {
      entries_.erase(entry->cursor);
    }
  }
}

}  // namespace kith
