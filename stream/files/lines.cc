#include "stream/files/lines.h"

#include <iconv.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>

#include <zlib.h>

#include "base/limits.h"

namespace kith {
namespace {

constexpr unsigned kChunkBytes = 256 << 10;

}  // namespace

absl::StatusOr<LineReader> LineReader::Open(const std::string& path) {
  gzFile file = path == "-" ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path.c_str(), "rb");
  if (!file) return BadInput("cannot be opened: {}", std::generic_category().message(errno));
  LineReader reader;
  reader.file_.reset(file, gzclose);
  gzbuffer(file, kChunkBytes / 4);
  reader.ReadMore();
  if (reader.buffer_.starts_with("\xff\xfe") || reader.buffer_.starts_with("\xfe\xff")) {
    KITH_RETURN_IF_ERROR(reader.ConvertUtf16());
  }
  if (reader.buffer_.starts_with("\xef\xbb\xbf")) reader.start_ = 3;
  return reader;
}

std::optional<std::string_view> LineReader::Next() {
  std::size_t length = 0;
  for (bool more = true;; more = ReadMore()) {
    const std::string_view rest = std::string_view(buffer_).substr(start_);
    length = std::find_if(rest.begin() + length, rest.end(),
                          [](char c) { return c == '\n' || c == '\r'; }) -
             rest.begin();
    if (length + 1 < rest.size() || !more) break;  // a CR may have an LF behind it
    if (length == rest.size() && length > kMaxRecordBytes) {
      length = kMaxRecordBytes + 1;
      buffer_.resize(start_ + length);
    }
  }
  const std::string_view rest = std::string_view(buffer_).substr(start_);
  if (rest.empty() || !status_.ok()) return std::nullopt;
  start_ += std::min(rest.size(), length + (rest.substr(length).starts_with("\r\n") ? 2 : 1));
  ++number_;
  return rest.substr(0, length);
}

bool LineReader::ReadMore() {
  buffer_.erase(0, std::exchange(start_, 0));
  const std::size_t kept = buffer_.size();
  buffer_.resize(kept + kChunkBytes);
  const int count = gzread(file_.get(), &buffer_[kept], kChunkBytes);
  buffer_.resize(kept + std::max(count, 0));
  int error = Z_OK;
  gzerror(file_.get(), &error);  // a truncated file otherwise looks like one that has ended
  if (error == Z_ERRNO) {
    status_ = BadInput("cannot be read: {}", std::generic_category().message(errno));
  } else if (error != Z_OK) {
    status_ = BadInput("the gzip data is cut short or damaged");
  }
  return count > 0;
}

absl::Status LineReader::ConvertUtf16() {
  while (ReadMore()) {
  }
  std::string text(buffer_.size() * 3 / 2, '\0');
  char* in = buffer_.data();
  char* out = text.data();
  std::size_t in_left = buffer_.size();
  std::size_t out_left = text.size();
  const std::unique_ptr<void, decltype(&iconv_close)> converter(iconv_open("UTF-8", "UTF-16"),
                                                                iconv_close);
  iconv(converter.get(), &in, &in_left, &out, &out_left);
  if (in_left > 0) return BadInput("starts as UTF-16, but is not valid UTF-16");
  text.resize(text.size() - out_left);
  buffer_ = std::move(text);
  return absl::OkStatus();
}

}  // namespace kith
