// For access requests. It reads the disk and the topics, and not the API, which hides those who
// have opted out.
#include "app/command.h"
#include "base/log.h"
#include "base/text.h"
#include "state/fact_store.h"
#include "stream/codec/encoder.h"
#include "stream/kafka/kafka.h"

namespace kith {
namespace {

// The facts that name a profile, as the events that would set them.
std::vector<std::string> FactsAbout(const Facts& facts, ProfileId id) {
  const Names& names = facts.names();
  std::vector<std::string> events;
  const auto add = [&](Event::Kind kind, Stamp stamp, ProfileId first, ProfileId second,
                       Event event = {}) {
    if (stamp == Stamp() || !names.Exists(first)) return;
    event.kind = kind;
    event.stamp = stamp;
    event.timed = stamp.time > Time::min();
    event.id = names[first];
    event.other = names.Exists(second) ? std::string_view(names[second]) : "";
    events.push_back(ToJson(ToMessage(event)));
  };
  const auto other_end = [&](std::uint64_t pair) {
    const ProfileId other = FirstOf(pair) == id ? SecondOf(pair) : FirstOf(pair);
    return pair == PairKey(id, other) && names.Exists(other) ? other : kNobody;
  };
  using enum Event::Kind;

  const Profile& own = facts.profile(id);
  std::vector<AttributeView> attributes;
  for (const auto& [name, value] : own.attributes) attributes.push_back({name, value});
  add(kProfileCreated, own.attributes_stamp, id, kNobody,
      {.attributes = attributes, .created_at = own.created_at});
  add(kConsentChanged, own.consent_stamp, id, kNobody, {.allowed = own.consents});
  add(kActivityChanged, own.activity_stamp, id, kNobody, {.allowed = !own.inactive});
  add(kHouseholdDeclared, own.household_stamp, id, kNobody, {.label = own.household});
  for (ProfileId author = 0; author < names.size(); ++author) {
    const Profile& theirs = facts.profile(author);
    if (author != id && theirs.partner != id) continue;
    add(kRelationshipDeclared, theirs.relationship_stamp, author, theirs.partner,
        {.status = theirs.status});
  }
  const std::size_t first_friendship = events.size();
  for (const auto& [pair, fact] : facts.friendships().entries()) {
    const ProfileId other = other_end(pair);
    if (other == kNobody) continue;
    Event event;
    if (const std::uint32_t weight = facts.interactions().LifetimeCountOf(pair).weight)
      event.weight = weight;
    add(fact.present ? kFriendshipCreated : kFriendshipRemoved, fact.stamp(), id, other, event);
  }
  for (const auto& [pair, fact] : facts.corrections().entries()) {
    if (const ProfileId other = other_end(pair); other != kNobody) {
      add(kPairCorrected, fact.stamp, id, other, {.correction = fact.correction});
    }
  }
  std::sort(events.begin() + static_cast<std::ptrdiff_t>(first_friendship), events.end());
  absl::flat_hash_map<ProfileId, std::uint64_t> logged;
  for (const auto& [stamp, interaction] : facts.interactions().log()) {
    const ProfileId other = other_end(PairKey(interaction.from, interaction.to));
    if (other == kNobody) continue;
    logged[other] += interaction.weight;
    Event event{.label = interaction.kind};
    if (interaction.weight != 1) event.weight = interaction.weight;
    add(kInteraction, stamp, interaction.from, interaction.to, event);
  }
  // Of older ones, only the count is left.
  const std::size_t first_count = events.size();
  for (const auto& [other, total] : facts.interactions().AllTime(id)) {
    const LifetimeCount lifetime = facts.interactions().LifetimeCountOf(PairKey(id, other));
    if (lifetime.interactions <= logged[other]) continue;
    add(kInteraction, {.position = 1}, id, other,
        {.weight = lifetime.interactions - logged[other]});
  }
  std::sort(events.begin() + static_cast<std::ptrdiff_t>(first_count), events.end());
  return events;
}

bool Mentions(const Message& record, const std::string& id) {
  const google::protobuf::Reflection& view = *record.GetReflection();
  for (const char* name :
       {"id", "ego", "friend", "candidate", "runner_up", "before", "after", "housemates"}) {
    const auto* const field = record.GetDescriptor()->FindFieldByName(name);
    if (!field) continue;
    if (!field->is_repeated() && view.GetString(record, field) == id) return true;
    for (int i = 0; field->is_repeated() && i < view.FieldSize(record, field); ++i) {
      if (view.GetRepeatedString(record, field, i) == id) return true;
    }
  }
  return false;
}

std::string AsList(const std::vector<std::string>& items) {
  return items.empty() ? "[]" : fmt::format("[\n    {}\n  ]", fmt::join(items, ",\n    "));
}

class ExportCommand final : public Command {
 public:
  void Declare(Flags& flags) override {
    flags.Text("id", "ID", id_, "The profile, whether or not it has opted out").Required();
    flags.Text("--state", "DIR", state_, "The state folder of any shard, which may be in use")
        .Required();
    DeclareKafka(flags, kafka_);
    flags.Named("--brokers").required = false;
    DeclarePrefix(flags, kafka_);
  }

  absl::Status Run() override {
    KITH_RETURN_IF_ERROR(ReadDisk(state_, [&](Disk& disk) {
      // However long the service keeps interactions, this keeps all that are stored.
      facts_.emplace(false, WallClock())
          .mutable_interactions()
          .CountForTies(std::chrono::years(50));
      return FactStore(disk, *facts_).Load().status();
    }));
    const ProfileId id = facts_->names().Find(id_);
    std::string json =
        fmt::format("{{\n  \"id\": {},\n  \"facts\": {}", AsJson(id_),
                    AsList(id == kNobody ? std::vector<std::string>() : FactsAbout(*facts_, id)));
    if (id == kNobody) Warn("the state folder holds nothing under that id");
    if (kafka_.brokers.empty())
      Warn("verdicts and changes are on the topics: give --brokers to have those too");
    for (const Topic topic :
         {Topic::kPartners, Topic::kHouseholds, Topic::kPatterns, Topic::kTies, Topic::kChanges}) {
      if (kafka_.brokers.empty()) break;
      KITH_ASSIGN_OR_RETURN(const auto records, RecordsOn(topic));
      json += fmt::format(",\n  \"{}\": {}", NameOf(topic), AsList(records));
    }
    fmt::print("{}\n}}\n", json);
    return absl::OkStatus();
  }

 private:
  // The oldest first, with those that compaction has yet to remove.
  absl::StatusOr<std::vector<std::string>> RecordsOn(Topic topic) const {
    std::vector<std::string> records;
    const std::unique_ptr<Message> value = NewValue(topic);
    KITH_RETURN_IF_ERROR(
        TailTopic(kafka_, kafka_.prefix + "." + NameOf(topic), true, [&](const Fetched& record) {
          if (record.value && Parse(*record.value, *value) && Mentions(*value, id_))
            records.push_back(ToJson(*value));
          return absl::OkStatus();
        }));
    return records;
  }

  std::string id_, state_;
  KafkaSettings kafka_;
  std::optional<Facts> facts_;
};

const Listed<ExportCommand> kExportListed(
    24, "export", "Print all that is held about one profile, for an access request");

}  // namespace
}  // namespace kith
