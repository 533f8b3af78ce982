#include "studies/explain.hpp"

#include "cli/campaign.hpp"
#include "harness/format/json/readers.hpp"
#include "harness/format/scenario/parts.hpp"
#include "reports/data/search_json.hpp"
#include "reports/story/timeline.hpp"
#include "reports/text/explanation_text.hpp"
#include "studies/story.hpp"

namespace idemsim::cli {
namespace {

using namespace std::chrono_literals;

Exit execute_explain(const Invocation& call) {
  const Output output(call, reports::format_names<reports::RunDocument>());
  // Without this limit, simulating the retries through a day-long fault for each of about twenty
  // fixes would take half a minute.
  harness::SearchPlan plan{.longest = 1h};
  if (const auto longest = call.value("max-duration"))
    plan.longest = harness::read_duration(*longest, 1ms);
  const LoadedScenario loaded(call);
  std::optional<PaymentId> order;
  if (const auto id = call.value("order"))
    order = harness::read_order_id(*id, loaded.scenario.workload);

  studies::Explanation explanation =
      studies::explain(loaded.file, loaded.overrides, loaded.scenario, order, plan, call.jobs());
  explanation.result.note_not_understood(loaded.not_understood);
  const PaymentId focus = explanation.result.focus.value_or(PaymentId{0});
  reports::Deliveries deliveries(loaded.scenario, focus);
  reports::Timeline timeline(loaded.scenario, focus, &deliveries);
  harness::SimulatedExecutor executor;
  studies::replay(executor, loaded.scenario, explanation.result,
                  [&timeline](const Trace::Entry& entry) { timeline.add(entry); });

  const std::string& source = loaded.file.source();
  write_run_document(
      call, output, loaded, explanation.result,
      {.kind = "explain",
       .text = reports::explanation_text(explanation, source, deliveries, timeline.render()),
       .json = reports::explanation_json(explanation, source, deliveries),
       .story = {.fix = studies::best_fix_of(explanation, source)}});
  return exit_for(explanation.result.verdict);
}

}  // namespace

Command explain_command() {
  return {.name = "explain",
          .operands = "SCENARIO",
          .least_operands = 1,
          .most_operands = 1,
          .summary = "Say why an order went wrong, and which changes would fix it",
          .details =
              "Follows one order through each of its deliveries. Then runs the scenario again\n"
              "without each step of its script, and with single changes to the strategy and\n"
              "the settings. Each change that fixes this case is also tested against every\n"
              "single fault. The exit code is the same as that of `run`.\n\n"
              "  idemsim explain scale-out-before-commit\n"
              "  idemsim explain slow-batch --order 2\n",
          .flags = with_config_flags(
              {{"order", "ID", "The order to follow (default: the first that went wrong)"},
               {"max-duration", "TIME",
                "When testing the fixes, try no fault that lasts longer than this (default: 1h)"},
               strategy_flag,
               config_flag,
               set_flag,
               seed_flag,
               jobs_flag,
               out_flag,
               db_flag,
               story_format_flag}),
          .execute = execute_explain};
}

}  // namespace idemsim::cli
