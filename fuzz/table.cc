// Files: lines, encodings, layouts, CSV and rows. The first byte picks the options.
#include <unistd.h>

#include <array>

#include <sys/mman.h>

#include "base/log.h"
#include "fuzz/require.h"
#include "stream/files/event_files.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace kith;
  constexpr std::array kColumns = {"", "a=1,b=2,time=3,header=true", "a=x,b=y,deleted=z",
                                   "id=x,consent=c,status=s,partner=p,household=h,birth_date=d"};
  static const int file = memfd_create("table", 0);
  if (size == 0) return 0;
  Require(ftruncate(file, 0) == 0 && pwrite(file, data + 1, size - 1, 0) >= 0);

  SetLogStyle(LogStyle::kSilent);
  EventFiles input{.files = {{fmt::format("/proc/self/fd/{}", file), FileRole(data[0] & 3)}},
                   .skip_bad = (data[0] & 16) != 0,
                   .encoding = data[0] & 128 ? "windows-1252" : ""};
  Require(input.mappings.Add(kColumns[data[0] >> 2 & 3]).ok());
  ReadEvents(input, RequireSendable).IgnoreError();
  return 0;
}
