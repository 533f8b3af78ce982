#include <boost/algorithm/string/replace.hpp>
#include <fmt/ranges.h>

#include "base/text.hpp"
#include "reports/data/tables.hpp"
#include "reports/text/calls_text.hpp"
#include "reports/text/comparison_text.hpp"
#include "reports/text/figure_text.hpp"
#include "reports/text/outcome_text.hpp"
#include "reports/text/sweep_text.hpp"
#include "reports/text/verify_text.hpp"

namespace idemsim::reports {
namespace {

constexpr std::size_t most_bytes = 60'000;
constexpr std::size_t failures_shown = 10;
constexpr std::size_t timelines_shown = 3;

std::string escaped(std::string_view text) {
  std::string safe;
  for (const char letter : printable(text)) {
    if (std::string_view("\\`*_[]()#!|~$@").find(letter) != std::string_view::npos) safe += '\\';
    if (std::string_view("<>&").find(letter) == std::string_view::npos) {
      safe += letter;
    } else {
      safe += fmt::format("&#{};", int{letter});
    }
  }
  return safe;
}

std::string row(const std::vector<std::string>& cells) {
  return fmt::format("| {} |\n", fmt::join(cells, " | "));
}

std::string head(const std::vector<std::string>& cells) {
  return row(cells) + row(std::vector<std::string>(cells.size(), "---"));
}

std::string mark(const studies::Outcome& outcome) {
  return outcome.verdict == Verdict::violated ? "**" + mark_of(outcome) + "**" : mark_of(outcome);
}

// A command has no line breaks, so backticks in it cannot close the code block.
std::string fenced(const std::string& command) { return "```sh\n" + command + "\n```\n"; }

// Unlike a fenced block, an indented one cannot be closed by the text in it.
std::string indented_block(const std::string& text) {
  return "    " + boost::replace_all_copy(text, "\n", "\n    ") + "\n";
}

std::string bullets(const std::vector<std::string>& items) {
  std::string text;
  for (const std::string& item : items) text += "- " + escaped(item) + "\n";
  return text;
}

std::string fix_markdown(const studies::Fix& fix) {
  std::string text = fmt::format("\n{}\n", escaped(fix_sentence(fix)));
  if (!fix.diff.empty())
    text += "\nThe change to the handler:\n\n" + indented_block(diff_to_show(fix));
  if (!fix.java.empty()) text += "\nIn your application:\n\n" + indented_block(fix.java);
  if (!fix.lua.empty()) text += "\nAt the end of the handler:\n\n" + indented_block(fix.lua);
  return text + "\n" + fenced(fix.command);
}

std::string findings_markdown(const VerifyDocument& document) {
  std::string text;
  std::size_t number = 0;
  std::size_t timelines = 0;
  for (const VerifyDocument::Finding& finding : document.findings) {
    text += fmt::format("\n### {}. {}\n\n{}\n", ++number, finding_title(finding),
                        escaped(finding.summary));
    if (!finding.code.empty())
      text += "\n" + indented_block(fmt::format("{} | {}", finding.line, printable(finding.code)));
    if (document.result.on_real_servers && !finding.file.empty())
      text += "\n" + indented_block(source_place(finding));
    if (!finding.reason.empty()) text += "\nCause: " + escaped(finding.reason) + "\n";
    if (!finding.other_ways.empty())
      text += fmt::format("\n{}\n\n{}", other_ways_heading, bullets(other_ways_of(finding)));
    if (!finding.command.empty()) text += "\n" + fenced(finding.command);
    if (!finding.is_limit() &&
        (++timelines <= timelines_shown || document.result.on_real_servers)) {
      text += fmt::format("\n<details><summary>Timeline</summary>\n\n{}\n</details>\n",
                          indented_block(finding.timeline));
    }
    if (finding.fix && document.result.on_real_servers)
      text += "\n#### Fix\n" + fix_markdown(*finding.fix);
  }
  return text;
}

std::string fitted(std::string text, const std::string& ending) {
  if (text.size() <= most_bytes) return text + ending;
  text.erase(text.rfind("|\n", most_bytes) + 2);
  return text +
         "\nThe rest is cut to fit a GitHub comment. The CSV and HTML reports are complete.\n";
}

}  // namespace

std::string comparison_markdown(const studies::Comparison& comparison) {
  std::string text = "## Can this consumer charge twice, or lose the order?\n";
  for (std::size_t charge = 0; charge < comparison.charges.size(); ++charge) {
    const auto [kind, meaning] = charge_heading(comparison.charges[charge]);
    text += fmt::format("\n**{}** ({}): {}.\n\n", kind, meaning,
                        escaped(best_sentence(comparison, charge)));
    std::vector<std::string> cells{"Scenario"};
    for (const auto& strategy : comparison.strategies) cells.push_back(escaped(strategy.name));
    text += head(cells);
    for (std::size_t scenario = 0; scenario < comparison.scenarios.size(); ++scenario) {
      cells = {escaped(comparison.scenarios[scenario].name)};
      for (std::size_t strategy = 0; strategy < comparison.strategies.size(); ++strategy)
        cells.push_back(mark(comparison.cell(charge, scenario, strategy).outcome));
      text += row(cells);
    }
  }

  std::string ending =
      "\nok: safe, although a record was delivered twice. -: safe, but no record was delivered "
      "twice. prk: safe, but a valid order was parked or dead-lettered. DBL: an order was charged "
      "twice. LST: an order was lost. STL: the group stalled. "
      "REJ: a valid order was parked or dead-lettered with no fault. D+L: several of these. ?: "
      "inconclusive. "
      "n/a: the fault waits for a call that the strategy never makes. " +
      caveat_of(comparison) + "\n";
  std::string failures;
  std::size_t count = 0;
  for (const studies::TrialResult& cell : comparison.cells) {
    if (cell.outcome.verdict != Verdict::violated || ++count > failures_shown) continue;
    const std::string failure =
        fmt::format("\nUnder {} in {}: {}\n\n{}", escaped(cell.label.strategy),
                    escaped(cell.label.scenario), escaped(cell.summary), fenced(cell.command));
    if (failures.size() + failure.size() < 4'500) failures += failure;
  }
  if (!failures.empty()) {
    ending += fmt::format("\n<details><summary>{}: how to replay {}</summary>\n{}\n</details>\n",
                          counted(count, "failure"), count > failures_shown ? "the first" : "them",
                          failures);
  }
  return fitted(std::move(text), ending);
}

std::string sweep_markdown(const studies::Sweep& sweep) {
  const std::vector<const studies::Figure*> changing = changing_figures(sweep);
  std::string text = fmt::format("## {}\n\n", escaped(title_of(sweep)));
  for (const std::string& change : turning_points(sweep)) text += "- At " + escaped(change) + "\n";
  std::vector<std::string> cells;
  cells.reserve(sweep.settings.size());
  for (const std::string& setting : sweep.settings) cells.push_back(escaped(setting));
  cells.emplace_back("Outcome");
  for (const studies::Figure* figure : changing) cells.emplace_back(figure->heading);
  text += "\n" + head(cells);
  for (const studies::TrialResult& point : sweep.points) {
    cells.clear();
    for (const std::string& value : point.label.values) cells.push_back(escaped(value));
    cells.push_back(outcome_at(sweep, point));
    for (const studies::Figure* figure : changing)
      cells.push_back(median_text(*figure, point.spreads));
    text += row(cells);
  }
  return fitted(std::move(text), "\n" + caveat_of(sweep) + "\n");
}

std::string verify_markdown(const VerifyDocument& document) {
  const studies::Verification& result = document.result;
  std::string text = fmt::format("## Verification of {}\n\n{}\n\n{}", escaped(result.handler),
                                 escaped(result.summary), fenced(document.command));
  if (const auto notes = notes_on(result); !notes.empty()) text += "\n" + bullets(notes);
  text += findings_markdown(document);
  for (const studies::Fix& fix : fixes_in(document)) {
    if (!result.on_real_servers) text += "\n### Fix\n" + fix_markdown(fix);
  }
  if (!result.not_covered.empty()) text += "\n### Not covered\n\n" + bullets(result.not_covered);
  if (!document.calls.empty()) text += "\n### Calls\n" + indented_block(calls_text(document.calls));
  return text + "\n### Assumptions\n\n" + bullets(result.assumptions);
}

}  // namespace idemsim::reports
