#include <functional>

#include "base/text.hpp"
#include "cli/campaign.hpp"
#include "harness/format/json/readers.hpp"
#include "harness/format/scenario/scenario_file.hpp"
#include "reports/data/json.hpp"
#include "reports/html/pages.hpp"
#include "reports/story/command_line.hpp"
#include "reports/story/timeline.hpp"
#include "reports/text/describe_table.hpp"
#include "reports/text/metrics_text.hpp"
#include "reports/text/run_text.hpp"
#include "studies/explain.hpp"
#include "studies/story.hpp"

namespace idemsim::cli {
namespace {

using harness::RunResult;
using harness::Scenario;

// A whole trace may be too long to hold in memory, so each event is written as it happens.
struct RunReport {
  const Invocation& call;
  harness::SimulatedExecutor& executor;
  const Scenario& scenario;
  const RunResult& result;

  void write_trace(const reports::TimedLineSink& out) const {
    studies::replay(executor, scenario, result, [&](const Trace::Entry& entry) {
      out(entry.at, reports::narrate(scenario, entry));
    });
  }

  void write_json(const TextSink& out) const {
    if (!call.has("trace")) return out(reports::run_json(scenario, result, nullptr));
    reports::write_run_json(scenario, result, std::bind_front(&RunReport::write_trace, this), out);
  }

  void write_text(const TextSink& out) const {
    out(reports::run_heading(scenario, result));
    if (call.has("trace")) {
      out("\nEverything that happened:\n");
      write_trace([&](Time at, const reports::Line& line) {
        out(reports::timeline_row(scenario, at, line));
      });
      out("\n");
    } else {
      out(studies::timeline_of(executor, scenario, result));
    }
    out(reports::run_totals(scenario, result) + reports::metrics_text(result));
    if (!result.snapshot) return;
    out("\nkafka-consumer-groups.sh --describe, at " + call.value("describe-at")->text + ":\n");
    call.out << std::flush;
    call.err << reports::describe_warning(scenario, *result.snapshot);
    out(reports::describe_table(scenario, *result.snapshot));
  }
};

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
  RunResult result =
      studies::with_focus_on_the_cause(executor, scenario, executor.run(scenario, options));
  result.note_not_understood(loaded.not_understood);
  const RunReport report{call, executor, scenario, result};
  const TextWriter text = std::bind_front(&RunReport::write_text, &report);
  const TextWriter json = std::bind_front(&RunReport::write_json, &report);
  const std::string_view format = output.format();
  const std::string heading = reports::run_heading(scenario, result);
  std::optional<studies::CheckedFix> fix;
  if (call.has("db") || format == "html")
    fix = studies::quick_fix_for(loaded.file, loaded.overrides, scenario, result);
  if (call.has("db")) {
    write_run_document(call, output, loaded, result,
                       {.kind = "run",
                        .text = whole_text_of(text),
                        .json = whole_text_of(json),
                        .story = {.fix = fix}});
  } else if (format == "text" || format == "json") {
    output.stream(format == "text" ? text : json, heading);
  } else if (format == "html") {
    const reports::RunDocument page{.story = story_of_run(loaded, result, fix),
                                    .title = title_of_run(scenario),
                                    .changed_settings = reports::settings_in(loaded.overrides)};
    output.stream(std::bind_front(reports::write_run_page, page, text), heading);
  } else {
    output.write(reports::RunDocument{.story = story_of_run(loaded, result, fix)});
  }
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
          .flags = with_config_flags(
              {strategy_flag,
               config_flag,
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
               story_format_flag}),
          .execute = execute_run};
}

}  // namespace idemsim::cli
