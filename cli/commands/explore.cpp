#include "studies/explore.hpp"

#include "cli/campaign.hpp"
#include "cli/monitor.hpp"
#include "cli/output_file.hpp"
#include "cli/search_options.hpp"
#include "harness/format/json/readers.hpp"
#include "harness/spec/limits.hpp"

namespace idemsim::cli {
namespace {

harness::SearchPlan plan_from(const Invocation& call) {
  harness::SearchPlan plan;
  if (const auto bound = call.value("max-faults")) {
    if (call.has("seeds")) bound->refuse("give either --max-faults or --seeds");
    plan.max_faults = static_cast<std::uint32_t>(
        harness::read_integer(*bound, 0, harness::limits::search_faults));
  }
  if (const auto seeds = call.value("seeds"))
    plan.seeds = harness::read_integer(*seeds, 1, harness::limits::search_seeds);
  if (const auto faults = call.value("faults")) plan.faults = harness::read_faults(*faults);
  plan.longest = duration_from(call, "max-duration");
  plan.plain = call.has("plain");
  if (call.has("fail-fast")) plan.stop_at.set();
  return plan;
}

Exit execute_explore(const Invocation& call) {
  const Output output(call, reports::format_names<reports::SearchDocument>());
  const harness::SearchPlan plan = plan_from(call);
  const unsigned jobs = call.jobs();
  const std::optional<Duration> time_limit = duration_from(call, "time-limit");
  const LoadedScenario loaded(call);
  const auto folder = call.value("save");
  if (folder) prepare_folder(folder->text);

  harness::Campaign campaign = open_campaign(call, [&] {
    return reports::plan_of(
        studies::SearchRequest{loaded.file, loaded.overrides, plan, loaded.not_understood});
  });
  auto journal = journal_of<harness::SearchUnit>(campaign);
  studies::Exploration exploration = [&] {
    Monitor monitor(call.err, time_limit);
    harness::SearchControl control = monitor.control(jobs);
    if (call.has("db") || call.has("shard")) control.journal = &journal;
    return studies::explore(loaded.file, loaded.overrides, loaded.scenario, plan, control);
  }();
  exploration.note_not_understood(loaded.not_understood);
  const bool finished = exploration.search.end != harness::SearchResult::End::interrupted;
  campaign.end_shard(finished);

  std::vector<std::string> paths;
  const auto save_counterexamples = [&] {
    for (const studies::Counterexample& found : exploration.counterexamples)
      paths.push_back(save_counterexample(folder->text, found));
  };
  if (folder && !try_to_write(call, save_counterexamples)) paths.clear();
  const reports::SearchDocument document = reports::document_of(exploration, paths);
  if (finished && campaign.shard().count == 1) save_result(campaign, document);
  output.write(document);
  return exit_for(exploration.verdict);
}

}  // namespace

Command explore_command() {
  return {.name = "explore",
          .operands = "SCENARIO",
          .least_operands = 1,
          .most_operands = 1,
          .summary = "Search for the fewest faults that double-charge or lose an order",
          .details =
              "Adds faults to the scenario's own script. For each kind of violation that it\n"
              "finds, it reports the smallest scenario that still shows the violation. Search\n"
              "a small scenario such as `baseline` exhaustively, and a large one with --seeds.\n"
              "Ctrl-C stops the search and prints what it has covered. The exit code is 0 if\n"
              "no violation was found, 1 for violated and 3 for inconclusive.\n\n"
              "  idemsim explore baseline --strategy redis-setnx --save found/\n"
              "  idemsim explore baseline --strategy inbox --set charge=database --max-faults 2\n"
              "  idemsim explore baseline --set workload.count=1000 --seeds 200\n",
          .flags = with_config_flags(
              {{"max-faults", "K", "Run every script of up to K added faults (default: 1)"},
               {"seeds", "N", "Run N random scripts instead"},
               faults_flag,
               max_duration_flag,
               {"save", "DIR", "Write each counterexample to this folder as a scenario file"},
               {"fail-fast", "", "Stop at the first violation"},
               plain_flag,
               time_limit_flag,
               strategy_flag,
               config_flag,
               set_flag,
               seed_flag,
               out_flag,
               db_flag,
               shard_flag,
               jobs_flag,
               format_flag}),
          .execute = execute_explore};
}

}  // namespace idemsim::cli
