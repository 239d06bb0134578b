// Work that grows with the graph is done a slice at a time, so that events never wait for long.
#pragma once

#include <algorithm>
#include <functional>

#include "base/time.h"

namespace kith {

// Reads a clock that never goes back. Tests bring their own.
using Stopwatch = std::function<Duration()>;

inline Duration SteadyTime() { return std::chrono::steady_clock::now().time_since_epoch(); }

class Slice {
 public:
  // One that never ends.
  Slice() = default;
  // It starts now. `stopwatch` must outlive it.
  Slice(const Stopwatch& stopwatch, Duration length)
      : stopwatch_(&stopwatch), start_(stopwatch()), length_(length) {}

  // As long again, from now.
  Slice Next() const { return stopwatch_ ? Slice(*stopwatch_, length_) : Slice(); }

  Duration length() const { return length_; }
  Duration elapsed() const { return stopwatch_ ? (*stopwatch_)() - start_ : Duration(); }
  bool over() const { return elapsed() >= length_; }

 private:
  const Stopwatch* stopwatch_ = nullptr;
  Duration start_{}, length_ = Duration::max();
};

// For work that cannot stop in the middle of a batch: learns how many items fit in a given time.
class BatchSize {
 public:
  BatchSize(std::size_t least, std::size_t first, std::size_t most)
      : least_(least), most_(most), size_(first) {}

  std::size_t operator*() const { return size_; }

  void Took(std::size_t items, Duration taken, Duration wanted) {
    if (taken > wanted) {
      size_ =
          static_cast<std::size_t>(static_cast<double>(items) * Seconds(wanted) / Seconds(taken));
    } else if (items >= size_ && taken < wanted / 2) {
      size_ *= 2;
    }
    size_ = std::clamp(size_, least_, most_);
  }

 private:
  std::size_t least_, most_, size_;
};

}  // namespace kith
