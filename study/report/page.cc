#include "study/report/page.h"

#include <absl/strings/str_replace.h>

namespace kith {
namespace {

constexpr std::string_view kHead = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Kith: what kind of network is this?</title>
<style>
:root { color-scheme: light dark; --c0: #3d6bd6; --c1: #dd7d12; --c2: #1d9a80; --c3: #b0509e; }
body { display: grid; gap: 1rem 2rem; grid-template-columns: repeat(auto-fill, minmax(min(26rem, 100%), 1fr));
  max-width: 62rem; margin: 2rem auto; padding: 0 1rem; font: 15px/1.5 system-ui, sans-serif; }
body > * { grid-column: 1 / -1; min-width: 0; margin: 0; }
body > figure { grid-column: auto; }
h2 { margin-top: 1.5rem; padding-top: 1.5rem; border-top: 1px solid #8885; }
h3 { margin: 0 0 .3rem; font-size: 1em; }
p { max-width: 48rem; }
nav a { margin-right: 1.2rem; white-space: nowrap; }
figcaption { font-size: .93em; }
.table { overflow-x: auto; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: .25rem .8rem; border-bottom: 1px solid #8884; text-align: right; }
tr > :first-child { padding-left: 0; text-align: left; overflow-wrap: anywhere; }
svg { width: 100%; font-size: 12px; fill: currentColor; }
svg .grid { stroke: #8884; }
</style>
<h1>What kind of network is this?</h1>
)";

}  // namespace

std::string AsHtml(std::string_view text) {
  return absl::StrReplaceAll({text.data(), text.size()},
                             {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}});
}

void Page::Section(std::string_view title) {
  contents_ += fmt::format("<a href=\"#s{}\">{}</a>\n", ++sections_, AsHtml(title));
  body_ += fmt::format("<h2 id=\"s{}\">{}</h2>\n", sections_, AsHtml(title));
}

void Page::Say(std::string_view text) { body_ += fmt::format("<p>{}</p>\n", AsHtml(text)); }

void Page::Table(std::span<const Row> rows) {
  body_ += "<div class=\"table\"><table>";
  for (const Row& row : rows) {
    body_ += "\n<tr>";
    for (const std::string& cell : row)
      body_.append(&row == rows.data() ? "<th>" : "<td>").append(AsHtml(cell));
  }
  body_ += "\n</table></div>\n";
}

void Page::Plot(std::string_view title, std::string_view svg, std::string_view sentence) {
  body_ += fmt::format("<figure><h3>{}</h3>\n{}\n<figcaption>{}</figcaption></figure>\n",
                       AsHtml(title), svg, AsHtml(sentence));
}

std::string Page::ToHtml() const {
  return fmt::format("{}<nav>\n{}</nav>\n{}</html>\n", kHead, contents_, body_);
}

}  // namespace kith
