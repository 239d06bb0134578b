// The parsers of one cell or option: times, spans, ages, --columns, and CSV's guard on formulas.
#include "base/text.h"

#include "fuzz/require.h"
#include "state/profile.h"
#include "stream/codec/record.h"
#include "stream/files/csv.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace kith;
  const std::string text(AsText(data, size));
  if (const absl::StatusOr<Time> time = ParseTime(text); time.ok()) {
    Require(ParseTime(FormatTime(*time)) == time);
  }
  ParseDuration(text);
  if (IsUtf8(text)) {
    StatedAge age;
    for (const char* name : {"age", "birth_year", "birth_date", text.c_str()})
      age.Add(name, text, Time());
    age.At(Time());
  }

  if (Mappings mappings; mappings.Add(text).ok()) {
    if (auto built = mappings.ForFile("a.csv"); built.ok()) {
      if (const auto reader = RecordReader::Create(*built); reader.ok()) (*reader)->Describe();
    }
  }
  if (text.find_first_of("\r\n") == std::string::npos) {
    CsvParser parser(',');
    Require(parser.Feed(CsvCell(text) + ",end").value_or(false) && parser.cells()[0] == text);
  }
  return 0;
}
