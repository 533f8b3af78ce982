#include "studies/story.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/require.hpp"
#include "base/text.hpp"
#include "harness/engine/judge/call_history.hpp"
#include "harness/engine/judge/diagnoser.hpp"
#include "reports/story/diagnosis_text.hpp"
#include "reports/story/harm_text.hpp"
#include "reports/story/partition_holders.hpp"
#include "reports/story/verdict.hpp"

namespace idemsim::studies {
namespace {

// A handler that makes up a key for each attempt would otherwise fill the report.
constexpr std::size_t most_keys = 8;
// To find the other orders takes one more run, which is slow if there are many.
constexpr std::uint32_t most_orders_with_a_shared_story = 2'000;

template <class Call>
bool is_for(const Trace::Entry& entry, PaymentId order) {
  const auto* call = get_if<Call>(&entry.event);
  return call != nullptr && call->payment == order && !entry.detail.empty();
}

// A stall, a broken invariant and a Lua error are violations of the whole run, and not of one
// order.
std::optional<Violation> violation_to_explain(const harness::RunResult& result,
                                              std::optional<PaymentId> blocking) {
  if (!result.focus_violations.empty()) return result.focus_violations.front();
  if (result.find(Violation::stall) != nullptr && (!blocking || blocking == result.focus))
    return Violation::stall;
  if (result.find(Violation::broken_invariant) != nullptr) return Violation::broken_invariant;
  if (result.find(Violation::lua_error) != nullptr) return Violation::lua_error;
  return std::nullopt;
}

std::string cause_of(const harness::Scenario& scenario, const harness::Finding& finding,
                     PaymentId order, const harness::Diagnoser& diagnoser,
                     const std::string& redelivery) {
  const Violation violation = finding.violation;
  const auto subject = std::ranges::find_if(finding.subjects, [&](const std::string& name) {
    const std::uint32_t times = diagnoser.count_of(name, order);
    return violation == Violation::repeated_effect ? times > 1 : times == 0;
  });
  const bool waits_for_another = violation == Violation::stall && diagnoser.blocking_order();
  const PaymentId culprit = waits_for_another ? *diagnoser.blocking_order() : order;
  const harness::Diagnosis diagnosis =
      diagnoser.diagnose(violation, culprit, subject != finding.subjects.end() ? *subject : "");
  return reports::cause_sentence(scenario, diagnosis, culprit, redelivery);
}

// Whether the order is charged, or has an effect, for the second time.
bool is_a_repeat(const Trace::Entry& entry, PaymentId order) {
  const auto* charged = get_if<event::Charged>(&entry.event);
  const auto* effect = get_if<event::EffectHappened>(&entry.event);
  return (charged != nullptr && charged->payment == order && charged->nth > 1) ||
         (effect != nullptr && effect->payment == order && effect->nth > 1);
}

std::optional<harness::HarmfulCall> likeliest_harm(harness::SimulatedExecutor& executor,
                                                   const harness::Scenario& scenario,
                                                   const harness::RunResult& result,
                                                   std::optional<Violation> violation) {
  if (!violation) return std::nullopt;
  const auto all = harmful_calls_in(executor, scenario, result, *violation);
  return all.empty() ? std::nullopt : std::optional(all.front());
}

// The orders besides the focus that have a part in the violation.
std::set<PaymentId> other_orders_in(const harness::Scenario& scenario,
                                    const harness::RunResult& result,
                                    const std::optional<harness::HarmfulCall>& harm) {
  constexpr std::uint32_t most_racing_orders = 3;
  std::set<PaymentId> orders;
  if (harm) orders = {harm->call.order, harm->other.value_or(harm->call).order};
  const bool has_a_race =
      std::ranges::count(scenario.script, harness::Action::race, &harness::Step::action) > 0;
  if ((has_a_race || result.find(Violation::broken_invariant) != nullptr) &&
      scenario.workload.size() <= most_racing_orders) {
    for (std::uint32_t number = 0; number < scenario.workload.size(); ++number)
      orders.insert(PaymentId{number});
  }
  orders.erase(no_payment);
  const std::string own = scenario.workload[result.focus.value_or(PaymentId{0})].order_id;
  std::erase_if(orders, [&](PaymentId order) { return scenario.workload[order].order_id == own; });
  return orders;
}

// Plays the run again, and looks at the servers after the event of each row.
std::vector<reports::ObservedEvent> observe(harness::SimulatedExecutor& executor,
                                            const harness::Scenario& scenario, PaymentId order,
                                            const std::vector<reports::Timeline::Row>& rows,
                                            const std::set<std::string>& keys) {
  std::vector<std::uint64_t> wanted;
  for (const auto& row : rows) {
    if (row.observed()) wanted.push_back(*row.observed());
  }
  std::vector<reports::ObservedEvent> events;
  reports::PartitionHolders holders;
  bool has_begun = false;
  std::uint64_t entries = 0;
  std::size_t inspected = 0;
  const auto listen = [&](const Trace::Entry& entry) {
    holders.add(entry);
    if (events.size() < wanted.size() && wanted[events.size()] == entries)
      events.push_back({.entry = entry, .groups = holders.groups});
    ++entries;
  };
  const auto inspect_with = [&](const harness::OrderInspector& inspect) {
    if (!std::exchange(has_begun, true)) holders.begin_with(inspect(order, keys).group);
    for (; inspected < events.size(); ++inspected)
      events[inspected].snapshot = inspect(order, keys);
  };
  executor.run(scenario, {.listener = listen,
                          .interrupted = [&] { return inspected == wanted.size(); },
                          .between_events = inspect_with});
  // An invariant is checked when the run is over, and changes nothing.
  for (; inspected < events.size() && inspected > 0; ++inspected)
    events[inspected].snapshot = events[inspected - 1].snapshot;
  require(inspected == wanted.size(), "every event of a story is seen again");
  return events;
}

}  // namespace

harness::RunResult with_focus_on_the_cause(harness::SimulatedExecutor& executor,
                                           const harness::Scenario& scenario,
                                           harness::RunResult result) {
  if (result.findings.empty() || result.findings.front().violation != Violation::stall)
    return result;
  harness::Diagnoser diagnoser;
  replay(executor, scenario, result, [&](const Trace::Entry& entry) { diagnoser.add(entry); });
  if (const auto blocking = diagnoser.blocking_order(); blocking && blocking != result.focus) {
    result.focus = blocking;
    result.focus_violations.clear();
  }
  return result;
}

void replay(harness::SimulatedExecutor& executor, const harness::Scenario& scenario,
            const harness::RunResult& result, Trace::Listener listener) {
  require(executor.run(scenario, {std::move(listener)}).trace_hash == result.trace_hash,
          "a scenario plays the same way twice");
}

std::vector<harness::HarmfulCall> harmful_calls_in(harness::SimulatedExecutor& executor,
                                                   const harness::Scenario& scenario,
                                                   const harness::RunResult& result,
                                                   Violation violation, std::string subject) {
  const harness::Finding* finding = result.find(violation);
  if (finding == nullptr) return {};
  if (subject.empty() && !finding->subjects.empty()) subject = finding->subjects.front();
  harness::CallHistory history(scenario, result.focus);
  replay(executor, scenario, result, [&history](const Trace::Entry& entry) { history.add(entry); });
  return history.harmful_calls(violation, subject);
}

std::string timeline_of(harness::SimulatedExecutor& executor, const harness::Scenario& scenario,
                        const harness::RunResult& result) {
  const PaymentId order = result.focus.value_or(PaymentId{0});
  reports::Timeline timeline(scenario, order);
  std::vector<std::string> names{reports::record_name(scenario, order)};
  if (scenario.workload.size() > 1 && scenario.workload.size() <= most_orders_with_a_shared_story) {
    const auto harm =
        likeliest_harm(executor, scenario, result, violation_to_explain(result, result.focus));
    for (const PaymentId other : other_orders_in(scenario, result, harm)) {
      timeline.also_follow(other);
      names.push_back(reports::record_name(scenario, other));
    }
  }
  replay(executor, scenario, result,
         [&timeline](const Trace::Entry& entry) { timeline.add(entry); });
  return "\n" + hanging("", fmt::format("What happened to {}:", fmt::join(names, " and "))) +
         timeline.render() + "\n";
}

reports::Diagram diagram_of(harness::SimulatedExecutor& executor, const harness::Scenario& scenario,
                            const harness::RunResult& result, std::optional<Violation> violation) {
  const PaymentId order = result.focus.value_or(PaymentId{0});
  reports::Deliveries deliveries(scenario, order);
  reports::Timeline timeline(scenario, order, &deliveries);
  const auto harm =
      likeliest_harm(executor, scenario, result,
                     violation ? violation : violation_to_explain(result, result.focus));
  for (const PaymentId other : other_orders_in(scenario, result, harm)) timeline.also_follow(other);
  harness::Diagnoser diagnoser;
  std::set<std::string> keys;
  std::optional<std::string> before_the_first_repeat;
  replay(executor, scenario, result, [&](const Trace::Entry& entry) {
    timeline.add(entry);
    if (!result.findings.empty()) diagnoser.add(entry);
    if (!before_the_first_repeat && is_a_repeat(entry, order))
      before_the_first_repeat = deliveries.latest_redelivery();
    const bool has_a_key =
        is_for<event::CallEnded>(entry, order) || is_for<event::CallFailed>(entry, order);
    if (has_a_key && keys.size() < most_keys) keys.insert(entry.detail);
  });

  if (!violation) violation = violation_to_explain(result, diagnoser.blocking_order());
  const std::vector<reports::Timeline::Row> rows = timeline.rows();
  reports::Diagram diagram = reports::diagram_of(
      scenario, order, rows, observe(executor, scenario, order, rows, keys), violation, harm);
  if (violation) {
    diagram.cause = cause_of(scenario, *result.find(*violation), order, diagnoser,
                             before_the_first_repeat.value_or(deliveries.latest_redelivery()));
    // That comes first, because a redelivery alone is harmless.
    if (harm) diagram.cause = reports::harm_text(scenario, *harm) + " " + diagram.cause;
  }
  return diagram;
}

Story story_of(harness::SimulatedExecutor& executor, const harness::Scenario& scenario,
               const harness::RunResult& result, std::string command) {
  return {.summary = reports::verdict_sentence(scenario, result),
          .command = std::move(command),
          .diagram = diagram_of(executor, scenario, result)};
}

}  // namespace idemsim::studies
