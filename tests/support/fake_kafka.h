// Kafka's transactions in memory, with every fault that a client can meet.
#pragma once

#include <functional>
#include <list>
#include <map>
#include <string>
#include <vector>

#include "stream/service/broker.h"
#include "study/dice.h"

namespace kith {

struct Record {
  Topic topic;
  std::string key;
  std::optional<std::string> value;
};

class FakeKafka {
 public:
  // Ways to break it, which show that the tests can fail.
  enum class Flaw { kNone, kNoFencing, kNoReadBack };

  FakeKafka(Dice& dice, Flaw flaw) : dice_(dice), flaw_(flaw) {}

  std::unique_ptr<Broker> Connect(std::uint32_t shard);
  // Ends one of the transactions under way, if there is any: well or, by chance, badly.
  void FinishATransaction();

  // By partition. An empty record is a gap, such as a transaction's marker leaves.
  std::vector<std::vector<std::string>> input = {{}};
  std::map<int, std::int64_t> expired;         // by partition, the first offset that is still there
  std::vector<std::vector<Record>> committed;  // transactions, in order
  // The chance that a call fails. Half the failures are Cancelled, which stands for a crash.
  double fault_rate = 0;
  int most_per_poll = 12;  // of each partition

 private:
  class Connection;
  struct Transaction {
    std::uint32_t shard;
    std::vector<Record> records;
    std::optional<std::promise<absl::Status>> answer;  // gone once its writer has given up
  };

  absl::Status Fault();
  void Settle(std::uint32_t shard);

  Dice& dice_;
  Flaw flaw_;
  std::map<std::uint32_t, int> epochs_;
  std::list<Transaction> open_;
};

}  // namespace kith
