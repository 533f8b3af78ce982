#include "reports/data/verify_json.hpp"

namespace idemsim::reports {

std::string verify_json(const VerifyDocument& document) {
  const auto or_null = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
  Json findings = Json::array();
  for (const VerifyDocument::Finding& finding : document.findings) {
    findings.push_back({{"violation", encode(finding.violation)},
                        {"cause", encode(finding.cause)},
                        {"summary", finding.summary},
                        {"line", finding.line == 0 ? Json() : Json(finding.line)},
                        {"file", or_null(finding.file)},
                        {"world", finding.world},
                        {"faults", finding.faults},
                        {"path", or_null(finding.path)},
                        {"command", or_null(finding.command)},
                        {"scenario", Json::parse(finding.scenario)},
                        {"fix", encode(finding.fix)}});
    if (finding.is_accepted) findings.back()["accepted"] = true;
    if (!finding.reason.empty()) findings.back()["reason"] = finding.reason;
    for (const VerifyDocument::OtherWay& way : finding.other_ways) {
      findings.back()["other_ways"].push_back({{"violation", encode(way.violation)},
                                               {"summary", way.summary},
                                               {"path", or_null(way.path)},
                                               {"scenario", Json::parse(way.scenario)}});
    }
  }
  Json json = encode(document.result);
  json["command"] = document.command;
  json["findings"] = findings;
  if (document.result.on_real_servers) json["calls"] = encode(document.calls);
  return finished(json);
}

}  // namespace idemsim::reports
