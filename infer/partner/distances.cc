#include "infer/partner/distances.h"

#include <algorithm>

#include "infer/partner/louvain.h"

namespace kith {
namespace {

using Lists = std::vector<std::vector<Slot>>;

double Pairs(double count) { return count * (count - 1) / 2; }

Lists ListsOf(const BitMatrix& rows) {
  Lists lists(rows.size());
  for (Slot s = 0; s < rows.size(); ++s) {
    rows.ForEachTied(s, [&](Slot t) { lists[s].push_back(t); });
  }
  return lists;
}

// Two nodes have two disjoint paths exactly when they share a biconnected block of three or more.
// This is Hopcroft and Tarjan's search for those, without recursion.
class BlockSearch {
 public:
  explicit BlockSearch(const BitMatrix& rows)
      : rows_(rows), lists_(ListsOf(rows)), depths_(rows.size()) {}

  struct Joined {
    double by_a_path = 0, by_two_paths = 0;
  };

  // Among the neighbours of `removed`, in the circle without it.
  Joined Search(Slot removed) {
    removed_ = removed;
    std::ranges::fill(depths_, 0);
    Joined joined;
    for (const Slot root : lists_[removed]) {
      if (depths_[root] == 0) SearchComponent(root, joined);
    }
    return joined;
  }

 private:
  struct Frame {
    Slot node;
    std::uint32_t next = 0;  // in its list
    std::uint32_t low;       // the least depth that its subtree has a tie to
    // Of the nodes in its subtree that are in no finished block: all, and those that count.
    std::uint32_t open = 1, counted;
  };

  void SearchComponent(Slot root, Joined& joined) {
    double members = 0;
    const auto enter = [&](Slot node) {
      depths_[node] = static_cast<std::uint32_t>(path_.size() + 1);
      path_.push_back({.node = node, .low = depths_[node], .counted = Counts(node)});
      members += Counts(node);
    };
    for (enter(root); true;) {
      Frame& top = path_.back();
      if (top.next < lists_[top.node].size()) {
        const Slot other = lists_[top.node][top.next++];
        if (other == removed_) continue;
        if (depths_[other] == 0) {
          enter(other);
        } else {
          top.low = std::min(top.low, depths_[other]);
        }
        continue;
      }
      const Frame child = top;
      path_.pop_back();
      if (path_.empty()) break;
      Frame& parent = path_.back();
      if (child.low < depths_[parent.node]) {
        parent.low = std::min(parent.low, child.low);
        parent.open += child.open;
        parent.counted += child.counted;
      } else if (child.open >= 2) {
        joined.by_two_paths += Pairs(child.counted + Counts(parent.node));
      }
    }
    joined.by_a_path += Pairs(members);
  }

  std::uint32_t Counts(Slot node) const { return rows_.Tied(removed_, node) ? 1 : 0; }

  const BitMatrix& rows_;
  Lists lists_;
  std::vector<std::uint32_t> depths_;  // 0 until visited
  std::vector<Frame> path_;
  Slot removed_ = 0;
};

}  // namespace

std::vector<double> PairsTwoHopsApart(const OrderedCircle& circle) {
  const BitMatrix& rows = circle.rows;
  std::vector<double> pairs(circle.size());
  for (Slot v = 0; v < circle.size(); ++v) {
    double tie_ends = 0;
    rows.ForEachTied(v, [&](Slot s) {
      for (std::size_t word = 0; word < rows.stride(); ++word) {
        tie_ends += std::popcount(rows.Row(s)[word] & rows.Row(v)[word]);
      }
    });
    pairs[v] = Pairs(circle.counts[v].embeddedness) - tie_ends / 2;
  }
  return pairs;
}

// Only a bridge can be four hops apart, and it is if nothing two hops from one end is tied to the
// other.
std::vector<double> PairsFourHopsApart(const OrderedCircle& circle) {
  const BitMatrix& rows = circle.rows;
  std::vector<double> pairs(circle.size());
  std::vector<Word> once(rows.stride());
  std::vector<Word> twice(rows.stride());
  Slot end = kNoSlot;
  for (const Bridges& group : ListBridges(rows)) {
    if (std::exchange(end, group.end) != group.end) {
      std::ranges::fill(once, 0);
      std::ranges::fill(twice, 0);
      rows.ForEachTied(end, [&](Slot near) {
        for (std::size_t word = 0; word < once.size(); ++word) {
          twice[word] |= once[word] & rows.Row(near)[word];
          once[word] |= rows.Row(near)[word];
        }
      });
    }
    ForEachBit(group.others, 64 * group.word, [&](Slot other) {
      for (std::size_t word = 0; word < once.size(); ++word) {
        Word two_hops = twice[word] | (once[word] & ~rows.Row(group.via)[word]);
        if (word == group.via / 64U) two_hops &= ~(Word{1} << (group.via % 64));
        if ((two_hops & rows.Row(other)[word]) != 0) return;
      }
      ++pairs[group.via];
    });
  }
  return pairs;
}

Separations PairsWeaklyJoined(const OrderedCircle& circle) {
  Separations apart{std::vector<double>(circle.size()), std::vector<double>(circle.size())};
  BlockSearch search(circle.rows);
  for (Slot v = 0; v < circle.size(); ++v) {
    const double all = Pairs(circle.counts[v].embeddedness);
    if (all == 0) continue;
    const BlockSearch::Joined joined = search.Search(v);
    apart.components[v] = all - joined.by_a_path;
    apart.disjoint_paths[v] = all - joined.by_two_paths;
  }
  return apart;
}

std::vector<double> PairsInOtherCommunities(const OrderedCircle& circle) {
  const Lists lists = ListsOf(circle.rows);
  const std::vector<Slot> communities = LouvainCommunities(lists);
  std::vector<double> pairs(circle.size());
  std::vector<double> met(circle.size());  // by community
  for (Slot v = 0; v < circle.size(); ++v) {
    pairs[v] = Pairs(circle.counts[v].embeddedness);
    for (const Slot s : lists[v]) pairs[v] -= met[communities[s]]++;
    for (const Slot s : lists[v]) met[communities[s]] = 0;
  }
  return pairs;
}

std::vector<std::uint32_t> GroupsBridged(const Circle& circle, Slot v) {
  std::vector<bool> waiting(circle.friends());
  circle.rows().ForEachTied(v, [&](Slot s) { waiting[s] = true; });
  std::vector<std::uint32_t> sizes;
  std::vector<Slot> group;
  const auto take = [&](Slot s) {
    if (waiting[s]) group.push_back(s);
    waiting[s] = false;
  };
  circle.rows().ForEachTied(v, [&](Slot first) {
    group.clear();
    take(first);
    for (std::size_t next = 0; next < group.size(); ++next) {
      circle.rows().ForEachTied(group[next], take);
    }
    if (!group.empty()) sizes.push_back(static_cast<std::uint32_t>(group.size()));
  });
  std::ranges::sort(sizes, std::greater());
  return sizes;
}

}  // namespace kith
