#include "stream/files/lines.h"

#include <iconv.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <system_error>

#include <zlib.h>

#include "base/limits.h"

namespace kith {
namespace {

constexpr unsigned kChunkBytes = 256 << 10;
constexpr std::size_t kMostUtf8BytesPerByte = 4;

void MakeRoom(std::string& buffer, std::size_t size) {
  if (buffer.size() < size) buffer.resize(size);
}

}  // namespace

absl::StatusOr<LineReader> LineReader::Open(const std::string& path, std::string encoding) {
  gzFile file = path == "-" ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path.c_str(), "rb");
  if (!file) return BadInput("cannot be opened: {}", std::generic_category().message(errno));
  LineReader reader;
  reader.file_.reset(file, gzclose);
  gzbuffer(file, kChunkBytes / 4);
  reader.ReadMore();
  const std::string_view head(reader.buffer_.data(), reader.end_);
  if (head.starts_with("\xef\xbb\xbf")) {
    reader.start_ = 3;
    return reader;
  }
  if (head.starts_with("\xff\xfe") || head.starts_with("\xfe\xff")) {
    encoding = head.starts_with({"\xff\xfe\0\0", 4}) ? "UTF-32" : "UTF-16";
  }
  if (encoding.empty()) return reader;

  iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    return WrongCall("--encoding names none that `iconv --list` does");
  }
  reader.converter_.reset(converter, iconv_close);
  reader.encoding_ = std::move(encoding);
  reader.raw_ = head;
  reader.end_ = 0;
  reader.Convert(false);
  return reader;
}

std::optional<std::string_view> LineReader::Next() {
  std::optional<std::string_view> line;
  if (peeked_.empty()) {
    line = Split();
  } else {
    line = current_ = std::move(peeked_.front());
    peeked_.pop_front();
  }
  number_ += line ? 1 : 0;
  return line;
}

const std::deque<std::string>& LineReader::Peek(std::size_t most) {
  for (std::size_t bytes = 0; peeked_.size() < most && bytes <= kMaxRecordBytes;) {
    const std::optional<std::string_view> line = Split();
    peeked_all_ = !line;
    if (!line) break;
    bytes += peeked_.emplace_back(*line).size();
  }
  return peeked_;
}

std::optional<std::string_view> LineReader::Split() {
  for (bool more = true; status_.ok();) {
    const std::size_t stop = EndOfLine();
    if (stop == end_ && inside_cut_line_) start_ = end_;
    const std::string_view line(buffer_.data() + start_, stop - start_);
    // The rest of a long line is passed over only if the caller goes on: it may never end.
    if (stop == end_ && line.size() > longest_) {
      inside_cut_line_ = true;
      return line;
    }
    if (stop + 1 >= end_ && more) {  // a CR may have an LF behind it
      more = ReadMore();
      continue;
    }
    if (start_ == end_) break;
    const std::string_view rest(buffer_.data() + stop, end_ - stop);
    start_ = std::min(end_, stop + (rest.starts_with("\r\n") ? 2 : 1));
    if (!std::exchange(inside_cut_line_, false)) return line;
  }
  return std::nullopt;
}

// Each kind of line end is searched for once, however far off the next may be.
std::size_t LineReader::EndOfLine() {
  const std::string_view text(buffer_.data(), end_);
  const auto advance = [&](std::size_t& next, char mark) {
    next = std::max(next, start_);
    if (next < end_ && text[next] != mark) next = std::min(text.find(mark, next), end_);
    return next;
  };
  return std::min(advance(next_lf_, '\n'), advance(next_cr_, '\r'));
}

bool LineReader::ReadMore() {
  std::memmove(buffer_.data(), buffer_.data() + start_, end_ - start_);
  end_ -= std::exchange(start_, 0);
  next_lf_ = next_cr_ = 0;
  if (!converter_) {
    const std::size_t count = ReadBytes(buffer_, end_);
    end_ += count;
    return count > 0;
  }
  const std::size_t kept = raw_.size();
  raw_.resize(kept + ReadBytes(raw_, kept));
  const bool more = raw_.size() > kept;
  Convert(!more);
  return more;
}

std::size_t LineReader::ReadBytes(std::string& buffer, std::size_t kept) {
  MakeRoom(buffer, kept + kChunkBytes);
  const int count = gzread(file_.get(), &buffer[kept], kChunkBytes);
  int error = Z_OK;
  gzerror(file_.get(), &error);  // a truncated file otherwise looks like one that has ended
  if (error == Z_ERRNO) {
    status_ = BadInput("cannot be read: {}", std::generic_category().message(errno));
  } else if (error != Z_OK) {
    status_ = BadInput("the gzip data is cut short or damaged");
  }
  return std::max(count, 0);
}

void LineReader::Convert(bool last) {
  std::size_t in_left = raw_.size();
  std::size_t out_left = in_left * kMostUtf8BytesPerByte;
  MakeRoom(buffer_, end_ + out_left);
  char* in = raw_.data();
  char* out = buffer_.data() + end_;
  iconv(converter_.get(), &in, &in_left, &out, &out_left);
  if (in_left > 0 && (last || errno == EILSEQ)) {
    status_.Update(BadInput("is not valid {}: name its encoding with --encoding", encoding_));
  }
  end_ = out - buffer_.data();
  raw_.erase(0, raw_.size() - in_left);
}

}  // namespace kith
