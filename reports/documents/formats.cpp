#include "reports/documents/formats.hpp"

#include <array>
#include <functional>

#include "reports/data/json.hpp"
#include "reports/data/junit.hpp"
#include "reports/data/sarif.hpp"
#include "reports/data/tables.hpp"
#include "reports/data/verify_json.hpp"
#include "reports/html/diagram_export.hpp"
#include "reports/html/pages.hpp"
#include "reports/text/comparison_text.hpp"
#include "reports/text/sweep_text.hpp"
#include "reports/text/verify_text.hpp"

namespace idemsim::reports {

template <>
std::span<const Format<studies::Comparison>> formats_of() {
  static constexpr auto formats = std::to_array<Format<studies::Comparison>>({
      {"text", comparison_text},
      {"json", comparison_json},
      {"html", comparison_page},
      {"markdown", comparison_markdown},
      {"csv", comparison_csv},
      {"junit", comparison_junit},
  });
  return formats;
}

template <>
std::span<const Format<studies::Sweep>> formats_of() {
  static constexpr auto formats = std::to_array<Format<studies::Sweep>>({
      {"text", sweep_text},
      {"json", sweep_json},
      {"html", sweep_page},
      {"markdown", sweep_markdown},
      {"csv", sweep_csv},
  });
  return formats;
}

template <>
std::span<const Format<RunDocument>> formats_of() {
  static constexpr auto formats = std::to_array<Format<RunDocument>>({
      {"text", [](const RunDocument& run) { return run.text; }},
      {"json", [](const RunDocument& run) { return run.json; }},
      {"html",
       [](const RunDocument& run) {
         return whole_text_of(std::bind_front(write_run_page, std::cref(run), writer_of(run.text)));
       }},
      {"svg",
       [](const RunDocument& run) { return diagram_svg(run.story.diagram, run.story.summary); }},
      {"mermaid",
       [](const RunDocument& run) {
         return diagram_mermaid(run.story.diagram, run.story.summary);
       }},
  });
  return formats;
}

template <>
std::span<const Format<SearchDocument>> formats_of() {
  static constexpr auto formats = std::to_array<Format<SearchDocument>>({
      {"text", [](const SearchDocument& search) { return search.text; }},
      {"json", [](const SearchDocument& search) { return search.json; }},
  });
  return formats;
}

template <>
std::span<const Format<VerifyDocument>> formats_of() {
  static constexpr auto formats = std::to_array<Format<VerifyDocument>>({
      {"text", verify_text},
      {"json", verify_json},
      {"junit", verify_junit},
      {"sarif", verify_sarif},
      {"md", verify_markdown},
      {"markdown", verify_markdown},
      {"html", verify_page},
  });
  return formats;
}

}  // namespace idemsim::reports
