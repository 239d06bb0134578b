// The latest changes, to page through and to follow. Those that name someone who has since been
// erased or has opted out are left out. Thread-safe.
#pragma once

#include <condition_variable>
#include <deque>
#include <map>
#include <memory>
#include <thread>

#include <absl/container/btree_map.h>

#include "app/http/desk.h"
#include "kith/v1/api.pb.h"

namespace kith {

// Where a change stands on its topic. Every replica orders them alike.
struct ChangeCursor {
  static std::optional<ChangeCursor> Parse(const std::string& text);
  std::string ToText() const;
  auto operator<=>(const ChangeCursor&) const = default;

  std::int64_t timestamp_ms = 0, partition = 0, offset = 0;
};

// What a stream has been sent: by partition, the offset after the last change. One ChangeCursor
// would not do, since a change can commit after another with a later timestamp.
struct StreamPlace {
  static std::optional<StreamPlace> Parse(const std::string& text);
  std::string ToText() const;
  // Moves past that change. False if it was past it already.
  bool Pass(const ChangeCursor& cursor);

  std::map<std::int64_t, std::int64_t> next;
};

struct ChangeFilter {
  bool Admits(const v1::Change& change) const {
    const auto lists = [](std::uint32_t bits, unsigned value) {
      return (bits >> value % 32 & 1) != 0;
    };
    return lists(kinds, change.kind()) && lists(causes, change.cause()) &&
           (!id || *id == change.id());
  }

  std::uint32_t kinds = ~0U, causes = ~0U;  // a bit for each
  std::optional<std::string> id{};
};

class ChangeLog {
 public:
  static constexpr std::size_t kCapacity = 50'000;

  struct Entry {
    ChangeCursor cursor;
    v1::Change change;
    std::uint64_t arrival;
  };
  using Entries = std::vector<std::shared_ptr<const Entry>>;

  // What has arrived in one beat, for all who follow.
  class Batch {
   public:
    explicit Batch(Entries entries) : entries_(std::move(entries)), events_(entries_.size()) {}

    const Entries& entries() const { return entries_; }
    // It is written once for everyone.
    const std::string& Json(std::size_t index) const;

   private:
    Entries entries_;
    mutable std::mutex mutex_;
    mutable std::vector<std::string> events_;
  };

  explicit ChangeLog(Desk& desk);

  void Add(ChangeCursor cursor, v1::Change change);

  // Up to `limit` that are older than `before`.
  absl::StatusOr<v1::ChangesAnswer> Page(const ChangeFilter& filter,
                                         std::optional<ChangeCursor> before,
                                         std::size_t limit) const;
  // All from that place on, in the order of their arrival.
  absl::StatusOr<std::shared_ptr<const Batch>> Since(const ChangeFilter& filter,
                                                     const StreamPlace& place) const;
  // The place after all that have arrived, or after all up to `cursor`.
  StreamPlace PlaceAfter(std::optional<ChangeCursor> cursor) const;

  // The number of the next batch.
  std::uint64_t next_batch() const;
  // Waits for a batch from `number` on, and moves `number` past it. Null if none comes in time, or
  // if `number` is so far behind that some are gone, which `missed` then says.
  std::shared_ptr<const Batch> Await(std::uint64_t& number, Duration patience, bool& missed) const;

 private:
  using Test = bool (*)(const Facts&, const v1::Change&);

  void Beat();
  void ForgetErased();
  absl::Status DropHidden(Entries& entries) const;
  absl::Status DropUnless(Test test, Entries& entries) const;

  Desk& desk_;
  mutable std::mutex mutex_;
  mutable std::condition_variable arrived_;
  absl::btree_map<ChangeCursor, std::shared_ptr<const Entry>> entries_;
  StreamPlace end_;
  std::uint64_t arrivals_ = 0;
  Entries fresh_;
  std::deque<std::pair<Time, std::shared_ptr<const Batch>>> batches_;
  std::uint64_t batches_made_ = 0;
  mutable Time last_followed_{};
  Time next_sweep_{};
  std::jthread beats_;
};

}  // namespace kith
