#include <gmock/gmock.h>
#include <google/protobuf/util/json_util.h>
#include <google/protobuf/util/message_differencer.h>

#include "base/limits.h"
#include "kith/v1/outputs.pb.h"
#include "stream/codec/decoder.h"
#include "stream/codec/encoder.h"
#include "stream/engine/options.h"
#include "stream/files/csv.h"
#include "study/dice.h"

namespace kith {
namespace {

using google::protobuf::util::JsonStringToMessage;
using google::protobuf::util::MessageDifferencer;
using testing::HasSubstr;
using testing::Not;
using namespace std::string_literals;

const std::array kEvents = {
    R"({"time":"2026-03-01T12:00:00Z","profile_created":{"id":"ana","attributes":{"location":"Lyon","age":"34"}}})",
    R"({"profileCreated":{"id":"\u00e9\"\\\n","createdAt":"1969-03-01T12:00:00.5+01:00"}})",
    R"({"time":"2026-03-01T12:05:00.123456789Z","friendship_created":{"a":"007","b":"7"}})",
    R"({"time":null,"friendship_removed":{"a":"bo","b":"ana"}})",
    R"({"time":"2026-03-02T09:00:00Z","interaction":{"a":"ana","b":"cy","kind":"message"}})",
    R"({"relationship_declared":{"id":"ana","status":"married","partner":"cy"}})",
    R"({"relationship_declared":{"id":"ana","status":1}})",
    R"({"household_declared":{"id":"ana","household":"account-17"}})",
    R"({"consent_changed":{"id":"bo","allowed":true}})",
    R"({"consent_changed":{"id":"bo"}})",
    R"({"friendship_created":{"a":"ana","b":"bo","weight":0}})",
    R"({"interaction":{"a":"ana","b":"bo","weight":"12"}})",
    R"({"pair_corrected":{"a":"ana","b":"bo","not_partners":true}})",
    R"({"pairCorrected":{"a":"ana","b":"bo","notHousemates":true}})",
    R"({"profile_deleted":{"id":"bo"}})"};

TEST(Decoder, AgreesWithProtobufInEveryForm) {
  EventDecoder decoder;
  for (const std::string json : kEvents) {
    v1::Event expected;
    ASSERT_TRUE(JsonStringToMessage(json, &expected).ok()) << json;
    const std::string binary = expected.SerializeAsString();
    const std::string frame = "\0\0\0\0\7"s;
    const std::string first_message = frame + '\0';
    const std::string second_message = frame + "\2\2";
    for (const std::string& record : {json, binary, frame + json, first_message + binary,
                                      second_message + binary, ToJson(expected)}) {
      const absl::StatusOr<Event> event = decoder.FromRecord(record);
      ASSERT_EQ(event.status(), absl::OkStatus()) << json;
      EXPECT_TRUE(MessageDifferencer::Equals(ToMessage(*event), expected)) << json;
    }
    v1::Event printed;
    ASSERT_TRUE(JsonStringToMessage(ToJson(expected), &printed).ok());
    EXPECT_TRUE(MessageDifferencer::Equals(printed, expected)) << json;
  }
}

TEST(Decoder, NoIdPassesThroughAFloat) {
  EventDecoder decoder;
  const Event event =
      decoder.FromJson(R"({"friendship_created":{"a":9007199254740993,"b":18446744073709551615}})")
          .value();
  EXPECT_EQ(event.id, "9007199254740993");
  EXPECT_EQ(event.other, "18446744073709551615");
}

TEST(Decoder, NamesTheCauseAndNeverThePayload) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {R"({"friendship_created":{"a":"secret"}})", "id is empty"},
      {R"({"friendship_created":{"a":"secret","b":1.5}})", "must be a string"},
      {R"({"friendship_created":{"a":"x","b":"y","secret":1}})", "does not have"},
      {R"({"secret":{}})", "unknown field"},
      {R"({"time":"2026-03-01T12:00:00Z"})", "exactly one kind"},
      {R"({"profile_deleted":{"id":"x"},"profile_created":{"id":"x"}})", "exactly one kind"},
      {R"({"time":"secret","profile_deleted":{"id":"x"}})", "not a time"},
      {R"({"time":"infinite-future","profile_deleted":{"id":"x"}})", "not a time"},
      {R"({"time":"2201-01-01T00:00:00Z","profile_deleted":{"id":"x"}})", "2200"},
      {R"({"relationship_declared":{"id":"x","status":"secret"}})", "`status`"},
      {R"({"profile_deleted":{"id":"secret)" + std::string(kMaxIdBytes, 'x') + "\"}}", "256 bytes"},
      {R"({"secret":)" + std::string(1000, '['), "JSON"},
      {R"({"a":)" + std::string(99, '[') + std::string(99, ']') + "}", "nested"},
      {std::string(kMaxRecordBytes + 1, '{'), "longer than"},
      {"", "no kind"},
      {"secret", "neither JSON nor"},
      {"\x4a\x03\x0a\x01\xff", "UTF-8"},
      {"\0\0\0\0\1\1"s, "framing"},
      {"\0\0\0\0\1\x7e"s, "framing"}};
  EventDecoder decoder;
  for (const auto& [record, cause] : cases) {
    const std::string message = MessageOf(decoder.FromRecord(record).status());
    EXPECT_THAT(message, HasSubstr(cause)) << record.substr(0, 80);
    EXPECT_THAT(message, Not(HasSubstr("secret")));
  }
}

TEST(Decoder, WhateverSurvivesMutationCanBeSentOn) {
  Dice dice(1);
  EventDecoder decoder;
  int survivors = 0;
  for (int i = 0; i < 20'000; ++i) {
    std::string record = dice.Pick(kEvents);
    if (i % 2 == 0) record = ToMessage(decoder.FromJson(record).value()).SerializeAsString();
    record[dice.Below(record.size())] = static_cast<char>(dice.Below(256));
    const absl::StatusOr<Event> event = decoder.FromRecord(record);
    if (!event.ok()) continue;
    ++survivors;
    ASSERT_TRUE(decoder.FromRecord(ToJson(ToMessage(*event))).ok()) << "round " << i;
  }
  EXPECT_GT(survivors, 1000);
}

TEST(Encoder, SpellsJsonAsTheFilesDo) {
  v1::Change change;
  change.mutable_time()->set_seconds(86'400);
  change.set_id("<\"a\">");
  change.set_kind(v1::Change::partner_found);
  change.set_after("b");
  change.set_probability(0.75);
  EXPECT_EQ(ToJson(change),
            R"({"time":"1970-01-02T00:00:00Z","id":"<\"a\">","kind":"partner_found","before":"",)"
            R"("after":"b","cause":"graph","probability":0.75,"reason":""})");
}

// The hashes are those of the Java client, which are -973932308, -790332482 and 479470107.
TEST(Shard, DividesIdsAsJavaDividesKeys) {
  for (const auto& [id, hash] :
       {std::pair{"21", -973932308}, {"foobar", -790332482}, {"abc", 479470107}}) {
    EXPECT_TRUE((Shard{static_cast<std::uint32_t>(hash & 0x7fffffff) % 1000, 1000}.Owns(id))) << id;
  }
}

TEST(Csv, AFormulaStaysTextAndReadsBackExactly) {
  EXPECT_EQ(CsvCell("=1+1"), "'=1+1");
  EXPECT_EQ(CsvCell("-12"), "-12");
  EXPECT_EQ(CsvCell("a,\"b\""), "\"a,\"\"b\"\"\"");
  Dice dice(1);
  for (int i = 0; i < 5'000; ++i) {
    std::string text;
    for (int size = dice.Between(1, 4); size > 0; --size) {
      text += dice.Pick(std::string("'=-+@1a ,\"\t;"));
    }
    CsvParser parser(',');
    ASSERT_TRUE(parser.Feed(CsvCell(text) + ",end").value()) << text;
    ASSERT_THAT(parser.cells(), testing::ElementsAre(text, "end"));
  }
}

}  // namespace
}  // namespace kith
