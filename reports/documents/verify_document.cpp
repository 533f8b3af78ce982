#include "reports/documents/verify_document.hpp"

#include <algorithm>
#include <sstream>
#include <utility>

#include <boost/algorithm/string/trim.hpp>

#include "reports/story/command_line.hpp"
#include "strategies/catalogue/program.hpp"
#include "studies/verify/verify.hpp"

namespace idemsim::reports {
namespace {

std::string line_of_handler(const harness::Strategy& strategy, int number) {
  std::istringstream source(strategy.program->source);
  std::string line;
  for (int read = 0; read < number; ++read) {
    if (!std::getline(source, line)) return "";
  }
  std::ranges::replace(line, '\t', ' ');
  return boost::trim_copy(line);
}

// A handler inside a scenario file has no path of its own.
std::string file_of(const harness::Strategy& strategy, const studies::VerifyRequest& request) {
  const std::string& path =
      request.scenario_path.empty() ? request.strategy.text : request.scenario_path;
  return strategy.lua && path.ends_with(".lua") ? path : "";
}

void add_story(const studies::Counterexample& example, bool with_diagram,
               harness::SimulatedExecutor& executor, VerifyDocument::Finding& finding) {
  finding.timeline =
      "There was no time left for this story. `idemsim run` tells it from the saved file.";
  if (example.result.findings.empty()) return;
  try {
    const harness::RunResult result = studies::focused_result(example);
    finding.timeline = boost::trim_copy(studies::timeline_of(executor, example.scenario, result));
    if (with_diagram)
      finding.diagram = studies::diagram_of(executor, example.scenario, result, example.violation);
  } catch (const harness::OutOfTime&) {
    return;
  }
}

}  // namespace

VerifyDocument document_of(const studies::VerifyRequest& request, studies::Verification done,
                           const std::vector<std::string>& paths, bool with_diagrams,
                           std::function<bool()> out_of_time) {
  VerifyDocument document{.command = studies::verify_command(request),
                          .changed_settings = settings_in(request.settings)};
  harness::SimulatedExecutor executor(std::move(out_of_time));
  // For each of `done.findings`, the position of the finding that lists it.
  std::vector<std::size_t> listed_at;
  for (const studies::VerifyFinding& found : std::exchange(done.findings, {})) {
    const studies::Counterexample& example = found.counterexample;
    const std::string path = paths.empty() ? "" : paths.at(listed_at.size());
    listed_at.push_back(found.same_cause_as ? listed_at.at(*found.same_cause_as)
                                            : document.findings.size());
    if (found.same_cause_as) {
      document.findings[listed_at.back()].other_ways.push_back(
          {found.violation, found.summary, example.text, path});
      continue;
    }
    VerifyDocument::Finding finding{
        .violation = found.violation,
        .cause = found.cause,
        .summary = found.summary,
        .line = found.line,
        .code = line_of_handler(example.scenario.strategy_of(found.application), found.line),
        .file = file_of(example.scenario.strategy_of(found.application), request),
        .world = found.world,
        .faults = example.faults,
        .scenario = example.text,
        .path = path,
        .command = path.empty() ? "" : run_command(path, {}),
        .fix = found.fix,
        .reason = found.reason,
        .is_accepted = found.is_accepted};
    add_story(example, with_diagrams, executor, finding);
    document.findings.push_back(std::move(finding));
  }
  document.result = std::move(done);
  return document;
}

}  // namespace idemsim::reports
