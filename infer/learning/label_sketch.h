// 16 bits each of 64 min-hashes of the labels that a model was fitted on: enough to see an overlap
// with other labels, and too little to look anybody up.
#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "base/text.h"

namespace kith {

class LabelSketch {
 public:
  LabelSketch() { least_.fill(~std::uint64_t{0}); }

  void Add(std::uint64_t label) {
    const std::string text = std::to_string(label);
    for (std::size_t i = 0; i < kSize; ++i) least_[i] = std::min(least_[i], StableHash(text, i));
  }

  template <class Message>
  void WriteTo(Message& model) const {
    for (const std::uint64_t hash : least_) model.add_label_sketch(hash & 0xffff);
  }

  // Whether the model was fitted on a noticeable part of these labels.
  template <class Message>
  bool Overlaps(const Message& model) const {
    int matches = 0;  // one may be chance, once in a thousand times
    for (int i = 0; i < std::min<int>(model.label_sketch_size(), kSize); ++i) {
      matches += model.label_sketch(i) == (least_[i] & 0xffff) ? 1 : 0;
    }
    return matches >= 2;
  }

 private:
  static constexpr std::size_t kSize = 64;

  std::array<std::uint64_t, kSize> least_;
};

}  // namespace kith
