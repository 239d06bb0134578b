// Highway compiles this file once for each instruction set, and picks one at run time.
#include "state/dispersion.h"

#include <algorithm>
#include <array>

#include "state/vector_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "state/dispersion.cc"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace kith::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Scratch space, on the stack and deliberately not zeroed, with room for a vector's overrun.
using SlotBuffer = std::array<std::uint16_t, BitMatrix::kMaxSize + 64>;
using RowBuffer = std::array<Word, BitMatrix::WordsFor(BitMatrix::kMaxSize) + 8>;
using SlotList = std::span<const std::uint16_t>;

// Works on `Lanes(D)` words of each row at a time.
template <class D>
class Kernel {
 public:
  explicit Kernel(const BitMatrix& rows)
      : bits_(rows.Row(0)),
        stride_(rows.stride()),
        words_(BitMatrix::WordsFor(rows.size())),
        size_(rows.size()) {}

  void Count(std::span<TieCounts> counts) const {
    std::ranges::fill(counts, TieCounts());
    SlotBuffer buffer;
    for (Slot s = 0; s < size_; ++s) {
      const SlotList near = Members(Row(s), buffer);
      counts[s].embeddedness = static_cast<std::uint32_t>(near.size());
      ForEachBridged(s, near,
                     [&](std::size_t word, V ends) { Credit(near, word, ends, 1, counts); });
    }
  }

  std::size_t List(std::vector<Bridges>& bridges) const {
    SlotBuffer buffer;
    std::size_t count = 0;
    for (Slot s = 0; s < size_; ++s) {
      const SlotList near = Members(Row(s), buffer);
      ForEachBridged(s, near, [&](std::size_t first, V vector) {
        std::array<Word, hn::MaxLanes(D())> ends;
        hn::StoreU(vector, d_, ends.data());
        for (std::size_t word = first; word < first + Step(); ++word) {
          if (ends[word - first] == 0) continue;
          if (bridges.size() <= count + 64) bridges.resize(count + 4096);
          for (const std::uint16_t via : near) {
            const Word others = ends[word - first] & Row(via)[word];
            bridges[count] = {others, static_cast<std::uint16_t>(word),
                              static_cast<std::uint16_t>(s), via};
            count += others != 0 ? 1 : 0;
          }
        }
      });
    }
    return count;
  }

  void ShiftByTie(Slot s, Slot t, int sign, std::span<TieCounts> counts) const {
    if (const Slot via = OnlyCommon(s, t); via < size_) counts[via].dispersion -= sign;
    Connect(s, t, Row(t), words_, sign, counts);
    Connect(t, s, Row(s), words_, sign, counts);
  }

  void ShiftByFriend(Slot s, std::span<const Slot> neighbours, int sign,
                     std::span<TieCounts> counts) const {
    SlotBuffer buffer;
    RowBuffer row;
    std::fill_n(row.begin(), words_ + Step(), 0);
    std::size_t count = 0;
    std::size_t words = 0;
    for (const Slot t : neighbours) {
      Connect(t, s, row.data(), words, sign, counts);  // with those before it, so each pair once
      row[t / 64] |= Word{1} << (t % 64);
      words = std::max<std::size_t>(words, t / 64 + 1);
      buffer[count++] = static_cast<std::uint16_t>(t);
    }
    const SlotList near(buffer.data(), count);
    for (std::size_t word = 0; word < words_; word += Step()) {
      const V strangers = hn::AndNot(hn::LoadU(d_, &row[word]), Within(words_, word));
      Credit(near, word, hn::And(Reach(near, word).ExactlyOnce(), strangers), sign, counts);
    }
  }

 private:
  using V = hn::Vec<D>;

  // Which slots are tied to at least one, and to at least two, of some friends.
  struct Reached {
    V once, twice;
    V ExactlyOnce() const { return hn::AndNot(twice, once); }
  };

  static constexpr Slot kNone = kNoSlot, kSeveral = kNoSlot - 1;

  std::size_t Step() const { return hn::Lanes(d_); }
  const Word* Row(Slot s) const { return bits_ + s * stride_; }
  // Lanes past the row's end hold the next row; Within() masks them.
  V Load(Slot s, std::size_t word) const { return hn::LoadU(d_, Row(s) + word); }
  V Within(std::size_t words, std::size_t word) const {
    return hn::VecFromMask(d_, hn::FirstN(d_, std::min(words - word, Step())));
  }
  bool IsEmpty(V bits) const { return hn::AllTrue(d_, hn::Eq(bits, hn::Zero(d_))); }
  std::uint32_t CountBits(V bits) const {
    return static_cast<std::uint32_t>(hn::GetLane(hn::SumOfLanes(d_, hn::PopulationCount(bits))));
  }

  SlotList Members(const Word* row, SlotBuffer& buffer) const {
    std::size_t count = 0;
#if HWY_TARGET == HWY_AVX3_DL  // one instruction turns 32 bits into their positions
    const hn::ScalableTag<std::uint16_t> d16;
    auto slots = hn::Iota(d16, 0);
    for (std::size_t half = 0; half < 2 * words_; ++half) {
      const auto mask =
          hn::LoadMaskBits(d16, reinterpret_cast<const std::uint8_t*>(row) + 4 * half);
      hn::StoreU(hn::Compress(slots, mask), d16, &buffer[count]);
      count += hn::CountTrue(d16, mask);
      slots = hn::Add(slots, hn::Set(d16, 32));
    }
#else
    for (Slot word = 0; word < words_; ++word) {
      ForEachBit(row[word], word * 64,
                 [&](Slot slot) { buffer[count++] = static_cast<std::uint16_t>(slot); });
    }
#endif
    return {buffer.data(), count};
  }

  Reached Reach(SlotList friends, std::size_t word) const {
    Reached reached{hn::Zero(d_), hn::Zero(d_)};
    for (const Slot slot : friends) {
      const V row = Load(slot, word);
      reached.twice = hn::OrAnd(reached.twice, reached.once, row);
      reached.once = hn::Or(reached.once, row);
    }
    return reached;
  }

  // Each of `ends` is tied to exactly one of `friends`, whose dispersion moves by `sign`.
  void Credit(SlotList friends, std::size_t word, V ends, int sign,
              std::span<TieCounts> counts) const {
    if (IsEmpty(ends)) return;
    for (const Slot via : friends) {
      counts[via].dispersion += sign * CountBits(hn::And(ends, Load(via, word)));
    }
  }

  // Visits, a vector at a time, the slots below `s` that form a bridge with it.
  template <class Visit>
  void ForEachBridged(Slot s, SlotList near, Visit visit) const {
    if (near.empty()) return;
    const std::size_t last = s / 64;
    for (std::size_t word = 0; word <= last; word += Step()) {
      const V partly = hn::And(Within(last + 1, word), hn::Set(d_, (Word{1} << (s % 64)) - 1));
      const V strangers = hn::AndNot(Load(s, word), hn::Or(Within(last, word), partly));
      visit(word, hn::And(Reach(near, word).ExactlyOnce(), strangers));
    }
  }

  // The one slot that is tied to both; or kNone, or kSeveral.
  Slot OnlyCommon(Slot s, Slot t) const {
    Slot only = kNone;
    for (std::size_t word = 0; word < words_; word += Step()) {
      const V both = hn::And(hn::And(Load(s, word), Load(t, word)), Within(words_, word));
      const std::uint32_t count = CountBits(both);
      if (count == 0) continue;
      if (count > 1 || only != kNone) return kSeveral;
      const std::size_t at = word + hn::FindKnownFirstTrue(d_, hn::Ne(both, hn::Zero(d_)));
      only = static_cast<Slot>(at * 64 + std::countr_zero(Row(s)[at] & Row(t)[at]));
    }
    return only;
  }

  // `via` becomes a common neighbour of `end` and each of `others`. An untied pair that had none
  // is now its bridge, and one that had exactly one is no longer a bridge.
  void Connect(Slot end, Slot via, const Word* others, std::size_t words, int sign,
               std::span<TieCounts> counts) const {
    SlotBuffer buffer;
    SlotList near;
    for (std::size_t word = 0; word < words; word += Step()) {
      const V far =
          hn::AndNot(Load(end, word), hn::And(hn::LoadU(d_, others + word), Within(words, word)));
      const std::uint32_t pairs = CountBits(far);
      if (pairs == 0) continue;
      // Either pass over the rows of end's neighbours, or ask about each pair: whichever is less.
      if (counts[end].embeddedness > kPairCost * pairs * (1 + words_ / Step())) {
        ConnectPairByPair(end, via, word, far, sign, counts);
        continue;
      }
      if (near.empty()) near = Members(Row(end), buffer);
      const Reached reached = Reach(near, word);
      counts[via].dispersion += sign * CountBits(hn::AndNot(reached.once, far));
      Credit(near, word, hn::And(reached.ExactlyOnce(), far), -sign, counts);
    }
  }

  void ConnectPairByPair(Slot end, Slot via, std::size_t first, V vector, int sign,
                         std::span<TieCounts> counts) const {
    std::array<Word, hn::MaxLanes(D())> far;
    hn::StoreU(vector, d_, far.data());
    for (std::size_t lane = 0; lane < Step(); ++lane) {
      ForEachBit(far[lane], static_cast<Slot>(64 * (first + lane)), [&](Slot other) {
        const Slot only = OnlyCommon(end, other);
        if (only == kNone) counts[via].dispersion += sign;
        if (only < size_) counts[only].dispersion -= sign;
      });
    }
  }

  // Asking about one pair costs about as much as passing over this many rows.
  static constexpr std::size_t kPairCost = 6;

  D d_;
  const Word* bits_;
  std::size_t stride_, words_;
  Slot size_;
};

// Most circles are a few words wide. Loading no more than that touches fewer cache lines.
template <class Work>
auto WithKernel(const BitMatrix& rows, Work work) {
  if (rows.size() <= 128) return work(Kernel<hn::CappedTag<Word, 2>>(rows));
  if (rows.size() <= 256) return work(Kernel<hn::CappedTag<Word, 4>>(rows));
  return work(Kernel<hn::CappedTag<Word, BitMatrix::kPaddingWords + 1>>(rows));
}

void CountCircle(const BitMatrix& rows, std::span<TieCounts> counts) {
  WithKernel(rows, [&](const auto& kernel) { kernel.Count(counts); });
}

std::size_t ListBridges(const BitMatrix& rows, std::vector<Bridges>& bridges) {
  return WithKernel(rows, [&](const auto& kernel) { return kernel.List(bridges); });
}

void ShiftByTie(const BitMatrix& rows, Slot s, Slot t, int sign, std::span<TieCounts> counts) {
  WithKernel(rows, [&](const auto& kernel) { kernel.ShiftByTie(s, t, sign, counts); });
}

void ShiftByFriend(const BitMatrix& rows, Slot s, std::span<const Slot> neighbours, int sign,
                   std::span<TieCounts> counts) {
  WithKernel(rows, [&](const auto& kernel) { kernel.ShiftByFriend(s, neighbours, sign, counts); });
}

}  // namespace kith::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kith {

HWY_EXPORT(CountCircle);
HWY_EXPORT(ListBridges);
HWY_EXPORT(ShiftByTie);
HWY_EXPORT(ShiftByFriend);

void CountCircle(const BitMatrix& rows, std::span<TieCounts> counts) {
  HWY_DYNAMIC_DISPATCH(CountCircle)(rows, counts);
}

std::span<const Bridges> ListBridges(const BitMatrix& rows) {
  thread_local std::vector<Bridges> buffer;
  const std::size_t count = HWY_DYNAMIC_DISPATCH(ListBridges)(rows, buffer);
  return {buffer.data(), count};
}

void ShiftByTie(const BitMatrix& rows, Slot s, Slot t, int sign, std::span<TieCounts> counts) {
  HWY_DYNAMIC_DISPATCH(ShiftByTie)(rows, s, t, sign, counts);
}

void ShiftByFriend(const BitMatrix& rows, Slot s, std::span<const Slot> neighbours, int sign,
                   std::span<TieCounts> counts) {
  HWY_DYNAMIC_DISPATCH(ShiftByFriend)(rows, s, neighbours, sign, counts);
}

}  // namespace kith
#endif
