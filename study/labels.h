// What people have declared, kept from the engine so that it can be learned from, or tested on.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "kith/v1/outputs.pb.h"
#include "state/state.h"
#include "stream/files/event_files.h"
#include "stream/files/event_log.h"

namespace kith {

// A stretch of time in which someone declared one partner, or to be single.
struct Spell {
  std::string partner;              // empty if single
  v1::RelationshipStatus status;    // the latest
  std::optional<Time> from, until;  // a table's row has no beginning

  bool Covers(Time time) const { return from <= time && time < until.value_or(Time::max()); }
};

// Someone whose latest word is a partner, or `single`. Undeclared is unknown, not single.
struct LabelledEgo {
  ProfileId id;
  ProfileId partner;  // kNobody if single, or not in the graph
  const Spell* spell;
  std::uint64_t couple;  // a hash that both partners share
  bool from_table;       // so not a sample of everyone: a table of couples lists no single people

  bool single() const { return spell->partner.empty(); }
};

class Labels {
 public:
  using Visit = absl::FunctionRef<void(const Event&)>;

  // Reads the files and then `more`, keeps their declarations, and passes all other events to
  // `visit`.
  static absl::StatusOr<Labels> Read(
      const EventFiles& input, Visit visit,
      absl::FunctionRef<absl::Status(Visit)> more = [](Visit) { return absl::OkStatus(); });
  // The same, for declarations that are at hand.
  template <class Events>
  static Labels Of(const Events& declarations) {
    Labels labels;
    for (const Event& event : declarations) labels.Take(event, false);
    labels.Finish();
    return labels;
  }

  // Those in the graph whom a partner verdict may be about, in an order that only looks random.
  std::vector<LabelledEgo> Egos(const State& state) const;

  const std::map<std::string, std::vector<Spell>, std::less<>>& spells() const { return spells_; }
  const Spell* SpellAt(std::string_view id, Time time) const;
  // The relationships that these people declared, as events.
  EventLog Declarations(absl::FunctionRef<bool(std::string_view)> wanted) const;
  bool has_couples() const;
  bool has_households() const { return !households_.empty(); }
  absl::Status RequireSome() const;
  // Empty if unknown.
  std::string_view HouseholdOf(const std::string& id) const;
  // Nullopt unless both have a known household.
  std::optional<bool> AreHousemates(const std::string& a, const std::string& b) const;

  // To name `after` is right if they are declared at that time. To drop `before` for nobody is
  // right if they were declared, and no longer are. Nullopt for someone who had declared nothing.
  std::optional<bool> IsRight(const std::string& id, Time time, const std::string& before,
                              const std::string& after) const;

 private:
  struct Declaration {
    Stamp stamp;
    bool timed, from_table;
    v1::RelationshipStatus status;
    std::string partner;
  };

  bool Take(const Event& event, bool from_table);
  void Finish();

  std::map<std::string, std::vector<Declaration>> declarations_;
  std::map<std::string, std::vector<Spell>, std::less<>> spells_;
  std::map<std::string, std::pair<Stamp, std::string>> households_;
};

}  // namespace kith
