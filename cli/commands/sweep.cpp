#include "studies/sweep.hpp"

#include "cli/campaign.hpp"

namespace idemsim::cli {
namespace {

Exit execute_sweep(const Invocation& call) {
  const Output output(call, reports::format_names<studies::Sweep>());
  const LoadedScenario loaded(call);
  std::vector<std::string> warnings = loaded.warnings;
  auto study =
      studies::sweep(loaded.file, loaded.overrides, call.values("vary"), call.seeds(5), warnings);
  for (studies::Trial& trial : study.trials) trial.not_understood = loaded.not_understood;
  call.warn({warnings.begin() + std::ssize(loaded.warnings), warnings.end()});
  if (const auto sweep = run_study(call, study, output)) output.write(*sweep);
  return Exit::ok;
}

}  // namespace

Command sweep_command() {
  return {
      .name = "sweep",
      .operands = "SCENARIO",
      .least_operands = 1,
      .most_operands = 1,
      .summary = "Vary one or two settings, and show where the outcome changes",
      .details =
          "The exit code is 0 whatever the verdicts are.\n\n"
          "  idemsim sweep ttl-against-memory --vary strategy.ttl=1m,5m,15m,1h,2h\n"
          "  idemsim sweep poll-interval-overrun --vary consumer.max.poll.records=100,300,500\n"
          "  idemsim sweep slow-database --set charge=gateway --vary database.pool_size=2,4,8\n",
      .flags = with_config_flags(
          {{"vary", "KEY=V1,V2",
            "A setting and its values. With a second --vary, the plot has one line for "
            "each value of the second setting",
            true},
           {"seeds", "N", "Run each point with N seeds (default: 5)"},
           strategy_flag,
           config_flag,
           set_flag,
           seed_flag,
           out_flag,
           db_flag,
           shard_flag,
           jobs_flag,
           {"format", "FORMAT", "text (the default), json, html, markdown or csv"}}),
      .execute = execute_sweep};
}

}  // namespace idemsim::cli
