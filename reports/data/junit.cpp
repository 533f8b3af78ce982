#include "reports/data/junit.hpp"

#include <sstream>

#include <boost/algorithm/string/split.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <pugixml.hpp>

#include "base/text.hpp"
#include "harness/spec/names.hpp"
#include "reports/text/check_text.hpp"
#include "reports/text/verify_text.hpp"

namespace idemsim::reports {
namespace {

struct Case {
  std::string suite;
  std::string name;
  /// "failure", "error", "skipped", or null for a pass.
  const char* trouble = nullptr;
  std::string message;
  /// The command that replays the case, and anything else that explains it.
  std::string details;
};

// XML has no way to hold most control characters, or a byte that is not UTF-8.
std::string printable_lines(const std::string& text) {
  std::vector<std::string> lines;
  boost::split(lines, text, [](char letter) { return letter == '\n'; });
  for (std::string& line : lines) line = printable(line);
  return fmt::format("{}", fmt::join(lines, "\n"));
}

std::string junit_of(const std::vector<Case>& cases) {
  pugi::xml_document document;
  const auto add_group = [](pugi::xml_node parent, const char* tag, const std::string& name) {
    pugi::xml_node group = parent.append_child(tag);
    group.append_attribute("name") = name.c_str();
    for (const char* total : {"tests", "failures", "errors", "skipped"})
      group.append_attribute(total) = 0;
    return group;
  };
  const pugi::xml_node all = add_group(document.root(), "testsuites", "idemsim");
  pugi::xml_node suite;
  const auto count = [&](const char* total) {
    for (const pugi::xml_node group : {all, suite})
      group.attribute(total) = group.attribute(total).as_int() + 1;
  };
  for (const Case& each : cases) {
    const std::string suite_name = printable(each.suite);
    if (!suite || suite_name != suite.attribute("name").value())
      suite = add_group(all, "testsuite", suite_name);
    pugi::xml_node test = suite.append_child("testcase");
    test.append_attribute("classname") = suite_name.c_str();
    test.append_attribute("name") = printable(each.name).c_str();
    count("tests");
    if (each.trouble == nullptr) continue;
    pugi::xml_node trouble = test.append_child(each.trouble);
    trouble.append_attribute("message") = printable(each.message).c_str();
    trouble.text() = printable_lines(each.details).c_str();
    const std::string kind = each.trouble;
    count(kind == "skipped" ? "skipped" : (kind + "s").c_str());
  }
  std::ostringstream text;
  document.save(text, "  ");
  return text.str();
}

}  // namespace

std::string comparison_junit(const studies::Comparison& comparison) {
  std::vector<Case> cases;
  cases.reserve(comparison.cells.size());
  for (const studies::TrialResult& cell : comparison.cells) {
    const Verdict verdict = cell.outcome.verdict;
    const char* trouble = verdict == Verdict::violated ? "failure" : "skipped";
    cases.push_back({.suite = fmt::format("{} ({} charge)", cell.label.scenario,
                                          harness::name_of(cell.label.charge)),
                     .name = cell.label.strategy,
                     .trouble = verdict == Verdict::safe ? nullptr : trouble,
                     .message = cell.summary,
                     .details = cell.command});
  }
  return junit_of(cases);
}

std::string check_junit(std::span<const studies::Checked> checks) {
  std::vector<Case> cases;
  cases.reserve(checks.size());
  for (const studies::Checked& check : checks) {
    cases.push_back(
        {.suite = check.source,
         .name = check.expectation.line == 0
                     ? check.strategy
                     : fmt::format("{} (line {})", check.strategy, check.expectation.line),
         .trouble = check.passed() ? nullptr : "failure",
         .message = expected_and_got(check),
         .details = replay_command(check)});
  }
  return junit_of(cases);
}

std::string verify_junit(const VerifyDocument& document) {
  const studies::Verification& result = document.result;
  std::vector<Case> cases;
  const Verdict verdict = result.verdict_on_the_rest();
  if (verdict != Verdict::violated) {
    std::string gaps;
    for (const std::string& gap : result.not_covered) gaps += hanging("Not covered: ", gap);
    cases.push_back({.suite = result.handler,
                     .name = "no double charge, lost order or stall",
                     .trouble = verdict == Verdict::safe ? nullptr : "error",
                     .message = result.summary,
                     .details = gaps + document.command});
  }
  std::size_t number = 0;
  for (const VerifyDocument::Finding& finding : document.findings) {
    std::string details = finding.timeline + "\n\n" +
                          (finding.command.empty() ? saving_command(document) : finding.command);
    if (!finding.reason.empty()) details.insert(0, hanging("Cause: ", finding.reason) + "\n");
    for (const std::string& way : other_ways_of(finding)) details += "\n\nAlso: " + way;
    if (finding.fix) details += "\n\n" + fix_text(*finding.fix);
    cases.push_back({.suite = result.handler,
                     .name = fmt::format("{}. {}", ++number, finding_title(finding)),
                     .trouble = finding.is_limit() || finding.is_accepted ? "skipped" : "failure",
                     .message = finding.summary,
                     .details = details});
  }
  return junit_of(cases);
}

}  // namespace idemsim::reports
