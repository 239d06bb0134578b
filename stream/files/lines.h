// Reads a file, plain or gzipped, a line at a time.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/status.h"

struct gzFile_s;

namespace kith {

class LineReader {
 public:
  // "-" is standard input. The text is UTF-8 or, with a byte-order mark, UTF-16.
  static absl::StatusOr<LineReader> Open(const std::string& path);

  // The next line, without its LF, CRLF or CR, valid until the next call. Nullopt at the end, or
  // on an error. A line past kMaxRecordBytes is cut, but stays longer than that.
  std::optional<std::string_view> Next();

  const absl::Status& status() const { return status_; }
  // Of the line last returned, from 1.
  std::size_t number() const { return number_; }

 private:
  bool ReadMore();
  absl::Status ConvertUtf16();

  std::shared_ptr<gzFile_s> file_;
  std::string buffer_;
  std::size_t start_ = 0, number_ = 0;
  absl::Status status_;
};

}  // namespace kith
