#include "reports/data/verify_json.hpp"
#include "reports/html/page.hpp"
#include "reports/html/pages.hpp"
#include "reports/text/verify_text.hpp"

namespace idemsim::reports {

std::string verify_page(const VerifyDocument& document) {
  const studies::Verification& result = document.result;
  const studies::Fix* fix = fix_in(document);
  Json view{{"title", "Verification of " + result.handler},
            {"answer", result.summary},
            {"command", document.command},
            {"notes", notes_on(result)},
            {"fix", fix == nullptr ? Json() : encode(*fix)},
            {"has_gaps", !result.not_covered.empty()},
            {"gaps", result.not_covered},
            {"assumptions", result.assumptions},
            {"worlds", encode(result.worlds)},
            {"findings", Json::array()}};
  Json stories = Json::array();
  for (const VerifyDocument::Finding& finding : document.findings) {
    view["findings"].push_back({{"number", stories.size() + 1},
                                {"heading", finding_title(finding)},
                                {"line", finding.line},
                                {"code", finding.code},
                                {"story", stories.size()}});
    stories.push_back(story_view(
        {finding.summary, finding.command.empty() ? saving_command(document) : finding.command,
         finding.diagram}));
  }
  return page("verify", view, stories);
}

}  // namespace idemsim::reports
