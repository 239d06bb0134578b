// Reads a file, plain or gzipped, a line at a time.
#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/limits.h"
#include "base/status.h"

struct gzFile_s;

namespace kith {

class LineReader {
 public:
  // "-" is standard input. `encoding` is one of iconv's names. Without one, the text is UTF-8 or,
  // with a byte-order mark, UTF-16.
  static absl::StatusOr<LineReader> Open(const std::string& path, std::string encoding);

  // The next line, without its LF, CRLF or CR, valid until the next call. Nullopt at the end, or
  // on an error. A line past the longest is cut, but stays longer than that.
  std::optional<std::string_view> Next();
  // Up to `most` of the lines that Next() will return: fewer once they pass kMaxRecordBytes.
  const std::deque<std::string>& Peek(std::size_t most);

  void SetLongest(std::size_t bytes) { longest_ = bytes; }

  // Whether the last Peek() came to the end of the file.
  bool peeked_all() const { return peeked_all_; }

  const absl::Status& status() const { return status_; }
  // Of the line last returned, from 1.
  std::size_t number() const { return number_; }

 private:
  std::optional<std::string_view> Split();
  std::size_t EndOfLine();
  bool ReadMore();
  std::size_t ReadBytes(std::string& buffer, std::size_t kept);
  void Convert(bool last);

  std::shared_ptr<gzFile_s> file_;
  std::shared_ptr<void> converter_;
  std::string encoding_;
  std::string raw_;                        // what the converter has yet to take
  std::string buffer_;                     // it only grows, since growing fills it with zeros
  std::size_t start_ = 0, end_ = 0;        // of the unread text in it
  std::size_t next_lf_ = 0, next_cr_ = 0;  // none comes before these
  bool inside_cut_line_ = false, peeked_all_ = false;
  std::deque<std::string> peeked_;
  std::string current_;
  std::size_t number_ = 0, longest_ = kMaxRecordBytes;
  absl::Status status_;
};

}  // namespace kith
