#include "live/executor/simulation.hpp"

#include "harness/engine/executor/simulated_executor.hpp"
#include "harness/spec/pipeline.hpp"

namespace idemsim::live {

EndState simulate(harness::Scenario scenario) {
  scenario.kafka.broker.runs_during_outages = true;
  EndState state{{}, std::vector<std::uint32_t>(scenario.workload.size())};
  if (!harness::pipeline_of(scenario).effects.empty())
    state.outputs.resize(scenario.workload.size());
  const auto count = [&state](const Trace::Entry& entry) {
    if (const auto* charged = get_if<event::Charged>(&entry.event))
      ++state.charges[index(charged->payment)];
    if (const auto* output = get_if<event::EffectHappened>(&entry.event))
      ++state.outputs[index(output->payment)];
  };
  state.result =
      harness::SimulatedExecutor().run(scenario, {.listener = count, .describe_at = sim::never});
  for (const auto& row : state.result.snapshot->rows) state.offsets.push_back(row.committed);
  state.had_an_outdated_commit = state.result.snapshot->outdated_commits > 0;
  return state;
}

std::optional<harness::ConsumerId> first_owner_in(harness::Scenario scenario) {
  scenario.script.clear();
  scenario.workload = {.listed = {scenario.workload[PaymentId{0}]}};
  const harness::RunResult run =
      harness::SimulatedExecutor().run(scenario, {.describe_at = Time()});
  const auto& rows = run.snapshot->rows;
  return rows[index(*scenario.workload.listed.front().partition) % rows.size()].owner;
}

}  // namespace idemsim::live
