#include "stream/files/graphml.h"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "base/parallel.h"
#include "stream/engine/public_view.h"

namespace kith {
namespace {

constexpr std::size_t kProfilesPerChunk = 64;

constexpr std::string_view kHead = R"(<?xml version="1.0" encoding="UTF-8"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="friends" for="node" attr.name="friends" attr.type="int"/>
<key id="partner_verdict" for="node" attr.name="partner_verdict" attr.type="string"/>
<key id="partner" for="node" attr.name="partner" attr.type="string"/>
<key id="partner_probability" for="node" attr.name="partner_probability" attr.type="double"/>
<key id="closest" for="node" attr.name="closest" attr.type="string"/>
<key id="household" for="node" attr.name="household" attr.type="string"/>
<key id="household_probability" for="node" attr.name="household_probability" attr.type="double"/>
<key id="pattern" for="node" attr.name="pattern" attr.type="string"/>
<key id="embeddedness" for="edge" attr.name="embeddedness" attr.type="int"/>
<key id="dispersion_ab" for="edge" attr.name="dispersion_ab" attr.type="long"/>
<key id="dispersion_ba" for="edge" attr.name="dispersion_ba" attr.type="long"/>
<key id="partners" for="edge" attr.name="partners" attr.type="boolean"><default>false</default></key>
)";

// How many bytes at the start of `text` make a character that XML 1.0 has no way to write.
std::size_t Unwritable(std::string_view text) {
  if (text.starts_with("\uFFFE") || text.starts_with("\uFFFF")) return 3;
  const char first = text.front();
  return static_cast<unsigned char>(first) < ' ' && first != '\t' && first != '\n' && first != '\r';
}

bool IsWritable(std::string_view text) {
  while (!text.empty() && Unwritable(text) == 0) text.remove_prefix(1);
  return text.empty();
}

std::string Escaped(std::string_view text) {
  std::string xml;
  while (!text.empty()) {
    const std::size_t unwritable = Unwritable(text);
    if (unwritable > 0) {
      xml += "\uFFFD";
    } else if (std::string_view("&<>\"\t\n\r").find(text.front()) != std::string::npos) {
      xml += fmt::format("&#{};", static_cast<int>(text.front()));
    } else {
      xml += text.front();
    }
    text.remove_prefix(std::max<std::size_t>(unwritable, 1));
  }
  return xml;
}

template <class T>
void Data(fmt::memory_buffer& xml, std::string_view key, const T& value) {
  fmt::format_to(fmt::appender(xml), R"(<data key="{}">{}</data>)", key, value);
}

class Document {
 public:
  Document(const Engine& engine, ProfileId ego)
      : engine_(engine),
        state_(engine.state()),
        view_(state_),
        ranks_(state_.names().size(), kNobody),
        ids_(ranks_.size()) {
    if (ego == kNobody) {
      members_ = view_.Profiles();
    } else {
      members_.push_back(ego);
      view_.ForEachFriend(ego, [&](Slot, ProfileId other) { members_.push_back(other); });
      state_.names().Sort(members_);
    }
    for (std::uint32_t rank = 0; rank < members_.size(); ++rank) {
      const ProfileId id = members_[rank];
      ranks_[id] = rank;
      ids_[id] = Escaped(state_.names()[id]);
      for (const Attribute& attribute : AttributesOf(id)) keys_[attribute.name];
    }
    std::size_t count = 0;
    for (auto& entry : keys_) entry.second = fmt::format("p{}", count++);
  }

  bool writable() const {
    return std::ranges::all_of(members_,
                               [&](ProfileId id) { return IsWritable(state_.names()[id]); });
  }

  void Write(OutputFolder::Append append) const {
    append(kHead);
    for (const auto& [name, key] : keys_) {
      append(fmt::format(R"(<key id="{}" for="node" attr.name="profile.{}" attr.type="string"/>)"
                         "\n",
                         key, Escaped(name)));
    }
    append("<graph edgedefault=\"undirected\">\n");
    for (const auto part : {&Document::AppendNode, &Document::AppendEdges}) {
      const auto chunk = [&](std::size_t index) {
        fmt::memory_buffer xml;
        const auto rest = std::span(members_).subspan(index * kProfilesPerChunk);
        for (const ProfileId id : rest.first(std::min(rest.size(), kProfilesPerChunk))) {
          (this->*part)(id, xml);
        }
        return fmt::to_string(xml);
      };
      ParallelInOrder((members_.size() + kProfilesPerChunk - 1) / kProfilesPerChunk, chunk, append);
    }
    append("</graph>\n</graphml>\n");
  }

 private:
  std::span<const Attribute> AttributesOf(ProfileId id) const {
    return state_.facts().profile(id).attributes;
  }

  std::optional<PartnerVerdict> PartnerOf(ProfileId id) const {
    return engine_.partners() ? (*engine_.partners())[id] : std::nullopt;
  }
  bool Names(ProfileId ego, ProfileId partner) const {
    const std::optional<PartnerVerdict> verdict = PartnerOf(ego);
    return verdict && verdict->partner() == partner;
  }

  void AppendNode(ProfileId id, fmt::memory_buffer& xml) const {
    fmt::format_to(fmt::appender(xml), R"(<node id="{}">)", ids_[id]);
    Data(xml, "friends", state_.graph().lists().degree(id));
    if (const std::optional<PartnerVerdict> verdict = PartnerOf(id)) {
      Data(xml, "partner_verdict", v1::PartnerVerdict::Verdict_Name(verdict->verdict));
      if (verdict->named() != kNobody) {
        Data(xml, verdict->closest() == kNobody ? "partner" : "closest",
             Escaped(state_.names()[verdict->named()]));
        if (verdict->probability) {
          Data(xml, "partner_probability", fmt::format("{:.4f}", *verdict->probability));
        }
      }
    }
    if (const auto home = engine_.households() ? (*engine_.households())[id] : std::nullopt) {
      Data(xml, "household", home->household);
      Data(xml, "household_probability", fmt::format("{:.4f}", home->probability));
    }
    if (const auto pattern = engine_.patterns() ? (*engine_.patterns())[id] : std::nullopt) {
      Data(xml, "pattern", v1::PatternVerdict::Pattern_Name(*pattern));
    }
    for (const auto& [name, value] : AttributesOf(id)) Data(xml, keys_.at(name), Escaped(value));
    xml.append(std::string_view("</node>\n"));
  }

  // Each friendship once, from the id that sorts first.
  void AppendEdges(ProfileId a, fmt::memory_buffer& xml) const {
    const std::span<const Friend> friends = state_.graph().lists()[a];
    std::vector<std::pair<std::uint32_t, Slot>> later;
    for (Slot slot = 0; slot < friends.size(); ++slot) {
      const std::uint32_t rank = ranks_[friends[slot].id];
      if (rank != kNobody && rank > ranks_[a]) later.emplace_back(rank, slot);
    }
    std::ranges::sort(later);
    for (const auto& entry : later) {
      const auto [b, slot_of_a] = friends[entry.second];
      const PublicTie tie = view_.TieAt(a, entry.second);
      fmt::format_to(fmt::appender(xml), R"(<edge source="{}" target="{}">)", ids_[a], ids_[b]);
      Data(xml, "embeddedness", tie.embeddedness);
      if (tie.dispersion) Data(xml, "dispersion_ab", *tie.dispersion);
      if (const auto back = view_.TieAt(b, slot_of_a).dispersion) Data(xml, "dispersion_ba", *back);
      if (Names(a, b) || Names(b, a)) Data(xml, "partners", true);
      xml.append(std::string_view("</edge>\n"));
    }
  }

  const Engine& engine_;
  const State& state_;
  PublicView view_;
  std::vector<ProfileId> members_;           // by id
  std::vector<std::uint32_t> ranks_;         // among those, or kNobody
  std::vector<std::string> ids_;             // escaped
  std::map<std::string, std::string> keys_;  // by attribute
};

}  // namespace

absl::Status WriteGraphml(const Engine& engine, ProfileId ego, OutputFolder& folder,
                          const std::string& name) {
  const Document document(engine, ego);
  if (!document.writable()) return BadInput("an id holds a control character, which XML cannot");
  folder.Write(name, [&](OutputFolder::Append append) { document.Write(append); });
  return absl::OkStatus();
}

}  // namespace kith
