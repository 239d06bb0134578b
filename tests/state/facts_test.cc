#include <filesystem>
#include <fstream>

#include <gmock/gmock.h>

#include "state/fact_store.h"
#include "tests/support/memory_disk.h"
#include "tests/support/model.h"

namespace kith {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr Time kToday = std::chrono::sys_days(std::chrono::year(2026) / 6 / 15);

Time At(std::string_view text) { return ParseTime(text).value(); }

const Profile& ProfileOf(const Facts& facts, std::string_view name) {
  return facts.profile(facts.names().Find(name));
}

TEST(Facts, TheNewestAttributesAndTheEarliestCreationWin) {
  Facts facts(false, kToday);
  ApplyAll(facts, Script()({"{'time':'2026-03-02T00:00:00Z','profile_created':{'id':'a','"
                            "attributes':{'Home Town':' Lyon ','pet':''}}}",
                            "{'time':'2026-03-01T00:00:00Z','profile_created':{'id':'a','"
                            "attributes':{'age':'30'}}}"}));
  EXPECT_THAT(ProfileOf(facts, "a").attributes,
              ElementsAre(Attribute{"age", "30"}, Attribute{"home_town", "Lyon"}));
  EXPECT_EQ(ProfileOf(facts, "a").created_at, At("2026-03-01"));
  EXPECT_EQ(facts.now(), At("2026-03-02"));
}

TEST(Facts, AStandInTimeIsNotEvidence) {
  Facts facts(false, At("2030-05-06T07:00:00Z"));
  facts.Apply({.kind = Event::Kind::kProfileCreated, .stamp = {At("2026-01-01"), 1}, .id = "a"});
  EXPECT_EQ(ProfileOf(facts, "a").created_at, std::nullopt);
  EXPECT_EQ(facts.now(), At("2030-05-06"));
}

TEST(Facts, ADeletionWithNoTimeIsFinal) {
  Facts facts(false, kToday);
  ApplyAll(facts, Script()({"{'profile_deleted':{'id':'x'}}",
                            "{'time':'2100-01-01T00:00:00Z','profile_created':{'id':'x'}}",
                            "{'friendship_created':{'a':'x','b':'y'}}"}));
  facts.Flush();
  EXPECT_EQ(facts.names().Find("x"), kNobody);
  EXPECT_NE(facts.names().Find("y"), kNobody);
  EXPECT_TRUE(facts.changes().friendships.empty());
}

TEST(Facts, InteractionsExpireWithEventTime) {
  Facts facts(false, kToday);
  ApplyAll(facts, Script()({"{'time':'2026-01-01T00:00:00Z','interaction':{'a':'a','b':'b'}}",
                            "{'time':'2026-01-02T00:00:00Z','interaction':{'a':'a','b':'b'}}",
                            "{'time':'2026-04-01T00:00:00Z','profile_created':{'id':'c'}}"}));
  facts.Flush();
  EXPECT_EQ(facts.interactions().log().size(), 1);
}

TEST(Facts, CountsInteractionsForAllTimeInAnyOrder) {
  const EventLog log =
      Script()({"{'friendship_created':{'a':'a','b':'b','weight':100}}",
                "{'friendship_created':{'a':'b','b':'a','weight':70}}",
                "{'time':'2020-01-01T00:00:00Z','interaction':{'a':'a','b':'b'}}",
                "{'time':'2026-01-01T00:00:00Z','interaction':{'a':'b','b':'a','weight':20}}",
                "{'interaction':{'a':'a','b':'b','weight':2.5}}",
                "{'interaction':{'a':'a','b':'x'}}", "{'profile_deleted':{'id':'x'}}"});
  std::vector<Event> events(log.begin(), log.end());
  events.push_back(events[3]);
  Dice dice(1);
  for (int round = 0; round < 50; ++round) {
    std::swap(events[dice.Below(events.size())], events[dice.Below(events.size())]);
    Facts facts(false, kToday);
    for (const Event& event : events) facts.Apply(event);
    facts.Flush();
    const ProfileId a = facts.names().Find("a");
    const ProfileId b = facts.names().Find("b");
    ASSERT_THAT(facts.interactions().AllTime(a), ElementsAre(testing::Pair(b, 124)));
    ASSERT_THAT(facts.interactions().AllTime(b), ElementsAre(testing::Pair(a, 124)));
    ASSERT_EQ(facts.interactions().Between(a, b).Received(0), 20);
  }
}

TEST(Facts, TheNewestCorrectionHoldsAndIsADeclaration) {
  State state = StateOf("a:b,c");
  const Facts& facts = state.facts();
  const auto declared = [&](const std::string& line) {
    ApplyAll(state, Script()({line}));
    std::vector<ProfileId> ids;
    state.Step([&](const StepChanges& changes) {
      EXPECT_TRUE(changes.facts.profiles.empty() && changes.facts.standings.empty());
      ids.assign(changes.facts.declarations.begin(), changes.facts.declarations.end());
    });
    return ids;
  };
  EXPECT_THAT(
      declared("{'time':'2026-01-02','pair_corrected':{'a':'b','b':'a','not_partners':true}}"),
      ElementsAre(0, 1));
  EXPECT_THAT(declared("{'time':'2026-01-01','pair_corrected':{'a':'a','b':'b'}}"), ElementsAre());
  EXPECT_TRUE(facts.AreNotPartners(0, 1));
  EXPECT_FALSE(facts.AreNotHousemates(0, 1) || facts.AreNotPartners(0, 2));
  EXPECT_THAT(declared("{'time':'2026-01-03','pair_corrected':{'a':'a','b':'b'}}"),
              ElementsAre(0, 1));
  EXPECT_FALSE(facts.AreNotPartners(0, 1));
  EXPECT_THAT(declared("{'relationship_declared':{'id':'c','status':'single'}}"), ElementsAre(2));
}

EventLog EveryKindOfFact() {
  return Script()(
      {"{'time':'2026-03-01T00:00:00Z','profile_created':{'id':'u','attributes':{'age':'17'}}}",
       "{'profile_created':{'id':'secret-id','attributes':{'town':'secret-town'}}}",
       "{'friendship_created':{'a':'secret-id','b':'u'}}",
       "{'time':'2026-03-02T00:00:00Z','friendship_removed':{'a':'u','b':'a'}}",
       "{'time':'2026-03-02T00:00:00Z','interaction':{'a':'a','b':'b','kind':'photo','weight':4}}",
       "{'friendship_created':{'a':'a','b':'b','weight':3}}",
       "{'interaction':{'a':'a','b':'secret-id'}}",
       "{'pair_corrected':{'a':'a','b':'c','not_housemates':true}}",
       "{'relationship_declared':{'id':'a','status':'married','partner':'b'}}",
       "{'household_declared':{'id':'a','household':'h'}}",
       "{'consent_changed':{'id':'b','allowed':false}}"});
}

// Saves BK and one fact of each kind, and then an erasure.
TieTable Fill(Disk& disk, bool purge) {
  State state({}, kToday);
  state.mutable_facts().SetErasureKey("key");
  FactStore store(disk, state.mutable_facts());
  EXPECT_TRUE(store.Load().ok());
  ApplyAll(state, Friendships(kBk));
  ApplyAll(state, EveryKindOfFact());
  EXPECT_TRUE(store.Save({}, false).ok());
  ApplyAll(state, Script()({"{'profile_deleted':{'id':'secret-id'}}"}));
  EXPECT_TRUE((purge ? store.Purge({}) : store.Save({}, true)).ok());
  EXPECT_TRUE(store.Wait().ok());
  Step(state);
  return TiesOf(state);
}

void ExpectFilled(Disk& disk, const TieTable& ties) {
  State state({}, kToday);
  state.mutable_facts().SetErasureKey("key");
  ASSERT_EQ(FactStore(disk, state.mutable_facts()).Load().status(), absl::OkStatus());
  const Facts& facts = state.facts();
  Step(state);
  EXPECT_EQ(TiesOf(state), ties);
  EXPECT_EQ(facts.now(), At("2026-03-02"));
  EXPECT_TRUE(facts.IsMinor(facts.names().Find("u")));
  EXPECT_FALSE(facts.Consents(facts.names().Find("b")));
  EXPECT_EQ(ProfileOf(facts, "a").partner, facts.names().Find("b"));
  EXPECT_EQ(ProfileOf(facts, "a").household, "h");
  ASSERT_EQ(facts.interactions().log().size(), 1);
  EXPECT_EQ(facts.interactions().log().begin()->second.kind, "photo");
  const ProfileId a = facts.names().Find("a");
  EXPECT_EQ(facts.interactions().Between(a, facts.names().Find("b")).Sent(0), 4);
  EXPECT_THAT(facts.interactions().AllTime(a),
              ElementsAre(testing::Pair(facts.names().Find("b"), 7)));
  EXPECT_TRUE(facts.AreNotHousemates(a, facts.names().Find("c")));

  ApplyAll(state, Friendships("u:a,secret-id"));  // too late for both
  Step(state);
  EXPECT_EQ(TiesOf(state), ties);
}

absl::Status Load(Disk& disk) {
  Facts facts(false, kToday);
  return FactStore(disk, facts).Load().status();
}

TEST(FactStore, RemembersAnUnfinishedPurge) {
  MemoryDisk disk;
  ExpectFilled(disk, Fill(disk, false));
  Facts facts(false, kToday);
  FactStore store(disk, facts);
  ASSERT_TRUE(store.Load().ok());
  EXPECT_TRUE(store.purge_due());
}

TEST(FactStore, RefusesANewerFormatAndLostRecords) {
  MemoryDisk disk;
  Fill(disk, true);
  MemoryDisk newer = disk;
  v1::StoreHeader header;
  header.set_version(kStoreVersion + 1);
  newer.entries()["a"] = header.SerializeAsString();
  EXPECT_THAT(MessageOf(Load(newer)), HasSubstr("newer Kith"));

  disk.entries().erase(disk.entries().lower_bound("f"));
  EXPECT_THAT(MessageOf(Load(disk)), HasSubstr("damaged"));
}

// These bytes are what users have on their disks. Every later release must read them.
TEST(FactStore, ReadsFormatOne) {
  using namespace std::string_literals;
  MemoryDisk disk;
  disk.entries() = {{"a", "\x08\x01\x30\x02\x38\x01"s},
                    {"f\0\0\0\0\0\0\0\1"s, "\5\0\0\0\0\0\0\0\3\0\0\0\0\0\0\0"s},
                    {"p\0\0\0\0"s, "\x0a\3ana"s},
                    {"p\0\0\0\1"s, "\x0a\2bo\x1a\2\x10\1\x22\x09\x0a\3age\x12\00217"s}};
  State state({}, kToday);
  ASSERT_EQ(FactStore(disk, state.mutable_facts()).Load().status(), absl::OkStatus());
  Step(state);
  EXPECT_EQ(TiesOf(state), (TieTable{{{"ana", "bo"}, {0, 0}}, {{"bo", "ana"}, {0, 0}}}));
  EXPECT_TRUE(state.facts().IsMinor(1));
}

class RocksDisk : public testing::Test {
 protected:
  void SetUp() override {
    std::string pattern = testing::TempDir() + "kith-XXXXXX";
    root_ = mkdtemp(pattern.data());
  }
  void TearDown() override { fs::remove_all(root_); }

  fs::path At(const char* name) const { return root_ / name; }
  static std::string Contents(const fs::path& file) {
    std::ostringstream text;
    text << std::ifstream(file).rdbuf();
    return text.str();
  }
  bool AnyFileHolds(std::string_view text) const {
    return std::ranges::any_of(fs::directory_iterator(At("state")), [&](const auto& file) {
      return Contents(file.path()).find(text) != std::string::npos;
    });
  }
  static void Damage(const fs::path& file) {
    std::string bytes = Contents(file);
    bytes[40] ^= 1;
    std::ofstream(file) << bytes;
  }

 private:
  fs::path root_;
};

TEST_F(RocksDisk, APurgeLeavesNoTraceInAnyFile) {
  Fill(*OpenDisk(At("state")).value(), false);
  ASSERT_TRUE(AnyFileHolds("secret-town"));
  const auto disk = OpenDisk(At("state")).value();
  Facts facts(false, kToday);
  FactStore store(*disk, facts);
  ASSERT_TRUE(store.Load().ok());
  ASSERT_TRUE(store.Purge({}).ok());
  EXPECT_FALSE(AnyFileHolds("secret"));
}

TEST_F(RocksDisk, BacksUpWhileOpenAndRestores) {
  const auto disk = OpenDisk(At("state")).value();
  const TieTable ties = Fill(*disk, false);
  EXPECT_THAT(MessageOf(OpenDisk(At("state")).status()), HasSubstr("another process"));
  ASSERT_EQ(BackUpDisk(At("state"), At("backup")), absl::OkStatus());
  EXPECT_EQ(Contents(At("backup")).find("secret"), std::string::npos);
  ASSERT_EQ(RestoreDisk(At("backup"), At("copy")), absl::OkStatus());
  ExpectFilled(*OpenDisk(At("copy")).value(), ties);
  EXPECT_THAT(MessageOf(RestoreDisk(At("backup"), At("copy"))), HasSubstr("already holds"));

  Damage(At("backup"));
  EXPECT_THAT(MessageOf(RestoreDisk(At("backup"), At("other"))), HasSubstr("not a whole"));
  EXPECT_FALSE(fs::exists(At("other")));
}

TEST_F(RocksDisk, OpensAfterAPowerCutHasLeftZerosInTheLastWrite) {
  Fill(*OpenDisk(At("state")).value(), false);
  for (const auto& file : fs::directory_iterator(At("state"))) {
    if (file.path().extension() != ".log") continue;
    const std::uintmax_t size = file.file_size();
    fs::resize_file(file, size - 10);
    fs::resize_file(file, size + 4096);
  }
  const auto disk = OpenDisk(At("state"));
  ASSERT_EQ(disk.status(), absl::OkStatus());
  Facts facts(false, kToday);
  ASSERT_EQ(FactStore(**disk, facts).Load().status(), absl::OkStatus());
  EXPECT_NE(facts.names().Find("secret-id"), kNobody) << "it should be as the write before left it";
}

TEST_F(RocksDisk, NamesADamagedLogOrTable) {
  for (const bool purge : {false, true}) {
    fs::remove_all(At("state"));
    Fill(*OpenDisk(At("state")).value(), purge);
    for (const auto& file : fs::directory_iterator(At("state"))) {
      if (file.path().extension() == (purge ? ".sst" : ".log")) Damage(file.path());
    }
    const auto disk = OpenDisk(At("state"));
    EXPECT_THAT(MessageOf(disk.ok() ? Load(**disk) : disk.status()), HasSubstr("is damaged"));
  }
}

}  // namespace
}  // namespace kith
