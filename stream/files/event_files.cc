#include "stream/files/event_files.h"

#include <algorithm>

#include "base/limits.h"
#include "base/log.h"
#include "base/text.h"
#include "state/profile.h"
#include "stream/codec/log_order.h"
#include "stream/codec/row_deletions.h"

namespace kith {
namespace {

constexpr std::size_t kMaxLoggedSkips = 20;
constexpr std::uint64_t kEventsPerProgress = 1 << 18;

std::string NameOf(const EventFiles::File& file) {
  return file.path == "-" ? "standard input" : file.path;
}

// Whether the line holds nothing: Kafka's console consumer prints a tombstone as `null`.
bool IsVoid(std::string_view line) {
  line = Trimmed(line);
  return line.empty() || line == "null";
}

absl::Status ReadJsonLines(RecordReader& reader, LineReader& lines, Time today, RecordSink& sink) {
  const bool whole = reader.mapped() && reader.mapping()->whole_snapshots;
  sink.Begin("JSON lines of " + reader.Describe(),
             whole ? "in a file, a snapshot removes nothing" : "");
  v1::SnapshotLog log;
  bool begun = false;
  while (const auto line = lines.Next()) {
    if ((line->size() <= kMaxRecordBytes && IsVoid(*line)) || (!begun && IsComment(*line)))
      continue;
    begun = true;
    Reading& reading = reader.ReadLine(*line, today);
    // Skipping it unread could cost somebody their opt-out.
    if (line->size() > kMaxSalvagedBytes)
      return BadInput("{}: {}", lines.number(), MessageOf(reading.fault));
    PutInLogOrder(reading, {}, log);
    if (!reading.remark.empty()) sink.Remark(lines.number(), reading.remark);
    if (!reading.fault.ok() && line->size() <= kMaxRecordBytes && !IsUtf8(*line)) {
      reading.fault = BadInput("not UTF-8: name the file's encoding with --encoding");
    }
    const absl::Status taken = sink.Take(lines.number(), reading.events, reading.fault);
    if (absl::IsCancelled(taken)) break;
    KITH_RETURN_IF_ERROR(taken);
  }
  const absl::Status seen = reader.CheckColumnsSeen();
  return seen.ok() ? seen : BadInput("{}: {}", lines.number(), MessageOf(seen));
}

absl::StatusOr<bool> ReadLines(const EventFiles& input, const EventFiles::File& file,
                               LineReader& lines, RecordSink& sink) {
  KITH_ASSIGN_OR_RETURN(std::vector<Mapping> mappings, input.mappings.ForFile(file.path));
  const auto spell = [&](TimeSpelling& spelling) {
    if (!spelling.unit) spelling.unit = input.spelling.unit;
    if (spelling.date_order == DateOrder::kUnknown) spelling.date_order = input.spelling.date_order;
  };
  const std::deque<std::string>& head = lines.Peek(kMaxLinesAboveHeader + 1);
  const auto first = std::ranges::find_if(
      head, [](const std::string& line) { return !IsVoid(line) && !IsComment(line); });
  if (lines.peeked_all() && std::ranges::all_of(head, IsVoid)) return false;

  const std::string_view start = first == head.end() ? "" : Trimmed(*first);
  if (start == "{" || start == "[" || start.starts_with("[{")) {
    return BadInput("{}: JSON must have one object on each line, as `jq -c '.[]'` writes an array",
                    first - head.begin() + 1);
  }
  if (!start.starts_with('{')) {
    KITH_ASSIGN_OR_RETURN(Layout layout, FindLayout(head, file.role, mappings));
    const Mapping& found = layout.mapping;
    if (input.pairs_are_interactions && found.rows == Rows::kFriendships &&
        found.Has(Field::kTime) && (!found.Has(Field::kOp) || layout.signed_op)) {
      KITH_ASSIGN_OR_RETURN(layout, FindLayout(head, FileRole::kInteractions, mappings));
    }
    spell(layout.mapping.spelling);
    KITH_RETURN_IF_ERROR(ReadTable(layout, lines, input.today, sink));
    return layout.given;
  }
  // A mapping for all files leaves Kith's own events as they are.
  if (!mappings.empty() && !mappings[0].named) {
    EventDecoder decoder;
    if (decoder.FromJson(start).ok() || !decoder.remains().id.empty()) mappings.clear();
  }
  for (Mapping& mapping : mappings) {
    spell(mapping.spelling);
    if (file.role == FileRole::kInteractions && mapping.Has(Field::kA))
      mapping.rows = Rows::kInteractions;
    if (file.role == FileRole::kCouples && mapping.Has(Field::kA)) mapping.rows = Rows::kCouples;
    if (file.role == FileRole::kHouseholds && mapping.Has(Field::kId))
      mapping.rows = Rows::kDeclarations;
  }
  KITH_ASSIGN_OR_RETURN(const auto reader, RecordReader::Create(std::move(mappings)));
  KITH_RETURN_IF_ERROR(ReadJsonLines(*reader, lines, input.today, sink));
  return reader->mapped();
}

class EventSink final : public RecordSink {
 public:
  EventSink(const EventFiles& input, absl::FunctionRef<void(const Event&)> visit)
      : input_(input), visit_(visit) {}

  absl::Status ReadAll() {
    for (const EventFiles::File& file : input_.files) {
      name_ = NameOf(file);
      const std::uint64_t before = events_;
      KITH_ASSIGN_OR_RETURN(const bool mapped, ReadFile(input_, file, *this));
      if (events_ == before) Warn("{} holds no events", name_);
      if (!input_.mappings.IsNamed(file.path)) {
        general_used_ |= mapped;
        general_wanted_ |= file.role == FileRole::kGraph && events_ > before;
      }
    }
    deletions_.Finish(visit_);
    if (skipped_ > 0) Warn("skipped {} bad {}", skipped_, skipped_ == 1 ? "line" : "lines");
    if (general_wanted_ && !general_used_ && input_.mappings.has_general()) {
      return WrongCall(
          "no file has the columns that --columns names. If it is meant for a file of "
          "labels, put that file's `NAME:` before them");
    }
    return absl::OkStatus();
  }

  void Begin(std::string_view description, std::string_view remarks) override {
    table_ = StableHash(description);
    if (!remarks.empty()) Log("{}: {}", name_, remarks);
  }

  void Remark(std::size_t line, std::string_view remark) override {
    Log("{}:{}: {}", name_, line, remark);
  }

  absl::Status Take(std::size_t line, std::span<Event> events, const absl::Status& fault) override {
    if (!fault.ok()) {
      if (!input_.skip_bad) return BadInput("{}: {}", line, MessageOf(fault));
      if (++skipped_ <= kMaxLoggedSkips) {
        Warn("skipping {}{}:{}: {}", events.empty() ? "" : "part of ", name_, line,
             MessageOf(fault));
      }
    }
    for (Event& event : events) {
      if (event.stamp.position < Stamp::kInLog || event.kind == Event::Kind::kInteraction)
        event.stamp.position = events_ + 1;
      ++events_;
      // With no time it would lose to any that has one.
      if (!fault.ok() && event.stamp.time == Time::min() && Withholds(event))
        event.stamp.time = input_.today;
      deletions_.Take(event, table_, visit_);
      if (events_ % kEventsPerProgress == 0) {
        ShowProgress(fmt::format("reading {}: {} events", name_, events_));
      }
    }
    return absl::OkStatus();
  }

 private:
  bool Withholds(const Event& event) const {
    using enum Event::Kind;
    if (event.kind == kConsentChanged || event.kind == kActivityChanged) return !event.allowed;
    return AgeIn(event, input_.today).At(input_.today).value_or(kAdultAge) < kAdultAge;
  }

  const EventFiles& input_;
  absl::FunctionRef<void(const Event&)> visit_;
  std::string name_;
  std::uint64_t events_ = 0, table_ = 0;
  RowDeletions deletions_{input_.today};
  std::size_t skipped_ = 0;
  bool general_wanted_ = false, general_used_ = false;  // the mapping for all files
};

}  // namespace

absl::Status ReadEvents(const EventFiles& input, absl::FunctionRef<void(const Event&)> visit) {
  return EventSink(input, visit).ReadAll();
}

absl::StatusOr<bool> ReadFile(const EventFiles& input, const EventFiles::File& file,
                              RecordSink& sink) {
  absl::StatusOr<LineReader> lines = LineReader::Open(file.path, input.encoding);
  if (lines.ok() && input.skip_bad) lines->SetLongest(kMaxSalvagedBytes);
  const absl::StatusOr<bool> mapped = lines.ok() ? ReadLines(input, file, *lines, sink) : false;
  // A file that breaks off explains whatever else went wrong.
  absl::Status status = lines.ok() ? lines->status() : lines.status();
  const bool located = status.ok() && absl::IsDataLoss(mapped.status());
  status.Update(mapped.status());
  if (status.ok()) return mapped;
  return absl::Status(status.code(),
                      fmt::format("{}:{}{}", NameOf(file), located ? "" : " ", MessageOf(status)));
}

}  // namespace kith
