// Kafka records: framing, envelopes, Kith's events, the user's JSON and Debezium's. The first byte
// picks the mapping. Each line after it is a record, with a tab between its key and its value.
#include "stream/codec/record.h"

#include <array>

#include <absl/strings/str_split.h>

#include "fuzz/require.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace kith;
  constexpr std::array kColumns = {
      "", "a=x,b=y,time=t,op=o,deleted=d,words.skip=s", "a=x,b=y.z,kind=k,time=t",
      "id=x,created_at=t,attributes=n.m,birth_date=d,opt_out=c,inactive=i,deleted=e,keyed_by_id="
      "true,status=s,partner=y,household=h"};
  if (size == 0) return 0;
  Mappings mappings;
  Require(mappings.Add(kColumns[data[0] & 3]).ok());
  const auto reader = RecordReader::Create(mappings.ForTopic("").value()).value();

  const std::vector<std::string> lines =
      absl::StrSplit(std::string(AsText(data + 1, size - 1)), '\n');
  for (const std::string_view line : lines) {
    const std::size_t tab = line.find('\t');
    RecordReader::Bytes key;
    RecordReader::Bytes value = line.substr(tab + 1);
    if (tab != std::string::npos) key = line.substr(0, tab);
    if (key && value->empty()) value.reset();
    for (const Event& event : reader->Read(key, value, Time(std::chrono::years(56))).events)
      RequireSendable(event);
  }
  return 0;
}
