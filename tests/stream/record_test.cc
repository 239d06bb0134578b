#include "stream/codec/record.h"

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <set>

#include <gmock/gmock.h>

#include "base/limits.h"
#include "stream/codec/encoder.h"
#include "stream/codec/log_order.h"
#include "stream/engine/engine.h"
#include "stream/files/csv.h"
#include "stream/files/lines.h"
#include "stream/service/snapshots.h"
#include "study/dice.h"

namespace kith {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using namespace std::string_literals;
using Bytes = RecordReader::Bytes;

constexpr Time kToday = std::chrono::sys_days(std::chrono::year(2026) / 6 / 15);
constexpr std::string_view kPairs = "a=x,b=y";
constexpr std::string_view kUsers = "id=x,created_at=since,birth_date=born,attributes=bio";

std::unique_ptr<RecordReader> ReaderOf(std::string_view columns) {
  Mappings mappings;
  EXPECT_EQ(mappings.Add(columns), absl::OkStatus());
  return RecordReader::Create(mappings.ForTopic("any").value()).value();
}

std::string Change(char op, std::string_view before, std::string_view after, int ms = 1000,
                   std::string_view snapshot = "false") {
  return fmt::format(
      R"({{"before":{},"after":{},"source":{{"name":"db","ts_ms":{},"snapshot":"{}"}},"op":"{}","ts_ms":9}})",
      before, after, ms, snapshot, op);
}

// The events as JSON with single quotes, and then any fault.
std::vector<std::string> Said(std::string_view columns, Bytes key, Bytes value) {
  const auto reader = ReaderOf(columns);
  const Reading& reading = reader->Read(key, value, kToday);
  std::vector<std::string> said;
  for (const Event& event : reading.events) {
    std::ranges::replace(said.emplace_back(ToJson(ToMessage(event))), '"', '\'');
  }
  if (!reading.fault.ok()) said.push_back(MessageOf(reading.fault));
  return said;
}

TEST(Debezium, AnUpdateOfTheEndsIsARemovalAndACreation) {
  EXPECT_THAT(
      Said(kPairs, {}, Change('u', R"({"x":1,"y":2})", R"({"x":1,"y":9007199254740993})")),
      ElementsAre(
          "{'time':'1970-01-01T00:00:01Z','friendship_created':{'a':'1','b':'9007199254740993'}}",
          "{'time':'1970-01-01T00:00:01Z','friendship_removed':{'a':'1','b':'2'}}"));
  EXPECT_THAT(Said(kPairs, {}, Change('u', R"({"x":1,"y":2})", R"({"x":2,"y":1})")),
              ElementsAre(HasSubstr("friendship_created")));
}

TEST(Debezium, ADeleteMustSayWhoseRowItWas) {
  for (const char* before :
       {"null", R"({"id":5})", R"({"id":5,"x":0,"y":0})", R"({"x":null,"y":""})"}) {
    EXPECT_THAT(Said(kPairs, R"({"id":5})", Change('d', before, "null")),
                ElementsAre(HasSubstr("REPLICA IDENTITY FULL")));
    EXPECT_THAT(Said(kPairs, R"({"x":0,"y":7})", Change('d', before, "null")),
                ElementsAre(HasSubstr("'friendship_removed':{'a':'0','b':'7'}")));
  }
  EXPECT_THAT(Said(kUsers, R"({"id":5})", Change('d', R"({"id":5,"x":0})", "null")),
              ElementsAre(HasSubstr("REPLICA IDENTITY FULL")));
  EXPECT_THAT(Said(kPairs, R"({"id":5})", std::nullopt), IsEmpty());
  EXPECT_THAT(Said(kPairs, {}, Change('t', "null", "null")), ElementsAre(HasSubstr("truncated")));
  EXPECT_THAT(Said(kPairs, {}, Change('m', "null", "null")), IsEmpty());
}

TEST(Debezium, OnlyAnInsertTellsWhenAProfileWasMade) {
  const std::string row = R"({"x":1,"born":null,"mail":"secret"})";
  EXPECT_THAT(Said(kUsers, {}, Change('c', "null", row)), ElementsAre(HasSubstr("'time'")));
  for (const char op : {'r', 'u'}) {
    EXPECT_THAT(Said(kUsers, {}, Change(op, "null", row)),
                ElementsAre(AllOf(Not(HasSubstr("'time'")), Not(HasSubstr("secret")))));
  }
}

TEST(Debezium, ReadsEveryUnitOfTime) {
  for (const char* since : {"18262", "1577836800", "1577836800000", "1577836800000000",
                            "1577836800000000000", R"("2020-01-01T00:00:00.000000Z")"}) {
    const std::string row = fmt::format(R"({{"x":1,"since":{},"born":-607}})", since);
    EXPECT_THAT(Said(kUsers, {}, Change('r', "null", row)),
                ElementsAre(AllOf(HasSubstr("'created_at':'2020-01-01T00:00:00Z'"),
                                  HasSubstr("'birth_date':'1968-05-04'"))));
  }
}

TEST(Rows, ABadCellNeverExposesAnybody) {
  const std::string columns = "id=x,age=age,consent=ok,status=s,created_at=t,attributes=bio";
  const std::string bio(kMaxAttributeBytes + 1, 'x');
  for (const std::string& bad : {R"("s":"secret")"s, R"("t":"secret")"s, R"("bio":{"secret":1})"s,
                                 R"("bio":")" + bio + '"'}) {
    const auto said = Said(columns, {}, R"({"x":1,"age":12,"ok":false,)" + bad + "}");
    EXPECT_THAT(said[0], HasSubstr("'age':'12'"));
    EXPECT_THAT(said[1], HasSubstr("'allowed':false"));
    EXPECT_THAT(said.back(), AllOf(Not(HasSubstr("{")), Not(HasSubstr("secret"))));
  }
  for (const char* row : {R"({"x":1})", R"({"x":1,"ok":null})", R"({"x":1,"ok":"maybe"})"}) {
    EXPECT_THAT(Said(columns, {}, row)[1], HasSubstr("'allowed':false"));
  }
  EXPECT_THAT(Said("id=x,opt_out=no,rows=profiles", {}, Change('c', "null", R"({"x":1})")),
              ElementsAre(testing::_, HasSubstr("'allowed':false"), "the row has no `no`"));
}

TEST(Rows, DeletingADeclarationErasesNobody) {
  const std::string deletion = Change('d', R"({"x":1})", "null");
  EXPECT_THAT(Said("id=x,consent=ok,household=h,rows=declarations", {}, deletion),
              ElementsAre(HasSubstr("'allowed':false"), HasSubstr("'household':''")));
  EXPECT_THAT(Said("id=x,consent=ok,rows=profiles", {}, deletion),
              ElementsAre(HasSubstr("profile_deleted")));
  Mappings unclear;
  ASSERT_TRUE(unclear.Add("id=x,consent=ok").ok());
  EXPECT_THAT(MessageOf(RecordReader::Create(unclear.ForTopic("").value()).status()),
              HasSubstr("rows=declarations"));
}

TEST(Envelopes, HoldTheSameEvent) {
  const std::string expected =
      "{'time':'2026-03-01T00:00:00Z','friendship_created':{'a':'u','b':'v'}}";
  const std::string cloud = R"({"specversion":"1.0","time":"2026-03-01T00:00:00Z",)";
  for (const char* data : {R"("data":{"friendship_created":{"a":"u","b":"v"}}})",
                           R"("data":"{\"friendship_created\":{\"a\":\"u\",\"b\":\"v\"}}"})",
                           R"("data_base64":"GgYKAXUSAXY="})"}) {
    EXPECT_THAT(Said("", {}, cloud + data), ElementsAre(expected));
  }
  for (const std::string& frame : {""s, "\0\0\0\0\7"s, "\1" + std::string(16, 'g')}) {
    EXPECT_THAT(Said(kPairs, {}, frame + cloud + R"("data":{"x":"u","y":"v"}})"),
                ElementsAre(expected));
  }
  EXPECT_THAT(Said(kPairs, {}, "\0\0\0\0\7\0\2u"s), ElementsAre(HasSubstr("Avro")));
}

TEST(Envelopes, AKnownSchemaChangesNothing) {
  const std::array pieces = {R"({"schema":{},)",
                             R"({"schema":{"payload":1},)",
                             R"("payload":)",
                             R"({"x":1,"y":2})",
                             "null",
                             "}",
                             R"(,"more":1)"};
  const auto seasoned = ReaderOf(kPairs);
  Dice dice(1);
  std::size_t events = 0;
  for (int i = 0; i < 5'000; ++i) {
    std::string record = pieces[dice.Below(2)];
    for (const int usual : {2, 3, 5})
      record += dice.Chance(0.8) ? pieces[usual] : dice.Pick(pieces);
    if (dice.Chance(0.2)) record += dice.Pick(pieces);
    const std::size_t count = seasoned->Read({}, record, kToday).events.size();
    ASSERT_EQ(count, ReaderOf(kPairs)->Read({}, record, kToday).events.size()) << record;
    events += count;
  }
  EXPECT_GT(events, 1000);
}

// One partition of a change feed, applied as the service applies it.
class Log {
 public:
  Log(std::string_view columns, std::int32_t partition)
      : reader_(ReaderOf(columns)), origin_(Origin::Of("topic", partition)) {}

  void Append(std::string key, std::optional<std::string> value) {
    records.emplace_back(std::move(key), std::move(value));
  }
  void ApplyNext(State& state) {
    const auto& [key, value] = records[next_++];
    Reading& reading = reader_->Read(key, value, kToday);
    ASSERT_EQ(reading.fault, absl::OkStatus());
    PutInLogOrder(reading, origin_, log_);
    for (Event& event : reading.events) {
      if (event.stamp.position == 0)
        event.stamp.position = origin_.At(static_cast<std::int64_t>(next_));
      if (!value) event.tombstone = origin_;
      state.Apply(event);
    }
  }
  bool done() const { return next_ == records.size(); }

  // Drops unread records that a later one of their key replaces.
  void Compact() {
    for (std::size_t i = records.size(); i-- > next_;) {
      const auto later = std::span(records).subspan(i + 1);
      if (std::ranges::count(later, records[i].first, &Record::first) > 0) {
        records.erase(records.begin() + static_cast<std::ptrdiff_t>(i));
      }
    }
  }

  using Record = std::pair<std::string, std::optional<std::string>>;
  std::vector<Record> records;

 private:
  std::unique_ptr<RecordReader> reader_;
  Origin origin_;
  std::size_t next_ = 0;
  v1::SnapshotLog log_;
};

TEST(Debezium, TheGraphEndsAsTheTableDoesThroughAnyInterleavingAndCompaction) {
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    Dice dice(seed);
    const bool twice = dice.Chance(0.5);
    std::array logs = {Log(kPairs, 0), Log(kPairs, 1), Log(kPairs, 2)};
    State state({}, Time());
    std::set<std::pair<int, int>> table;
    const auto write = [&](int x, int y, bool insert, int ms) {
      const std::string row = fmt::format(R"({{"x":{},"y":{}}})", x, y);
      Log& log = logs[(x + 2 * y) % 3];
      log.Append(row, insert ? Change('c', "null", row, ms) : Change('d', row, "null", ms));
      if (insert) {
        table.emplace(x, y);
      } else {
        table.erase({x, y});
        log.Append(row, std::nullopt);
      }
    };
    for (int ms = 1; ms <= 40; ++ms) {
      int x = dice.Between(1, 4);
      int y = (x + dice.Between(0, 2)) % 4 + 1;
      if (table.contains({y, x})) std::swap(x, y);
      const bool insert = !table.contains({x, y});
      write(x, y, insert, ms);
      if (twice) write(y, x, insert, ms);
      Log& log = logs[dice.Below(3)];
      if (dice.Chance(0.1)) log.Compact();
      while (!log.done() && dice.Chance(0.7)) log.ApplyNext(state);
    }
    for (Log& log : logs) {
      while (!log.done()) log.ApplyNext(state);
    }
    state.Step([](const StepChanges&) {});
    std::set<std::pair<int, int>> graph;
    for (const ProfileId id : state.names().Sorted()) {
      for (const Friend& other : state.graph().lists()[id]) {
        graph.emplace(std::stoi(state.names()[id]), std::stoi(state.names()[other.id]));
      }
    }
    for (const auto& [x, y] : std::set(table)) table.emplace(y, x);
    ASSERT_EQ(graph, table) << "seed " << seed;
  }
}

TEST(Debezium, AChangeBeatsTheSnapshotBeforeItAndKeepsALargeColumn) {
  State state({}, Time());
  Log log(kUsers, 0);
  log.Append("", Change('r', "null", R"({"x":1,"born":1,"bio":"long"})", 5000, "last"));
  log.Append("", Change('u', "null",
                        fmt::format(R"({{"x":1,"born":2,"bio":"{}"}})", kUnchangedValue), 4000));
  while (!log.done()) log.ApplyNext(state);
  EXPECT_THAT(state.facts().profile(0).attributes,
              ElementsAre(Attribute{"bio", "long"}, Attribute{"birth_date", "1970-01-03"}));
}

TEST(Debezium, ARowThatIsSentAgainIsOneInteraction) {
  const auto reader = ReaderOf("a=x,b=y,kind=k,time=t");
  const auto stamp = [&](char op, std::string_view key, int ms) {
    return reader
        ->Read(key, Change(op, "null", R"({"x":1,"y":2,"k":"call","t":18262})", ms), kToday)
        .events.at(0)
        .stamp;
  };
  EXPECT_EQ(stamp('c', "1", 1000), stamp('r', "1", 2000));
  EXPECT_NE(stamp('c', "1", 1000), stamp('c', "2", 1000));
}

TEST(Snapshots, EachChangeHasItsOwnCause) {
  Engine engine({.households = false, .patterns = false, .spectrum = false}, Time());
  std::uint64_t position = 0;
  const auto declare = [&](std::string_view id, bool from_snapshot) {
    engine.Apply({.kind = Event::Kind::kRelationshipDeclared,
                  .from_snapshot = from_snapshot,
                  .status = position < 4 ? v1::married : v1::single,
                  .stamp = {.position = ++position},
                  .id = id});
    engine.Step(Time());
  };
  const auto causes = [&] {
    std::vector<std::string> said;
    for (const Output& output : engine.Publish({.verdicts = false})) {
      const auto& change = static_cast<const v1::Change&>(*output.value);
      said.push_back(change.id() + " " + v1::Change::Cause_Name(change.cause()));
    }
    return said;
  };
  engine.Resume({}, Time());
  declare("old", true);
  declare("new", false);
  declare("both", false);
  declare("both", true);
  EXPECT_THAT(causes(), ElementsAre("old backfill", "new declared", "both declared"));

  engine.Resume({.cause = Cause::kBackfill}, Time());  // with nothing remembered, all differ
  declare("new", false);
  EXPECT_THAT(causes(), ElementsAre("both backfill", "new declared", "old backfill"));
}

TEST(Snapshots, EndOnlyWhenEveryTableHas) {
  std::array<v1::SnapshotLog, 3> logs;
  const std::array<PartitionLog, 3> partitions = {
      {{"users", &logs[0]}, {"users", &logs[1]}, {"friends", &logs[2]}}};
  std::int64_t clock = 0;
  const auto after = [&](int partition, FeedPhase phase, std::string_view connector = "db") {
    Reading reading{{}, {}, phase, connector};
    NoteRecord({.offset = clock, .timestamp_ms = clock + 1}, reading, logs[partition]);
    ++clock;
    return AwaitedTopic(partitions).value_or("");
  };
  using enum FeedPhase;
  EXPECT_EQ(AwaitedTopic(partitions), std::nullopt);
  EXPECT_EQ(after(0, kSnapshot), "users");
  EXPECT_EQ(after(1, kEndOfTable), "friends");
  EXPECT_EQ(after(2, kSnapshot), "friends");
  EXPECT_EQ(after(2, kEndOfTable), "");  // the last table is one that Kith does not read
  EXPECT_EQ(after(0, kSnapshot), "users");
  EXPECT_EQ(after(2, kEndOfSnapshot), "");  // an old Debezium marks only that
  EXPECT_EQ(after(2, kLooseSnapshot), "");
  EXPECT_EQ(after(0, kSnapshot), "users");
  EXPECT_EQ(after(2, kChange, "another"), "users");
  EXPECT_EQ(after(1, kChange), "");
}

TEST(Csv, APlainLineSplitsAsLibcsvWouldSplitIt) {
  Dice dice(1);
  for (int i = 0; i < 5'000; ++i) {
    const char separator = dice.Pick(std::string(",;\t"));
    std::string line;
    for (int size = dice.Between(0, 8); size > 0; --size)
      line += dice.Pick(std::string("ab,;\t '="));
    CsvParser plain(separator);
    CsvParser quoted(separator);
    ASSERT_TRUE(plain.Feed(line + separator + "z").value());
    ASSERT_TRUE(quoted.Feed(line + separator + "\"z\"").value());
    ASSERT_TRUE(std::ranges::equal(plain.cells(), quoted.cells())) << line;
  }
}

TEST(Lines, AreTheSameWhereverAChunkEnds) {
  const std::string path = testing::TempDir() + "kith-lines-" + std::to_string(getpid());
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    Dice dice(seed);
    std::vector<std::string> lines;
    std::ofstream file(path, std::ios::binary);
    for (int count = 0; count < 200'000; ++count) {
      lines.emplace_back(dice.Chance(1e-5) ? 2 * kMaxRecordBytes : dice.Between(1, 3), 'x');
      file << lines.back() << dice.Pick(std::array{"\n", "\r", "\r\n"});
    }
    file.close();
    LineReader reader = LineReader::Open(path, seed % 2 == 0 ? "" : "latin1").value();
    reader.Peek(5);
    for (const std::string& line : lines) {
      ASSERT_EQ(std::min(reader.Next().value().size(), kMaxRecordBytes + 1),
                std::min(line.size(), kMaxRecordBytes + 1))
          << "seed " << seed;
    }
    EXPECT_EQ(reader.Next(), std::nullopt);
  }
  std::filesystem::remove(path);
}

}  // namespace
}  // namespace kith
