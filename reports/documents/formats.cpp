#include "reports/documents/formats.hpp"

#include <sstream>

#include <fmt/format.h>

#include "base/text.hpp"
#include "harness/spec/names.hpp"
#include "reports/data/junit.hpp"
#include "reports/data/tables.hpp"
#include "reports/html/page.hpp"
#include "reports/story/diagram.hpp"
#include "reports/text/comparison_text.hpp"
#include "reports/text/sweep_text.hpp"

namespace idemsim::reports {
namespace {

std::string first_failure(const Json& document) {
  for (const Json& cell : document.at("cells")) {
    if (cell.at("verdict") != "violated") continue;
    std::string about = text_in(cell, "scenario");
    for (const Json& scenario : document.at("scenarios")) {
      if (scenario.at("name") == cell.at("scenario") && !text_in(scenario, "description").empty())
        about = text_in(cell, "scenario") + ": " + text_in(scenario, "description");
    }
    return "\nTHE FIRST FAILURE\n" + hanging("", text_in(cell, "summary")) + "\n" +
           hanging("Scenario    ", about) +
           hanging("Strategy    ",
                   fmt::format("{}, with a {} charge (seed {})", text_in(cell, "strategy"),
                               text_in(cell, "charge"), cell.at("seed").dump())) +
           "\n" + diagram_text(cell.at("diagram")) +
           "\nTo play it again, or with other names any cell:\n  " + text_in(cell, "command") +
           "\n";
  }
  return "";
}

// What is there only for the HTML report is left out, so that the JSON is the same with --db.
std::string comparison_json(const Json& document) {
  Json json{
      {"format", result_format}, {"seeds", document.at("seeds")}, {"cells", document.at("cells")}};
  for (Json& cell : json["cells"]) cell.erase("diagram");
  return finished(json);
}

std::string comparison(const Json& document, std::string_view format) {
  if (format == "json") return comparison_json(document);
  if (format == "html") return comparison_page(document);
  if (format == "markdown") return comparison_markdown(document);
  if (format == "csv") return comparison_csv(document);
  if (format == "junit") return comparison_junit(Matrix(document));
  return matrix_text(Matrix(document)) + first_failure(document);
}

std::string sweep(const Json& document, std::string_view format) {
  if (format == "json") return finished(document);
  if (format == "html") return sweep_page(document);
  if (format == "markdown") return sweep_markdown(document);
  return format == "csv" ? sweep_csv(document) : Sweep(document).text();
}

std::string one_run(const Json& document, std::string_view format) {
  if (format == "text" || format == "json") return document.at(format).get<std::string>();
  if (format == "svg") return diagram_svg(document.at("diagram"), text_in(document, "summary"));
  if (format == "mermaid")
    return diagram_mermaid(document.at("diagram"), text_in(document, "summary"));
  Json lines = Json::array();
  std::istringstream text(text_in(document, "text"));
  for (std::string line; std::getline(text, line);) lines.push_back(line);
  return page("run", {{"title", document.at("title")}, {"lines", lines}},
              Json::array({story_of(document)}));
}

}  // namespace

std::span<const std::string_view> formats_of(std::string_view kind) {
  static constexpr auto tables =
      harness::spellings("text", "json", "html", "markdown", "csv", "junit");
  static constexpr auto stories = harness::spellings("text", "json", "html", "svg", "mermaid");
  if (kind == "compare") return tables;
  if (kind == "sweep") return std::span(tables).first(5);
  return std::span(stories).first(kind == "explore" ? 2 : stories.size());
}

std::string render(const Json& document, std::string_view format) {
  if (document.at("kind") == "compare") return comparison(document, format);
  return document.at("kind") == "sweep" ? sweep(document, format) : one_run(document, format);
}

}  // namespace idemsim::reports
