#include "studies/explain.hpp"

#include "harness/campaign/campaign.hpp"
#include "harness/format/json/readers.hpp"
#include "harness/format/scenario/parts.hpp"
#include "reports/data/search_json.hpp"
#include "reports/story/timeline.hpp"
#include "reports/text/explanation_text.hpp"
#include "sdk/story.hpp"

namespace idemsim::cli {
namespace {

using namespace std::chrono_literals;

Exit execute_explain(const Invocation& call) {
  const Delivery delivery(call, "explain");
  // Retrying through a fault of a day, for each of some twenty fixes, would take half a minute.
  harness::SearchPlan plan{.longest = 1h};
  if (const auto longest = call.value("max-duration"))
    plan.longest = harness::read_duration(*longest, 1ms);
  const Subject subject(call);
  std::optional<PaymentId> order;
  if (const auto id = call.value("order"))
    order = harness::read_order_id(*id, subject.scenario.workload);

  const harness::Explanation explanation =
      harness::explain(subject.file, subject.overrides, subject.scenario, order, plan, call.jobs());
  const PaymentId focus = explanation.result.focus.value_or(PaymentId{0});
  reports::Deliveries deliveries(subject.scenario, focus);
  reports::Timeline timeline(subject.scenario, focus, &deliveries);
  harness::SimulatedExecutor executor;
  sdk::replay(executor, subject.scenario, explanation.result,
              [&timeline](const Trace::Entry& entry) { timeline.add(entry); });

  const std::string& source = subject.file.source();
  deliver_story(
      call, delivery, subject, explanation.result,
      {{"kind", "explain"},
       {"text", reports::explanation_text(explanation, source, deliveries, timeline.render())},
       {"json", reports::explanation_json(explanation, source, deliveries)}});
  return exit_for(explanation.result.verdict);
}

}  // namespace

Command explain_command() {
  return {
      "explain",
      "SCENARIO",
      1,
      1,
      "Say why an order went wrong, and which changes would fix it",
      "Follows one order through each delivery, plays the scenario again without each\n"
      "step, and then tries single changes of strategy and settings. Each change that\n"
      "fixes this case is searched with every single fault. The exit code is that of\n"
      "`run`.\n\n"
      "  idemsim explain scale-out-before-commit\n"
      "  idemsim explain slow-batch --order 2\n",
      {{"order", "ID", "The order to follow (default: the first that went wrong)"},
       {"max-duration", "TIME", "Search the fixes with no fault that lasts longer (default: 1h)"},
       strategy_flag,
       config_flag,
       profile_flag,
       binding_flag,
       dialect_flag,
       set_flag,
       seed_flag,
       jobs_flag,
       out_flag,
       db_flag,
       story_format_flag},
      execute_explain};
}

}  // namespace idemsim::cli
