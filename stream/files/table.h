// Turns the lines below a table's header into events.
#pragma once

#include <span>
#include <string_view>

#include "state/event.h"
#include "stream/files/layout.h"
#include "stream/files/lines.h"

namespace kith {

// Takes what a file says, record by record.
class RecordSink {
 public:
  virtual ~RecordSink() = default;

  // What the file turned out to be, and anything unusual in how it is read.
  virtual void Begin(std::string_view description, std::string_view remarks) = 0;
  virtual void Remark(std::size_t line, std::string_view remark) = 0;
  // A bad record has a fault, and may have events too. An error ends the reading.
  virtual absl::Status Take(std::size_t line, std::span<Event> events,
                            const absl::Status& fault) = 0;
};

// `lines` must be at its start. An error of the table's own starts with its line's number.
absl::Status ReadTable(const Layout& layout, LineReader& lines, Time today, RecordSink& sink);

}  // namespace kith
