// A read_committed reader that holds Kith to its promise, record by record.
#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "tests/support/fake_kafka.h"

namespace kith {

class Witness {
 public:
  // An error says how the transaction breaks the promise.
  absl::Status See(const std::vector<Record>& transaction);

  // Profiles that have ever been erased, opted out or under age. What names them may go, and come
  // back, silently.
  std::set<std::string> withheld;

  std::map<std::pair<Topic, std::string>, std::string> live;  // the bytes of each key
  std::multiset<std::pair<int, std::int64_t>> rejections;
  std::size_t changes = 0, models = 0;
  std::set<std::string> waits;  // their keys
  std::set<int> kinds;          // of those

 private:
  absl::Status SeeVerdict(const Record& record, std::span<const Record> said, bool news);

  std::map<std::pair<Topic, std::string>, std::map<int, std::int64_t>> floors_;  // behind each key
  std::map<std::pair<std::string, std::uint64_t>, bool> caught_up_;  // by shard and generation
};

// What a verdict's change records would call it: a partner, a household or a pattern.
std::string SubjectOf(Topic topic, const std::string& bytes);

}  // namespace kith
