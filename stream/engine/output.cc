#include "stream/engine/output.h"

#include "kith/v1/model.pb.h"
#include "kith/v1/outputs.pb.h"
#include "kith/v1/progress.pb.h"

namespace kith {

std::string NameOf(Topic topic) {
  constexpr std::array kNames = {"partners", "households", "patterns", "ties",
                                 "changes",  "rejected",   "progress", "models"};
  return kNames[static_cast<std::size_t>(topic)];
}

std::unique_ptr<Message> NewValue(Topic topic) {
  const std::array<const Message*, kAllTopics.size()> types = {
      &v1::PartnerVerdict::default_instance(), &v1::HouseholdVerdict::default_instance(),
      &v1::PatternVerdict::default_instance(), &v1::Tie::default_instance(),
      &v1::Change::default_instance(),         &v1::Rejection::default_instance(),
      &v1::Progress::default_instance(),       &v1::PartnerModel::default_instance()};
  return std::unique_ptr<Message>(types[static_cast<std::size_t>(topic)]->New());
}

}  // namespace kith
