// Times in protobuf messages.
#pragma once

#include <google/protobuf/timestamp.pb.h>

#include "base/time.h"

namespace kith {

inline google::protobuf::Timestamp ToTimestamp(Time time) {
  const auto whole = std::chrono::floor<std::chrono::seconds>(time);
  google::protobuf::Timestamp timestamp;
  timestamp.set_seconds(whole.time_since_epoch().count());
  timestamp.set_nanos(static_cast<std::int32_t>((time - whole).count()));
  return timestamp;
}

inline absl::StatusOr<Time> FromTimestamp(const google::protobuf::Timestamp& timestamp) {
  if (timestamp.nanos() < 0 || timestamp.nanos() >= 1'000'000'000) {
    return BadInput("a time has bad nanos");
  }
  return TimeFromUnix(timestamp.seconds(), timestamp.nanos());
}

}  // namespace kith
