#include "stream/service/input_watch.h"

#include "base/executor.h"
#include "base/log.h"

namespace kith {
namespace {

using namespace std::chrono_literals;

constexpr Duration kLookInterval = 2s, kRetryInterval = 500ms;
// A look takes three round trips. One that takes this long finds the input out of sight.
constexpr Duration kLongestLook = 4s;

}  // namespace

absl::StatusOr<std::optional<InputWatch::Look>> InputWatch::Turn(
    Time clock, absl::FunctionRef<Offsets()> applied) {
  if (broker_.TakeFreeze()) Doubt();
  if (!answer_.valid()) {
    if (clock >= last_asked_ && clock - last_asked_ < (in_doubt_ ? kRetryInterval : kLookInterval))
      return std::nullopt;
    look_ = {last_asked_ = clock, applied(), in_doubt_};
    answer_ = broker_.LookAtInput();
  }
  if (!IsDone(answer_)) {
    if (clock - last_asked_ >= kLongestLook && !in_doubt_) Doubt("the brokers are slow to answer");
    return std::nullopt;
  }
  absl::StatusOr<Extents> extents = answer_.get();
  KITH_RETURN_IF_ERROR(DoubtIfUnavailable(extents.status()));
  if (!extents.ok()) return std::nullopt;
  if (look_) look_->extents = *std::move(extents);
  return std::exchange(look_, std::nullopt);
}

void InputWatch::Doubt(const std::string& trouble) {
  in_doubt_ = true;
  if (trouble.empty() || std::exchange(last_trouble_, trouble) == trouble) return;
  Warn("{}; reading waits", trouble);
}

absl::Status InputWatch::DoubtIfUnavailable(const absl::Status& status) {
  if (!absl::IsUnavailable(status)) return status;
  Doubt(MessageOf(status));
  return absl::OkStatus();
}

void InputWatch::Trust(Time clock) {
  if (!std::exchange(last_trouble_, "").empty()) Log("reading again");
  in_doubt_ = false;
  look_.reset();
  last_asked_ = clock;
}

}  // namespace kith
