#include "harness/compare.hpp"

#include <algorithm>

#include "cli/command.hpp"
#include "cli/output_file.hpp"
#include "harness/format/readers.hpp"
#include "harness/limits.hpp"
#include "reports/command_line.hpp"
#include "reports/json.hpp"
#include "reports/matrix_text.hpp"
#include "reports/run_text.hpp"
#include "sdk/story.hpp"

namespace idemsim::cli {
namespace {

std::string first_failure(std::span<const harness::ScenarioFile> files,
                          const harness::Comparison& comparison) {
  const auto cell =
      std::ranges::find(comparison.cells, harness::Verdict::violated, &harness::Cell::verdict);
  if (cell == comparison.cells.end()) return "";
  const harness::ScenarioFile& file = files[cell->scenario];
  const harness::Scenario scenario = file.read(cell->changes);
  harness::Runner runner;
  const harness::RunResult result = runner.run(scenario);
  return "\nTHE FIRST FAILURE\n" + reports::run_heading(scenario, result) +
         sdk::story_of(runner, scenario, result) +
         "To play it again, or with other names any cell:\n  " +
         reports::run_command(file.source(), cell->changes) + "\n";
}

bool json_by_extension(const harness::Value& path) {
  if (path.text.ends_with(".json")) return true;
  if (path.text.ends_with(".txt")) return false;
  path.refuse("the name must end in .json or .txt, or --format must be given");
}

Exit execute(const Invocation& call) {
  const auto path = call.value("out");
  const bool json = path && !call.has("format") ? json_by_extension(*path) : call.wants_json();
  harness::ComparisonPlan plan{
      .configs = call.configs(), .overrides = call.overrides(), .jobs = call.jobs()};
  for (const harness::Value& list : call.values("strategy")) {
    std::ranges::move(harness::read_list(list), std::back_inserter(plan.strategies));
  }
  if (const auto seeds = call.value("seeds")) {
    plan.seeds =
        static_cast<std::uint32_t>(harness::read_integer(*seeds, 1, harness::limits::seeds));
  }
  const auto files = call.operands.empty() ? harness::ScenarioFile::built_in()
                                           : harness::ScenarioFile::load_all(call.operands);
  if (path) {
    for (const auto& file : files) refuse_to_overwrite(path->text, file.source());
  }

  std::vector<std::string> warnings;
  const harness::Comparison comparison = harness::compare(files, plan, warnings);
  call.warn(warnings);
  const std::string report =
      json ? reports::comparison_json(comparison)
           : reports::matrix_text(comparison) + first_failure(files, comparison);
  if (path) {
    write_whole_file(path->text, report);
  } else {
    call.out << report;
  }
  return Exit::ok;
}

}  // namespace

Command compare_command() {
  return {
      "compare",
      "[PATH...]",
      0,
      SIZE_MAX,
      "Run the strategies against scenarios, under both kinds of charge",
      "A PATH is a file, a folder or a built-in name. Without one, every built-in\n"
      "scenario is used. --set charge=... keeps one kind of charge. The exit code is 0\n"
      "whatever the verdicts.\n\n"
      "  idemsim compare\n"
      "  idemsim compare mine.json --strategy redis-setnx,inbox --seeds 20\n",
      {{"strategy", "NAMES",
        "Compare only these built-in strategies and .lua files, with commas between them", true},
       {"config", "FILE",
        "Take settings from a real configuration file. Several are compared side by side", true},
       profile_flag,
       binding_flag,
       dialect_flag,
       set_flag,
       seed_flag,
       {"seeds", "N", "Run each cell under N seeds, and keep its worst verdict"},
       {"out", "FILE", "Write the report to a .json or .txt file"},
       jobs_flag,
       format_flag},
      execute};
}

}  // namespace idemsim::cli
