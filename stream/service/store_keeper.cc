#include "stream/service/store_keeper.h"

namespace kith {
namespace {

using namespace std::chrono_literals;

constexpr Duration kSaveInterval = 1s;
constexpr Duration kSyncInterval = 10s;
// With this many, reading waits for the disk.
constexpr std::size_t kMaxUnsavedFacts = 2'000'000;

}  // namespace

absl::Status StoreKeeper::Load() {
  KITH_ASSIGN_OR_RETURN(const v1::StoreHeader header, store_.Load());
  if (header.has_history()) history_ = header.history();
  return feed_.Restore(header);
}

absl::Status StoreKeeper::Turn(Time clock, bool live, const Slice& slice) {
  if (!history_) return absl::OkStatus();
  if (store_.purge_due() && !purge_at_ && !store_.purging()) purge_at_ = clock + purge_interval_;
  if (store_.purging() || (purge_at_ && clock >= *purge_at_)) {
    KITH_RETURN_IF_ERROR(store_.ContinuePurge([&] { return Header(); }, slice));
    if (store_.purging()) purge_at_.reset();
  }
  return Save(clock, live);
}

absl::Status StoreKeeper::Save(Time clock, bool live) {
  const bool due = clock - last_save_ >= (live ? kSaveInterval : kSyncInterval) && !store_.saving();
  if (!due && store_.unsaved() < kMaxUnsavedFacts) return absl::OkStatus();
  if (store_.unsaved() == 0 && !feed_.HeaderIsOld()) {
    return store_.purging() ? absl::OkStatus() : store_.Wait();  // to hear of a failure
  }
  const bool sync = clock - last_sync_ >= kSyncInterval;
  if (sync) last_sync_ = clock;
  last_save_ = clock;
  return store_.Save(Header(), sync);
}

absl::Status StoreKeeper::Stop() {
  if (!history_) return absl::OkStatus();
  KITH_RETURN_IF_ERROR(store_.Save(Header(), true));  // first, since there may be no time for more
  if (store_.purge_due()) {
    KITH_RETURN_IF_ERROR(store_.Purge(Header()));
    KITH_RETURN_IF_ERROR(store_.Save(Header(), true));
  }
  return store_.Wait();
}

v1::StoreHeader StoreKeeper::Header() {
  v1::StoreHeader header;
  *header.mutable_history() = *history_;
  feed_.Describe(header);
  return header;
}

}  // namespace kith
