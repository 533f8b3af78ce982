#include <sstream>

#include "base/text.hpp"
#include "cli/campaign.hpp"
#include "harness/format/json/readers.hpp"
#include "harness/format/scenario/scenario_file.hpp"
#include "reports/data/json.hpp"
#include "reports/story/timeline.hpp"
#include "reports/text/describe_table.hpp"
#include "reports/text/metrics_text.hpp"
#include "reports/text/run_text.hpp"
#include "studies/story.hpp"

namespace idemsim::cli {
namespace {

using harness::RunResult;
using harness::Scenario;

std::string json_of(const Invocation& call, harness::SimulatedExecutor& executor,
                    const Scenario& scenario, const RunResult& result) {
  reports::TimedLines lines;
  if (call.has("trace")) {
    studies::replay(executor, scenario, result, [&](const Trace::Entry& entry) {
      lines.emplace_back(entry.at, reports::narrate(scenario, entry));
    });
  }
  return reports::run_json(scenario, result, call.has("trace") ? &lines : nullptr);
}

// A whole trace may be too long to hold in memory, so each event is written as it happens.
void print_text(const Invocation& call, std::ostream& out, harness::SimulatedExecutor& executor,
                const Scenario& scenario, const RunResult& result) {
  out << reports::run_heading(scenario, result);
  if (call.has("trace")) {
    out << "\nEverything that happened:\n";
    studies::replay(executor, scenario, result, [&](const Trace::Entry& entry) {
      out << reports::timeline_row(scenario, entry.at, reports::narrate(scenario, entry));
    });
    out << '\n';
  } else {
    out << studies::timeline_of(executor, scenario, result);
  }
  out << reports::run_totals(scenario, result) << reports::metrics_text(result);
  if (result.snapshot) {
    out << "\nkafka-consumer-groups.sh --describe, at " << call.value("describe-at")->text << ":\n"
        << std::flush;
    call.err << reports::describe_warning(scenario, *result.snapshot);
    out << reports::describe_table(scenario, *result.snapshot);
  }
}

Exit execute_run(const Invocation& call) {
  const Output output(call, reports::format_names<reports::RunDocument>());
  harness::RunOptions options;
  if (const auto at = call.value("describe-at"))
    options.describe_at = Time(harness::read_duration(*at));
  if (const auto every = call.value("metrics-every"))
    options.sample_every = harness::read_duration(*every, std::chrono::milliseconds(1));
  const LoadedScenario loaded(call);
  const Scenario& scenario = loaded.scenario;

  harness::SimulatedExecutor executor;
  const RunResult result = executor.run(scenario, options);
  if (output.format() == "text" && !call.has("out") && !call.has("db")) {
    print_text(call, call.out, executor, scenario, result);
    return exit_for(result.verdict);
  }
  std::ostringstream text;
  if (output.format() != "json" || call.has("db"))
    print_text(call, text, executor, scenario, result);
  write_run_document(
      call, output, loaded, result,
      {.kind = "run", .text = text.str(), .json = json_of(call, executor, scenario, result)});
  return exit_for(result.verdict);
}

}  // namespace

Command run_command() {
  return {.name = "run",
          .operands = "SCENARIO",
          .least_operands = 1,
          .most_operands = 1,
          .summary = "Run one scenario and give its verdict",
          .details =
              "SCENARIO is a JSON file, or a name from `idemsim list`. The exit code is 0 for\n"
              "safe, 1 for violated and 3 for inconclusive.\n\n"
              "  idemsim run crash-after-charge\n"
              "  idemsim run crash-after-charge --set charge=database\n"
              "  idemsim run poison-pill --describe-at 10m\n",
          .flags = {strategy_flag,
                    config_flag,
                    profile_flag,
                    binding_flag,
                    dialect_flag,
                    set_flag,
                    seed_flag,
                    {"trace", "", "Show every event, and not only those of one order"},
                    {"metrics-every", "TIME",
                     "Also show the lag and the costs at this interval, such as 10s"},
                    {"describe-at", "TIME",
                     "Also show what kafka-consumer-groups.sh --describe prints at that simulated "
                     "time, such as 45s"},
                    out_flag,
                    db_flag,
                    story_format_flag},
          .execute = execute_run};
}

}  // namespace idemsim::cli
