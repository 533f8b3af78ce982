#include "studies/compare/compare.hpp"

#include <algorithm>

#include "cli/campaign.hpp"
#include "cli/output_file.hpp"
#include "reports/documents/formats.hpp"

namespace idemsim::cli {
namespace {

Exit execute_compare(const Invocation& call) {
  const Output output(call, reports::format_names<studies::Comparison>());
  studies::ComparisonPlan plan{.configs = call.configs(), .overrides = call.overrides()};
  for (const harness::Value& list : call.values("strategy"))
    std::ranges::move(harness::read_list(list), std::back_inserter(plan.strategies));
  const auto files = call.operands.empty() ? harness::ScenarioFile::built_in()
                                           : harness::ScenarioFile::load_all(call.operands);
  for (const harness::Value& path : call.values("out")) {
    for (const auto& file : files) refuse_to_overwrite(path.text, file.source());
  }

  std::vector<std::string> warnings;
  const bool with_details = output.format() == "html" || call.has("db");
  const auto study = studies::compare(files, plan, call.seeds(1), with_details, warnings);
  call.warn(warnings);
  std::optional<studies::Comparison> comparison = run_study(call, study, output);
  if (!comparison) return Exit::ok;
  if (output.format() == "text" || call.has("print"))
    studies::add_first_failure_diagram(study, *comparison);
  output.write(*comparison);
  if (call.has("print") && call.has("out")) call.out << reports::render(*comparison, "text");
  return Exit::ok;
}

}  // namespace

Command compare_command() {
  return {.name = "compare",
          .operands = "[PATH...]",
          .least_operands = 0,
          .most_operands = SIZE_MAX,
          .summary = "Compare deduplication strategies across many scenarios",
          .details =
              "A PATH is a file, a folder or a built-in name. Without a PATH, every built-in\n"
              "scenario is used. Each strategy is run twice: with a charge that is a call to a\n"
              "payment gateway, and with a charge that is a database write. To run only one,\n"
              "give --set charge=gateway or --set charge=database. The exit code is 0 whatever\n"
              "the verdicts are.\n\n"
              "  idemsim compare --out report.html\n"
              "  idemsim compare mine.json --strategy mine.lua,inbox --seeds 20\n"
              "  idemsim compare --strategy mine.lua --config old.yml --config new.yml\n",
          .flags = with_config_flags(
              {{"strategy", "NAMES",
                "Compare only these built-in strategies and .lua files, with commas between them",
                true},
               {"config", "FILE",
                "Take settings from a real configuration file. Several are compared side by side",
                true},
               set_flag,
               seed_flag,
               {"seeds", "N", "Run each cell with N seeds, and report the worst verdict"},
               out_flag,
               {"print", "", "With --out, print the text report too"},
               db_flag,
               shard_flag,
               jobs_flag,
               {"format", "FORMAT", "text (the default), json, html, markdown, csv or junit"}}),
          .execute = execute_compare};
}

}  // namespace idemsim::cli
