// report.html, as it is written: one file, with no script. All text that it is given stays text.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "study/report/json.h"

namespace kith {

std::string AsHtml(std::string_view text);

class Page {
 public:
  using Row = std::vector<std::string>;

  void Section(std::string_view title);
  void Say(std::string_view text);
  // The first row is the header.
  void Table(std::span<const Row> rows);
  // Plots that follow each other stand side by side.
  void Plot(std::string_view title, std::string_view svg, std::string_view sentence);

  std::string ToHtml() const;

 private:
  std::string contents_, body_;
  int sections_ = 0;
};

// Each section adds to both.
struct Report {
  // Ends a section whose input is missing.
  void Needs(std::string_view key, std::string_view what) {
    page.Say(fmt::format("This needs {}.", what));
    json.Nest(key, JsonObject().Text("needs", what));
  }

  Page page;
  JsonObject json;
};

}  // namespace kith
