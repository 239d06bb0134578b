// One replica on a fake Kafka, with no faults: what it says, when, and with which cause.
#include "stream/service/replica.h"

#include <gmock/gmock.h>

#include "base/log.h"
#include "tests/support/driver.h"
#include "tests/support/fake_executor.h"
#include "tests/support/fake_kafka.h"
#include "tests/support/memory_disk.h"
#include "tests/support/models.h"

namespace kith {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::EndsWith;
using testing::IsEmpty;
using testing::Not;
using testing::StartsWith;
using testing::UnorderedElementsAre;

class OneReplica : public testing::Test {
 protected:
  OneReplica() {
    SetLogStyle(LogStyle::kSilent);
    kafka_.most_per_poll = 100'000;
    options.engine.spectrum = false;
    options.stopwatch = FakeStopwatch(dice_, 0);
  }

  void Send(std::string json) {
    std::ranges::replace(json, '\'', '"');
    kafka_.input[0].push_back(std::move(json));
  }
  void Befriend(std::string_view a, std::string_view others) {
    for (const char other : others) Send(Pair("created", a, {&other, 1}));
  }

  // Ends any replica as a power cut would, and runs a new one until it is live.
  std::vector<std::string> Start(bool loses_disk = false) {
    replica_.reset();
    disk_.Crash(dice_);
    if (loses_disk) disk_ = {};
    broker_ = kafka_.Connect(0);
    EXPECT_EQ(replica_.emplace(options, *broker_, disk_, executor_, clock_).Load(),
              absl::OkStatus());
    for (int turns = 0; turns < 10'000 && !replica_->live(); ++turns) Turn(1ms);
    EXPECT_TRUE(replica_->live());
    return Changes();
  }
  std::vector<std::string> Run(Duration duration) {
    for (const Time end = clock_ + duration; clock_ < end;) Turn(20ms);
    return Changes();
  }
  void Turn(Duration taken) {
    ASSERT_EQ(replica_->Turn(clock_ += taken).status(), absl::OkStatus());
    kafka_.FinishATransaction();
    executor_.RunSome(dice_);
  }

  // Those since the last call, each as "id kind cause".
  std::vector<std::string> Changes() {
    std::vector<std::string> changes;
    for (; seen_ < kafka_.committed.size(); ++seen_) {
      for (const Record& record : kafka_.committed[seen_]) {
        v1::Change change;
        if (record.topic != Topic::kChanges || !change.ParseFromString(*record.value)) continue;
        changes.push_back(fmt::format("{} {} {}", record.key, v1::Change::Kind_Name(change.kind()),
                                      v1::Change::Cause_Name(change.cause())));
      }
    }
    return changes;
  }

  void SlowDown() { options.stopwatch = FakeStopwatch(dice_, 20'000); }
  Replica& replica() { return *replica_; }
  std::uint64_t fits() { return replica_->Examine(clock_).fits; }

  ReplicaOptions options;

 private:
  Dice dice_{1};
  FakeKafka kafka_{dice_, FakeKafka::Flaw::kNone};
  MemoryDisk disk_;
  FakeExecutor executor_;
  std::unique_ptr<Broker> broker_;
  std::optional<Replica> replica_;
  Time clock_ = Time(1'800'000'000s);
  std::size_t seen_ = 0;
};

TEST_F(OneReplica, AHoldEndsOnTimeThroughRestartsAndALostDisk) {
  options.engine.patterns = false;
  options.engine.hold = 30s;
  Befriend("u", "vabcdef");
  Befriend("v", "abcdef");
  Start();
  Send(Pair("removed", "u", "v"));
  EXPECT_THAT(Run(12s), IsEmpty());
  EXPECT_THAT(Start(), IsEmpty());
  EXPECT_THAT(Run(12s), IsEmpty());
  options.engine.max_ego = 500;  // new settings cut no hold short, and take no credit for it
  EXPECT_THAT(Start(true), IsEmpty());
  EXPECT_THAT(Run(4s), IsEmpty());
  EXPECT_THAT(Run(3s), UnorderedElementsAre("u closest_changed graph", "v closest_changed graph"));
}

TEST_F(OneReplica, APatternsSevenDaysGoOnThroughARestart) {
  options.engine.partners = false;
  const auto on_day = [&](int day, std::string_view a, std::string_view b) {
    Send(
        fmt::format("{{'time':'2026-01-{:02}T12:00:00Z',{}", day, Pair("created", a, b).substr(1)));
  };
  for (const char* other : {"a", "b", "c", "d", "e", "f", "g"}) on_day(1, "h", other);
  Start();
  on_day(2, "a", "b");  // h is now within the margin of a star
  EXPECT_THAT(Run(1s), IsEmpty());
  on_day(8, "x", "y");
  EXPECT_THAT(Start(true), IsEmpty());
  EXPECT_THAT(Run(1s), IsEmpty());
  on_day(9, "x", "z");
  EXPECT_THAT(Run(1s), ElementsAre("h pattern_changed graph"));
}

TEST_F(OneReplica, ANewModelIsTheCauseEvenWhereEventsComeFirstAndNewsDoesNotWaitForIt) {
  options.engine.patterns = options.engine.households = false;
  SlowDown();
  constexpr int kCouples = 60;
  const auto name = [](char role, int couple) { return fmt::format("{}{}", role, couple); };
  for (int couple = 0; couple < kCouples; ++couple) {
    Send(Pair("created", name('u', couple), name('v', couple)));
    for (const char other : std::string_view("abcdef")) {
      for (const char end : {'u', 'v'})
        Send(Pair("created", name(end, couple), name(other, couple)));
    }
  }
  Start();
  replica().Adopt({.partners = ModelThatTrustsShares()});
  Turn(1ms);
  ASSERT_TRUE(replica().engine().sweeping());
  Send(Pair("created", "u58", "stranger"));  // which changes nothing under the old model
  Send(Pair("removed", "u59", "v59"));

  std::vector<std::string> changes;
  while (!std::ranges::contains(changes, "u59 closest_changed graph")) {
    ASSERT_TRUE(replica().engine().sweeping());
    changes.append_range(Run(20ms));
  }
  changes.append_range(Run(60s));
  EXPECT_FALSE(replica().engine().sweeping());
  EXPECT_THAT(changes, Contains("u58 partner_found model"));
  std::erase_if(changes, [](const std::string& change) { return change.contains("59 "); });
  EXPECT_THAT(changes, Each(EndsWith(" model")));
}

// The first fit sees a ring of friends, of whom nothing else is known.
class Refits : public OneReplica {
 protected:
  Refits() {
    options.engine.partners = options.engine.patterns = false;
    for (int i = 0; i < 4000; ++i)
      Send(Pair("created", fmt::format("r{}", i), fmt::format("r{}", i + 1)));
    Start();
  }

  void Settle(std::string_view id, int home) {
    Send(
        fmt::format("{{'profile_created':{{'id':'{0}','attributes':{{'surname':'Name{1}','address':"
                    "'{1} Far Way'}}}}}}",
                    id, home));
  }
  // Among strangers, so that it takes a new fit to find them.
  void AddFlatmates(int pairs) {
    for (int pair = 0; pair < pairs; ++pair) {
      for (const char role : {'a', 'b'}) Settle(fmt::format("{}{}", role, pair), pair);
      for (int i = 0; i < 5; ++i) Settle(fmt::format("s{}-{}", pair, i), 1000 + 5 * pair + i);
    }
  }
};

TEST_F(Refits, ATrickleOfEventsIsNoReasonToRefitButRealDriftIs) {
  for (int i = 0; i < 10; ++i) {
    Send(Pair("created", "x", std::to_string(i)));
    Run(3s);
  }
  EXPECT_EQ(fits(), 1);
  AddFlatmates(60);
  EXPECT_THAT(Run(3s), AllOf(Contains("b7 household_joined model"), Each(EndsWith(" model"))));
  EXPECT_EQ(fits(), 2);
  EXPECT_THAT(Start(), IsEmpty());
  EXPECT_THAT(Start(true), IsEmpty());
}

TEST_F(Refits, AStaleFitIsTheCauseAfterARestartWhereNoEventIs) {
  for (const bool loses_disk : {false, true}) {
    AddFlatmates(loses_disk ? 0 : 60);
    ASSERT_THAT(Run(900ms), IsEmpty());
    ASSERT_EQ(fits(), 1);
    Settle("a3", loses_disk ? 3 : 4);
    const std::vector<std::string> changes = Start(loses_disk);
    EXPECT_THAT(changes, Contains("a3 household_joined graph"));
    EXPECT_THAT(changes,
                Not(Contains(AllOf(EndsWith("graph"), Not(testing::ContainsRegex("^[ab][34] "))))));
    EXPECT_EQ(std::ranges::count(changes, "b7 household_joined model"), loses_disk ? 0 : 1);
  }
}

TEST_F(Refits, ANewFitIsTheCauseOnABusyFeed) {
  SlowDown();
  Start();
  AddFlatmates(60);
  while (!replica().engine().sweeping()) Turn(20ms);
  for (int pair = 0; pair < 60; ++pair) Send(Pair("created", fmt::format("a{}", pair), "hub"));
  EXPECT_THAT(Run(60s),
              AllOf(Contains(StartsWith("b59 household_joined")), Each(EndsWith(" model"))));
}

}  // namespace
}  // namespace kith
