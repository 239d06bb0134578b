// What `train` and `evaluate` learn from: files, the topics that a service reads, or its backup.
#pragma once

#include <string>
#include <vector>

#include "app/flags.h"
#include "stream/files/event_log.h"
#include "stream/kafka/settings.h"
#include "study/labels.h"

namespace kith {

class StudyInput {
 public:
  void Declare(Flags& flags);

  // Fills an empty state with all but the declarations, which become the labels, and steps it.
  // `history` gets the same events, unless they come from a backup, which has none.
  absl::StatusOr<Labels> Read(State& state, EventLog* history = nullptr) const;

  bool has_history() const { return backup_.empty(); }

 private:
  absl::Status Settle();
  absl::Status ReadTopics(Labels::Visit visit) const;

  EventFiles files_;
  KafkaSettings kafka_;
  Mappings topic_mappings_;
  std::vector<std::string> topics_;
  std::string backup_;
};

}  // namespace kith
