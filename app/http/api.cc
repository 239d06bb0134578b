#include "app/http/api.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include "app/http/answers.h"
#include "app/http/change_stream.h"
#include "app/http/circle_copy.h"
#include "app/http/metrics.h"
#include "base/text.h"
#include "stream/codec/encoder.h"

namespace kith {
namespace {

constexpr std::size_t kDefaultPage = 100, kMaxPage = 1'000;
constexpr std::string_view kOpenApi =
#include "openapi.yaml.inc"
    ;

std::optional<std::string> Parameter(const Request& request, const std::string& name) {
  const auto found = request.query.find(name);
  return found == request.query.end() ? std::nullopt : std::optional(found->second);
}

absl::StatusOr<std::size_t> Limit(const Request& request) {
  std::size_t limit = kDefaultPage;
  const std::optional<std::string> text = Parameter(request, "limit");
  if (text && (!absl::SimpleAtoi(*text, &limit) || limit < 1 || limit > kMaxPage)) {
    return WrongCall("limit must be a number from 1 to {}", kMaxPage);
  }
  return limit;
}

// A bit for each value of the enum that the parameter lists, or for all if it is not given.
absl::StatusOr<std::uint32_t> Choices(const Request& request, const std::string& name,
                                      const google::protobuf::EnumDescriptor& type) {
  std::uint32_t bits = 0;
  for (auto [given, end] = request.query.equal_range(name); given != end; ++given) {
    for (const std::string& word :
         std::vector<std::string>(absl::StrSplit(given->second, ',', absl::SkipEmpty()))) {
      const auto* const value = type.FindValueByName(word);
      if (!value) return WrongCall("{} lists a word that is no change's {}", name, name);
      bits |= 1U << value->number();
    }
  }
  return bits == 0 ? ~0U : bits;
}

template <class Question>
auto Ask(Desk& desk, Question question) -> std::invoke_result_t<Question, const Engine&> {
  std::invoke_result_t<Question, const Engine&> answer;
  KITH_RETURN_IF_ERROR(desk.Ask([&](const Engine& engine) { answer = question(engine); }));
  return answer;
}

template <class Value>
absl::StatusOr<Reply> Json(const absl::StatusOr<Value>& answer) {
  KITH_RETURN_IF_ERROR(answer.status());
  return Reply{.body = ToJson(*answer)};
}

absl::StatusOr<CircleCopy> CopyCircle(Desk& desk, const std::string& id) {
  return Ask(desk, [&](const Engine& engine) { return CircleCopy::Of(engine, id); });
}

}  // namespace

Reply Reply::Error(int status, std::string_view message) {
  return {status, fmt::format(R"({{"error":{}}})", AsJson(message))};
}

bool Api::IsProbe(const Request& request) {
  return request.path.size() == 1 && (request.path[0] == "healthz" || request.path[0] == "readyz" ||
                                      request.path[0] == "metrics");
}

Reply Api::Answer(const Request& request) {
  if (IsProbe(request)) return Probe(request.path[0]);
  absl::StatusOr<Reply> reply = Route(request);
  if (reply.ok()) return *std::move(reply);
  if (const auto shard = ShardNamedBy(reply.status())) {
    return {421, fmt::format(R"({{"error":"shard {0} has this","shard":{0}}})", *shard)};
  }
  const int status =
      absl::IsNotFound(reply.status()) ? 404 : (absl::IsUnavailable(reply.status()) ? 503 : 400);
  return Reply::Error(status, MessageOf(reply.status()));
}

Reply Api::Probe(const std::string& name) const {
  const Vitals vitals = desk_.vitals();
  if (name == "metrics")
    return {200, AsMetrics(vitals, streams_, WallClock()),
            "text/plain; version=0.0.4; charset=utf-8"};
  const bool good = name == "readyz" ? vitals.ready : IsAlive(vitals, WallClock());
  return {good ? 200 : 503, AsStatus(vitals, WallClock()).phase() + "\n", "text/plain"};
}

absl::StatusOr<Reply> Api::Route(const Request& request) {
  const auto is = [&](std::initializer_list<std::string_view> pattern) {
    return request.path.size() == pattern.size() + 1 && request.path[0] == "v1" &&
           std::equal(pattern.begin(), pattern.end(), request.path.begin() + 1,
                      [](std::string_view wanted, const std::string& part) {
                        return wanted == "*" || wanted == part;
                      });
  };
  // Browsers rewrite the ids "." and ".." in a path, so a parameter may stand in for one.
  const auto id = [&](const char* name, std::size_t place) {
    return Parameter(request, name).value_or(request.path[place]);
  };

  if (is({"profiles", "*"})) {
    return Json(
        Ask(desk_, [&](const Engine& engine) { return AnswerProfile(engine, id("id", 2)); }));
  }
  if (is({"profiles", "*", "circle"})) {
    KITH_ASSIGN_OR_RETURN(const CircleCopy circle, CopyCircle(desk_, id("id", 2)));
    return Reply{.body = ToJson(circle.Describe())};
  }
  if (is({"pairs", "*", "*"})) return Pair(id("a", 2), id("b", 3));
  if (is({"households", "*"})) {
    KITH_ASSIGN_OR_RETURN(const std::size_t limit, Limit(request));
    const std::string cursor = Parameter(request, "cursor").value_or("");
    return Json(Ask(desk_, [&](const Engine& engine) {
      return AnswerHousehold(engine, request.path[2], cursor, limit);
    }));
  }
  if (is({"changes"})) return Changes(request, request.wants_events);
  if (is({"changes", "stream"})) return Changes(request, true);
  if (is({"status"})) return Reply{.body = ToJson(AsStatus(desk_.vitals(), WallClock()))};
  if (is({"openapi.yaml"})) return Reply{200, std::string(kOpenApi), "application/yaml"};
  return absl::NotFoundError("there is no such path; /v1/openapi.yaml lists them");
}

absl::StatusOr<Reply> Api::Pair(const std::string& a, const std::string& b) {
  bool uncounted = false;
  absl::StatusOr<v1::PairAnswer> pair = Ask(desk_, [&](const Engine& engine) {
    auto answer = AnswerPair(engine, a, b);
    uncounted = answer.ok() && answer->tied() &&
                !engine.state().graph().Tracks(engine.state().names().Find(a));
    return answer;
  });
  if (uncounted) {
    KITH_ASSIGN_OR_RETURN(const CircleCopy circle, CopyCircle(desk_, a));
    if (const auto dispersion = circle.DispersionOf(b)) pair->set_dispersion(*dispersion);
  }
  return Json(pair);
}

absl::StatusOr<Reply> Api::Changes(const Request& request, bool as_events) {
  ChangeFilter filter{.id = Parameter(request, "id")};
  KITH_ASSIGN_OR_RETURN(filter.kinds, Choices(request, "kind", *v1::Change::Kind_descriptor()));
  KITH_ASSIGN_OR_RETURN(filter.causes, Choices(request, "cause", *v1::Change::Cause_descriptor()));
  const std::string spelt = as_events && !request.last_event_id.empty()
                                ? request.last_event_id
                                : Parameter(request, "cursor").value_or("");
  const std::optional<ChangeCursor> cursor = ChangeCursor::Parse(spelt);
  const std::optional<StreamPlace> place = as_events ? StreamPlace::Parse(spelt) : std::nullopt;
  if (!cursor && !place && !spelt.empty()) return WrongCall("the cursor is not one that Kith gave");
  if (!as_events) {
    KITH_ASSIGN_OR_RETURN(const std::size_t limit, Limit(request));
    return Json(changes_.Page(filter, cursor, limit));
  }

  const bool room = ++streams_ <= kMaxStreams;
  const std::shared_ptr<ChangeStream> stream(
      new ChangeStream(changes_, std::move(filter), place ? *place : changes_.PlaceAfter(cursor)),
      [this](ChangeStream* ended) {
        delete ended;
        --streams_;
      });
  if (!room) return Unavailable("{} event streams are open, which is the most", kMaxStreams);
  return Reply{.type = "text/event-stream", .stream = [stream] { return stream->Next(); }};
}

}  // namespace kith
