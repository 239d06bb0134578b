#include "stream/service/committer.h"

#include "base/check.h"
#include "base/executor.h"
#include "stream/service/ledger.h"

namespace kith {
namespace {

using namespace std::chrono_literals;

// An idle writer must still commit, or it would not notice being fenced, and its id would expire.
constexpr Duration kHeartbeat = 1min;
constexpr Duration kProgressInterval = 1s;  // when the input moves and no verdict does
constexpr Duration kLastCommitWait = 3s;

Offsets OffsetsOf(const Positions& positions) {
  Offsets offsets;
  for (const v1::Position& position : positions) offsets[PartitionOf(position)] = position.offset();
  return offsets;
}

}  // namespace

void Committer::Resume(v1::ShardProgress progress, Time clock) {
  progress_ = std::move(progress);
  began_ = clock;
}

bool Committer::IsDue(Time clock, bool judged) const {
  if (feed_.has_rejections() || clock - began_ >= kHeartbeat) return true;
  return judged &&
         (broker_.WantsCommit() || (clock - began_ >= kProgressInterval && HasUnpublishedInput()));
}

bool Committer::HasUnpublishedInput() const {
  return progress_.has_unjudged_from() || OffsetsOf(progress_.floor()) != feed_.offsets();
}

void Committer::Commit(std::vector<Output> outputs, v1::ShardProgress progress, Time clock) {
  KITH_CHECK(!busy());
  progress_ = std::move(progress);
  feed_.TakeRejections(outputs, progress_);
  feed_.Describe(progress_);
  rejections_ = std::ranges::count(outputs, Topic::kRejected, &Output::topic);
  changes_.clear();
  for (const Output& output : outputs) {
    if (output.topic != Topic::kChanges) continue;
    const auto& change = static_cast<const v1::Change&>(*output.value);
    changes_.emplace_back(change.kind(), change.cause());
  }
  outputs.push_back(ProgressRecord(shard_, progress_));
  commit_ = broker_.Commit(std::move(outputs));
  began_ = clock;
}

absl::StatusOr<bool> Committer::Finish(Time clock) {
  if (!IsDone(commit_)) return false;
  KITH_RETURN_IF_ERROR(commit_.get());
  took_ = clock - began_;
  if (!progress_.floor().empty()) broker_.ReportLag(OffsetsOf(progress_.floor()));
  ++vitals_.commits;
  vitals_.rejections += rejections_;
  for (const auto& [kind, cause] : changes_) ++vitals_.changes[kind][cause];
  return true;
}

void Committer::Stop() {
  if (busy()) commit_.wait_for(kLastCommitWait);
}

}  // namespace kith
