#include "cli/campaign.hpp"

#include <fmt/format.h>

#include "reports/data/json.hpp"
#include "reports/story/command_line.hpp"

namespace idemsim::cli {

void report_finished_shard(const Invocation& call, const Output& output,
                           const harness::Shard& shard) {
  if (output.format() == "json") {
    call.out << reports::finished_shard_json(shard);
    return;
  }
  call.out << fmt::format(
      "Shard {} of {} is done. `idemsim merge` joins the shards into a report.\n", shard.number,
      shard.count);
}

std::string title_of_run(const harness::Scenario& scenario) {
  return fmt::format("{} under {}", scenario.name, scenario.strategy.name);
}

studies::Story story_of_run(const LoadedScenario& loaded, const harness::RunResult& result,
                            std::optional<studies::CheckedFix> fix) {
  harness::SimulatedExecutor executor;
  studies::Story story =
      studies::story_of(executor, loaded.scenario, result,
                        reports::run_command(loaded.file.source(), loaded.overrides));
  story.fix = std::move(fix);
  return story;
}

void write_run_document(const Invocation& call, const Output& output, const LoadedScenario& loaded,
                        const harness::RunResult& result, reports::RunDocument document) {
  const harness::Scenario& scenario = loaded.scenario;
  document.title = title_of_run(scenario);
  document.verdict = result.verdict;
  document.changed_settings = reports::settings_in(loaded.overrides);
  if (call.has("db") || (output.format() != "text" && output.format() != "json"))
    document.story = story_of_run(loaded, result, std::move(document.story.fix));
  harness::Campaign campaign = open_campaign(
      call, [&] { return reports::single_run_plan(document.kind, loaded.file, loaded.overrides); });
  const studies::LabelledRuns unit{.label = {.scenario = scenario.name,
                                             .strategy = scenario.strategy.name,
                                             .charge = scenario.charge},
                                   .runs = {studies::summary_of(scenario.seed, result)}};
  campaign.record("0", reports::to_stored(unit));
  save_result(campaign, document);
  output.write(document);
}

}  // namespace idemsim::cli
