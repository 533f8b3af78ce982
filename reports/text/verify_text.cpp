#include "reports/text/verify_text.hpp"

#include <algorithm>
#include <map>

#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/split.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/require.hpp"
#include "base/text.hpp"
#include "harness/spec/names.hpp"
#include "reports/text/calls_text.hpp"

namespace idemsim::reports {
namespace {

constexpr std::size_t most_stories = 3;
constexpr std::size_t most_other_ways = 3;
constexpr std::size_t most_gaps = 3;
constexpr std::size_t most_unreached_files = 8;

// Turns "fail before charge" and "fail after charge" into "fail (at charge)".
std::string parking_faults(const std::vector<std::string>& labels) {
  std::map<std::string, std::vector<std::string>> calls_by_fault;
  for (const std::string& label : labels) {
    std::vector<std::string>& calls = calls_by_fault[label.substr(0, label.find(' '))];
    const std::string call = label.substr(label.rfind(' ') + 1);
    if (std::ranges::count(calls, call) == 0) calls.push_back(call);
  }
  std::vector<std::string> groups;
  groups.reserve(calls_by_fault.size());
  for (const auto& [fault, calls] : calls_by_fault) {
    groups.push_back(calls.size() > 2 ? fmt::format("{} (at {} calls)", fault, calls.size())
                                      : fmt::format("{} (at {})", fault, fmt::join(calls, " or ")));
  }
  return fmt::format("{}", fmt::join(groups, ", "));
}

std::string gaps_text(const std::vector<std::string>& gaps) {
  if (gaps.empty()) return "";
  std::string text = "\nNot covered:\n";
  for (std::size_t place = 0; place < std::min(gaps.size(), most_gaps); ++place)
    text += hanging("- ", gaps[place]);
  if (gaps.size() > most_gaps)
    text += fmt::format("- {} more, which --format json lists\n", gaps.size() - most_gaps);
  return text;
}

// One sentence for each file.
std::vector<std::string> notes_on_unreached(const std::vector<SourceLine>& unreached) {
  std::map<std::string, std::vector<int>> lines_by_file;
  for (const auto& [file, line] : unreached) lines_by_file[file].push_back(line);
  std::vector<std::string> notes;
  for (const auto& [file, lines] : lines_by_file) {
    if (notes.size() == most_unreached_files) {
      notes.push_back(fmt::format("--format json lists the unreached lines of {}.",
                                  counted(lines_by_file.size() - notes.size(), "more file")));
      break;
    }
    notes.push_back(fmt::format("No run reached {} {} of {}.", lines.size() == 1 ? "line" : "lines",
                                fmt::join(lines, ", "),
                                file.empty() ? "the handler" : printable(file)));
  }
  return notes;
}

// A real search takes minutes, so its lines are shown whatever the verdict.
std::string unreached_text(const studies::Verification& result) {
  if (!result.on_real_servers || result.unreached_lines.empty()) return "";
  std::string text = "\n";
  for (const std::string& note : notes_on_unreached(result.unreached_lines))
    text += hanging("", note);
  return text;
}

std::string notes_text(const studies::Verification& result) {
  std::string text;
  for (const std::string& note : notes_on(result)) text += hanging("- ", note);
  return text;
}

std::string safe_verification_text(const VerifyDocument& document) {
  const studies::Verification& result = document.result;
  std::string text = hanging("", result.summary);
  if (!result.on_real_servers && result.charge != ChargeKind::none) {
    text += hanging("- ", result.charge == ChargeKind::gateway
                              ? "It assumes that the charge is a call to a payment gateway."
                              : "It assumes that the charge is a write to the database.");
  }
  text += notes_text(result);
  for (const VerifyDocument::Finding& limit : document.findings) {
    if (!limit.command.empty()) text += "- Replay a limit: " + limit.command + "\n";
  }
  text += calls_text(document.calls);
  return text + fmt::format("--format md or --format json lists all {}.\n",
                            counted(result.assumptions.size(), "assumption"));
}

std::string findings_text(const VerifyDocument& document) {
  std::string text;
  std::size_t number = 0;
  for (const VerifyDocument::Finding& finding : document.findings) {
    if (finding.is_limit()) continue;
    const std::string lead = fmt::format("{}. ", ++number);
    const std::string indent(lead.size(), ' ');
    text += "\n" + hanging(lead, finding_title(finding)) + hanging(indent, finding.summary);
    if (!finding.code.empty())
      text += hanging(fmt::format("{}  {} | ", indent, finding.line), finding.code);
    if (document.result.on_real_servers && !finding.file.empty())
      text += indent + "At: " + source_place(finding) + "\n";
    if (!finding.reason.empty()) text += hanging(indent + "Cause: ", finding.reason);
    if (!finding.command.empty()) text += indent + "Replay: " + finding.command + "\n";
    if (finding.is_accepted) continue;
    // A real search takes minutes, so it cannot just be run again to see another story.
    if (number <= most_stories || document.result.on_real_servers)
      text += "\n" + finding.timeline + "\n";
    if (finding.fix && document.result.on_real_servers) text += "\n" + fix_text(*finding.fix);
    if (!finding.other_ways.empty()) text += fmt::format("\n{}{}\n", indent, other_ways_heading);
    for (const std::string& way : other_ways_of(finding, most_other_ways))
      text += hanging(indent + "- ", way);
  }
  if (const std::size_t limits = document.findings.size() - number; limits > 0) {
    text +=
        "\n" + hanging("", fmt::format("--format md or --format json also lists {} of what the "
                                       "gateway and Kafka remember, which no handler gets past.",
                                       counted(limits, "limit")));
  }
  return text;
}

std::string violated_verification_text(const VerifyDocument& document) {
  std::string text = hanging("", document.result.summary) + findings_text(document) +
                     calls_text(document.calls) + gaps_text(document.result.not_covered) +
                     unreached_text(document.result);
  if (!document.result.is_accepted && !document.findings.empty() &&
      document.findings.front().path.empty()) {
    text += fmt::format(
        "\nTo replay a finding with `idemsim {}`, save each as a scenario file:\n  {}\n",
        document.result.on_real_servers ? "live" : "run", saving_command(document));
  }
  if (document.result.on_real_servers) return text;
  for (const studies::Fix& fix : fixes_in(document)) text += "\n" + fix_text(fix);
  if (!document.result.fix_search_ended.empty())
    text += "\n" + hanging("", document.result.fix_search_ended);
  return text;
}

}  // namespace

std::string finding_title(const VerifyDocument::Finding& finding) {
  const std::string violation = fmt::format("{}{}", harness::name_of(finding.violation),
                                            finding.is_accepted ? " (accepted)" : "");
  switch (finding.cause) {
    case studies::Cause::handler:
      return fmt::format("{}, caused by the handler", violation);
    case studies::Cause::settings:
      return fmt::format("{}, caused by the settings", violation);
    case studies::Cause::limit:
      return fmt::format("{}, a limit of what the gateway and Kafka remember", violation);
  }
  unknown_enumerator();
}

std::vector<std::string> other_ways_of(const VerifyDocument::Finding& finding, std::size_t most) {
  std::vector<std::string> ways;
  for (const VerifyDocument::OtherWay& way : finding.other_ways) {
    if (ways.size() == most) break;
    ways.push_back(way.summary);
  }
  if (finding.other_ways.size() > most)
    ways.push_back(
        fmt::format("{} more, which --format json lists", finding.other_ways.size() - most));
  return ways;
}

std::string source_place(const VerifyDocument::Finding& finding) {
  return printable(finding.file) + (finding.line == 0 ? "" : fmt::format(":{}", finding.line));
}

std::vector<studies::Fix> fixes_in(const VerifyDocument& document) {
  std::vector<studies::Fix> fixes;
  for (const VerifyDocument::Finding& finding : document.findings) {
    if (finding.fix && std::ranges::count(fixes, *finding.fix) == 0)
      fixes.insert(finding.fix->is_partial ? fixes.begin() : fixes.end(), *finding.fix);
  }
  return fixes;
}

std::string fix_sentence(const studies::Fix& fix) {
  if (!fix.evidence.empty()) return fix.description + " " + fix.evidence;
  return fix.description + (fix.is_partial ? " That removes the findings that the settings cause."
                                           : " With that, the verification passes.");
}

std::string diff_to_show(const studies::Fix& fix) {
  std::vector<std::string> lines;
  boost::split(lines, fix.diff, [](char letter) { return letter == '\n'; });
  lines.pop_back();
  for (std::string& line : lines) {
    if (line.ends_with('\r')) line.pop_back();
    line = printable(boost::replace_all_copy(line, "\t", "  "));
  }
  return fmt::format("{}", fmt::join(lines, "\n"));
}

std::string fix_text(const studies::Fix& fix) {
  const auto code = [](std::string_view heading, const std::string& lines) {
    if (lines.empty()) return std::string();
    return fmt::format("  {}:\n    {}\n", heading, boost::replace_all_copy(lines, "\n", "\n    "));
  };
  return hanging("Fix: ", fix_sentence(fix)) +
         code("The change to the handler", diff_to_show(fix)) +
         code("In your application", fix.java) + code("At the end of the handler", fix.lua) +
         (fix.diff.empty() ? "" : "  Make the change, and then run:\n") + "  " + fix.command + "\n";
}

std::vector<std::string> notes_on(const studies::Verification& result) {
  std::vector<std::string> notes;
  if (!result.parked_by.empty()) {
    notes.push_back(fmt::format("These faults get an order parked or dead-lettered: {}.",
                                parking_faults(result.parked_by)));
  }
  if (result.default_policy_loses_an_order) {
    notes.emplace_back(*result.default_policy_loses_an_order
                           ? "It rests on an error handler that retries without limit. Spring's "
                             "default one skips the record, and would lose an order."
                           : "Spring's default error handler would lose no order either.");
  }
  std::ranges::copy(notes_on_unreached(result.unreached_lines), std::back_inserter(notes));
  if (!result.fix_search_ended.empty()) notes.push_back(result.fix_search_ended);
  return notes;
}

std::string saving_command(const VerifyDocument& document) {
  // A finding that is saved among the accepted ones is accepted from then on.
  const bool accepts_found = document.command.find("--accept") != std::string::npos &&
                             document.command.find("found") != std::string::npos;
  return document.command + (accepts_found ? " --save unaccepted/" : " --save found/");
}

std::string verify_text(const VerifyDocument& document) {
  switch (document.result.verdict) {
    case Verdict::safe:
      return safe_verification_text(document);
    case Verdict::inconclusive:
      return hanging("", document.result.summary) + calls_text(document.calls) +
             gaps_text(document.result.not_covered) + unreached_text(document.result);
    case Verdict::violated:
      return violated_verification_text(document);
  }
  unknown_enumerator();
}

}  // namespace idemsim::reports
