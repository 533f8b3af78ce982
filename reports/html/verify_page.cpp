#include "reports/data/verify_json.hpp"
#include "reports/html/page.hpp"
#include "reports/html/pages.hpp"
#include "reports/text/verify_text.hpp"

namespace idemsim::reports {

namespace {

// A page shows a line break within a text as \x0a, so code is given as a list of lines.
Json code_view(std::string_view code) {
  return code.empty() ? Json() : Json{{"lines", lines_view(code)}};
}

// The first two lines of a unified diff name the files.
Json diff_view(std::string_view diff) {
  if (diff.empty()) return nullptr;
  Json lines = Json::array();
  for (const Json& line : lines_view(diff)) {
    const auto text = line.get<std::string>();
    const bool is_in_a_hunk = lines.size() >= 2;
    lines.push_back({{"text", text},
                     {"is_added", is_in_a_hunk && text.starts_with('+')},
                     {"is_removed", is_in_a_hunk && text.starts_with('-')}});
  }
  return {{"lines", std::move(lines)}};
}

Json fix_card_view(const studies::Fix& fix) {
  return {{"description", fix_sentence(fix)},
          {"diff", diff_view(diff_to_show(fix))},
          {"java", code_view(fix.java)},
          {"lua", code_view(fix.lua)},
          {"command", fix.command}};
}

}  // namespace

Page page_of(const VerifyDocument& document) {
  const studies::Verification& result = document.result;
  Json view{{"title", "Verification of " + result.handler},
            {"changed_settings", document.changed_settings},
            {"verdict", encode(result.verdict)},
            {"answer", result.summary},
            {"command", document.command},
            {"notes", notes_on(result)},
            {"fixes", Json::array()},
            {"has_gaps", !result.not_covered.empty()},
            {"gaps", result.not_covered},
            {"assumptions", result.assumptions},
            {"worlds", encode(result.worlds)},
            {"findings", Json::array()}};
  for (const studies::Fix& fix : fixes_in(document)) {
    view["fixes"].push_back(fix_card_view(fix));
  }
  Json stories = Json::array();
  for (const VerifyDocument::Finding& finding : document.findings) {
    view["findings"].push_back({{"number", stories.size() + 1},
                                {"heading", finding_title(finding)},
                                {"line", finding.line},
                                {"code", finding.code},
                                {"reason", finding.reason},
                                {"has_other_ways", !finding.other_ways.empty()},
                                {"other_ways", other_ways_of(finding)},
                                {"story", stories.size()}});
    studies::Story story{finding.summary,
                         finding.command.empty() ? saving_command(document) : finding.command,
                         finding.diagram};
    // The finding's own sentence gives the cause, together with the faults.
    story.diagram.cause.clear();
    if (finding.fix) story.fix = {fix_sentence(*finding.fix)};
    stories.push_back(story_view(story, "finding-" + std::to_string(stories.size() + 1)));
  }
  return {"verify", std::move(view), std::move(stories)};
}

std::string verify_page(const VerifyDocument& document) { return page_of(document).html(); }

}  // namespace idemsim::reports
