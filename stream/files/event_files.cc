#include "stream/files/event_files.h"

#include "base/limits.h"
#include "base/log.h"
#include "base/text.h"
#include "stream/codec/decoder.h"
#include "stream/files/csv.h"
#include "stream/files/lines.h"

namespace kith {
namespace {

constexpr std::size_t kMaxLinesAboveHeader = 100;
constexpr std::size_t kMaxLoggedSkips = 20;
constexpr std::uint64_t kEventsPerProgress = 1 << 18;

class Reader {
 public:
  Reader(const EventFiles& input, absl::FunctionRef<void(const Event&)> visit)
      : input_(input), visit_(visit) {}

  absl::Status ReadAll() {
    for (const EventFiles::File& file : input_.files) {
      name_ = file.path == "-" ? "standard input" : file.path;
      absl::StatusOr<LineReader> lines = LineReader::Open(file.path);
      const std::uint64_t before = events_;
      const absl::Status status = lines.ok() ? Read(*lines, file.role) : absl::OkStatus();
      // A file that breaks off explains whatever else went wrong.
      const absl::Status& broken = lines.ok() ? lines->status() : lines.status();
      if (!broken.ok()) return BadInput("{}: {}", name_, MessageOf(broken));
      KITH_RETURN_IF_ERROR(status);
      if (events_ == before) Warn("{} holds no events", name_);
    }
    if (skipped_ > 0) Warn("skipped {} bad {}", skipped_, skipped_ == 1 ? "line" : "lines");
    return absl::OkStatus();
  }

 private:
  absl::Status Read(LineReader& lines, FileRole role) {
    std::size_t above = 0;
    std::size_t comments = 0;  // among those
    while (const auto line = lines.Next()) {
      if (Trimmed(*line).empty()) continue;
      if (Trimmed(*line).starts_with('{') && above == comments) return ReadJson(*line, lines);
      comments += line->starts_with('#') || line->starts_with("//") ? 1 : 0;
      if (line->find('\0') != std::string::npos) {
        return Located(lines.number(), BadInput("not text: save a table as CSV, in UTF-8"));
      }
      for (const char separator : {',', ';', '\t', '|', ' '}) {
        CsvParser parser(separator);
        if (!parser.Feed(*line).value_or(false)) continue;
        // Any title may hold the words "a", "b" or "id", so a header split by spaces must be short.
        if (separator == ' ' && (parser.cells().size() > 4 || !IsPairHeader(parser.cells()))) {
          continue;
        }
        auto table = Table::FromHeader(parser.cells(), role, input_.spelling);
        if (!table.ok()) return Located(lines.number(), table.status());
        if (!table->has_value()) continue;
        if (above > 0) {
          Log("{}: the header is on line {}; ignoring what is above it", name_, lines.number());
        }
        return ReadRows(**table, parser, lines);
      }
      if (++above > kMaxLinesAboveHeader) break;
    }
    if (above == 0) return absl::OkStatus();
    return Located(
        1, BadInput("neither one JSON event a line, nor a table with a header that names {}",
                    Table::Expected(role)));
  }

  static bool IsPairHeader(std::span<const std::string_view> cells) {
    return cells.size() >= 2 &&
           Table::FromHeader(cells.first(2), FileRole::kCouples, {}).value_or(std::nullopt);
  }

  absl::Status ReadJson(std::string_view first, LineReader& lines) {
    for (std::optional<std::string_view> line = first; line; line = lines.Next()) {
      if (Trimmed(*line).empty()) continue;
      absl::StatusOr<Event> event =
          line->size() > kMaxRecordBytes
              ? BadInput("the line is longer than {} bytes", kMaxRecordBytes)
              : decoder_.FromJson(*line);
      if (event.ok()) {
        Emit(*event);
      } else {
        KITH_RETURN_IF_ERROR(Refuse(lines.number(), event.status()));
      }
    }
    return absl::OkStatus();
  }

  absl::Status ReadRows(Table& table, CsvParser& parser, LineReader& lines) {
    const std::vector<std::string> header(parser.cells().begin(), parser.cells().end());
    std::size_t row_start = 0;
    while (const auto line = lines.Next()) {
      if (!parser.inside_row()) row_start = lines.number();
      const absl::StatusOr<bool> ended = parser.Feed(*line);
      if (ended.ok() && (!*ended || parser.cells().empty())) continue;
      if (ended.ok() && header.size() > 1 && std::ranges::equal(parser.cells(), header)) {
        Log("{}:{}: ignoring a repeat of the header", name_, row_start);
        continue;
      }
      const absl::Status status =
          ended.ok() ? table.Read(parser.cells(), [&](Event& event) { Emit(event); })
                     : ended.status();
      if (status.ok()) continue;
      // An open quote may have swallowed good rows, and skipping must not lose those.
      if (!ended.ok() && row_start < lines.number()) return Located(row_start, status);
      KITH_RETURN_IF_ERROR(Refuse(row_start, status));
    }
    return parser.inside_row() ? Located(row_start, BadInput("a quote is never closed"))
                               : absl::OkStatus();
  }

  void Emit(Event& event) {
    event.stamp.position = ++events_;
    visit_(event);
    if (events_ % kEventsPerProgress == 0) {
      ShowProgress(fmt::format("reading {}: {} events", name_, events_));
    }
  }

  absl::Status Located(std::size_t line, const absl::Status& cause) const {
    return BadInput("{}:{}: {}", name_, line, MessageOf(cause));
  }

  absl::Status Refuse(std::size_t line, const absl::Status& cause) {
    if (!input_.skip_bad) return Located(line, cause);
    if (++skipped_ <= kMaxLoggedSkips) Warn("skipping {}", MessageOf(Located(line, cause)));
    return absl::OkStatus();
  }

  const EventFiles& input_;
  absl::FunctionRef<void(const Event&)> visit_;
  EventDecoder decoder_;
  std::string name_;
  std::uint64_t events_ = 0;
  std::size_t skipped_ = 0;
};

}  // namespace

absl::Status ReadEvents(const EventFiles& input, absl::FunctionRef<void(const Event&)> visit) {
  return Reader(input, visit).ReadAll();
}

}  // namespace kith
