// Looks at the input's partitions in the background, and says when reading must pause.
//
// While the input is out of sight, its topic could be deleted and filled again, and the consumer
// would read on in another log. So after any such time, nothing is read until a look has succeeded
// and the consumer has gone back to compare its last records. A slow turn of Kith's is no such
// time.
#pragma once

#include <future>
#include <optional>

#include "stream/service/broker.h"

namespace kith {

class InputWatch {
 public:
  struct Look {
    Time asked;
    Offsets applied;    // as of then, when no partition's end can have been less
    bool clears_doubt;  // reading has been paused ever since, so it may start again from here
    Extents extents{};
  };

  explicit InputWatch(Broker& broker) : broker_(broker) {}

  // Starts the next look if one is due, and returns one that has just succeeded. An error is final.
  absl::StatusOr<std::optional<Look>> Turn(Time clock, absl::FunctionRef<Offsets()> applied);

  bool in_doubt() const { return in_doubt_; }
  // Pauses reading. `trouble` is logged, unless it is empty or as before.
  void Doubt(const std::string& trouble = "");
  // Returns any other error.
  absl::Status DoubtIfUnavailable(const absl::Status& status);
  // The consumer has just been assigned.
  void Trust(Time clock);

 private:
  Broker& broker_;
  std::future<absl::StatusOr<Extents>> answer_;
  std::optional<Look> look_;  // unset if that answer is no longer wanted
  Time last_asked_{};
  bool in_doubt_ = false;
  std::string last_trouble_;
};

}  // namespace kith
