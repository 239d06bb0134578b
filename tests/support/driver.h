#pragma once

#include <map>
#include <string>
#include <vector>

#include "stream/codec/encoder.h"
#include "stream/engine/engine.h"
#include "tests/support/model.h"

namespace kith {

// u and v know six people who do not know each other.
inline constexpr std::string_view kCouple = "u:v,a,b,c,d,e,f v:a,b,c,d,e,f";

inline void Refit(Engine& engine) {
  const FitOptions options = engine.BeginFit();
  engine.Adopt(ComputeFit(engine.state().graph().lists(), engine.population(), options).households);
}

// Pipes events through an engine, and keeps what its topics would hold.
class Driver {
 public:
  explicit Driver(EngineOptions options) : engine_((options.spectrum = false, options), clock_) {
    engine_.Resume({}, clock_);
  }

  // History: it has no change records.
  void Load(const EventLog& events, const EventLog& more = {}) {
    ApplyAll(engine_, events);
    ApplyAll(engine_, more);
    engine_.Step(clock_);
    Refit(engine_);
    Publish(false);
  }
  // These return the changes, each as "id kind before>after cause".
  std::vector<std::string> Send(const std::vector<std::string>& lines) {
    ApplyAll(engine_, script_(lines));
    engine_.Step(clock_);
    return Publish(true);
  }
  std::vector<std::string> Wait(Duration duration) {
    clock_ += duration;
    return Send({});
  }
  std::vector<std::string> Adopt(std::shared_ptr<const PartnerModel> model) {
    engine_.Adopt(Models{std::move(model)});
    return Publish(true);
  }

  // The key's value as JSON, or "" if it has none.
  std::string Value(Topic topic, const std::string& key) { return live_[{topic, key}]; }
  std::string Everything() const {
    std::string all;
    for (const auto& entry : live_) all += entry.second;
    return all;
  }
  std::string Household(const std::string& id) const {
    return (*engine_.households())[engine_.state().names().Find(id)]->household;
  }
  const Engine& engine() const { return engine_; }
  Script& script() { return script_; }

 private:
  std::vector<std::string> Publish(bool announce) {
    std::vector<std::string> changes;
    for (const auto& [topic, key, value] :
         engine_.Publish({.clock = clock_, .announce = announce})) {
      if (topic == Topic::kProgress) continue;
      if (topic != Topic::kChanges) {
        live_[{topic, key}] = value ? ToJson(*value) : "";
        continue;
      }
      const auto& change = static_cast<const v1::Change&>(*value);
      changes.push_back(fmt::format("{} {} {}>{} {}", key, v1::Change::Kind_Name(change.kind()),
                                    change.before(), change.after(),
                                    v1::Change::Cause_Name(change.cause())));
    }
    return changes;
  }

  Time clock_ = Time(std::chrono::seconds(1'800'000'000));
  Engine engine_;
  Script script_;
  std::map<std::pair<Topic, std::string>, std::string> live_;
};

inline std::string Pair(std::string_view kind, std::string_view a, std::string_view b) {
  return fmt::format("{{'friendship_{}':{{'a':'{}','b':'{}'}}}}", kind, a, b);
}

}  // namespace kith
