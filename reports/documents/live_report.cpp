#include "reports/documents/live_report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.hpp"
#include "harness/spec/names.hpp"
#include "reports/data/json.hpp"
#include "reports/data/json_parts.hpp"
#include "reports/documents/leap_text.hpp"
#include "reports/story/narrator.hpp"
#include "reports/story/timeline.hpp"
#include "reports/text/run_text.hpp"

namespace idemsim::reports {
namespace {

using live::EndState;

Json end_state_json(const harness::Scenario& scenario, const EndState& state,
                    const TimedLines* trace) {
  Json json = Json::parse(run_json(scenario, state.result, trace));
  for (const char* key : {"simulated_ms", "events", "trace_hash", "describe"}) json.erase(key);
  json["metrics"] = {{"overcharged_cents", state.result.metrics.overcharged},
                     {"uncollected_cents", state.result.metrics.uncollected},
                     {"dead_letters", state.result.metrics.at_end.dead_letters}};
  for (std::uint32_t place = 0; place < state.charges.size(); ++place)
    json["charges_by_order"][scenario.workload[PaymentId{place}].id] = state.charges[place];
  for (const auto& offset : state.offsets)
    json["offsets"].push_back(offset ? Json(*offset) : Json());
  return json;
}

// The simulator knows nothing of the real consumer, so the text says what it played instead.
std::string agreement_text(const harness::Scenario& scenario, const EndState& real,
                           const EndState& simulated) {
  const std::string& strategy = scenario.strategy.name;
  if (real.agree_with(simulated)) {
    return fmt::format(
        "agrees on the violations, each order's charges and the offsets, with the "
        "strategy {}",
        strategy);
  }
  const auto offsets = [&scenario](const EndState& state) {
    return end_state_json(scenario, state, nullptr)["offsets"].dump();
  };
  return fmt::format(
      "ends differently with the strategy {}, which matters only if your consumer follows that "
      "strategy; --strategy names another. Its verdict is {} It counted {} and ended with the "
      "committed offsets {}. The real run ended with {}.",
      strategy, verdict_sentence(scenario, simulated.result),
      counted(simulated.result.charges, "charge"), offsets(simulated), offsets(real));
}

// A service file, and not the scenario's strategy, says what a service does.
std::string live_heading(const harness::Scenario& scenario, const live::Outcome& outcome) {
  const harness::RunResult& result = outcome.real.result;
  if (outcome.service.empty()) return run_heading(scenario, result);
  const bool is_unjudged = result.findings.empty() && !outcome.real.unjudged.empty();
  return hanging("", is_unjudged ? "INCONCLUSIVE: " + outcome.real.unjudged + "."
                                 : verdict_sentence(scenario, result)) +
         "\n" +
         hanging("Scenario    ", scenario.name + (scenario.description.empty() ? "" : ": ") +
                                     scenario.description) +
         hanging("Service     ", outcome.service);
}

std::string wrong_effects_text(const harness::Scenario& scenario, const live::Outcome& outcome) {
  constexpr std::size_t most_listed = 5;
  std::vector<std::string> clauses;
  for (const auto& [order, name, count] : outcome.wrong_effects) {
    if (name == "charge" || clauses.size() == most_listed) continue;
    clauses.push_back(fmt::format("order {} had \"{}\" {}", scenario.workload[order].id, name,
                                  counted(count, "time")));
  }
  return clauses.empty() ? ""
                         : hanging("Effects     ", fmt::format("{}", fmt::join(clauses, "; ")));
}

}  // namespace

std::string live_text(const harness::Scenario& scenario, const live::Outcome& outcome,
                      bool whole_trace) {
  const harness::RunResult& result = outcome.real.result;
  const PaymentId order = result.focus.value_or(PaymentId{0});
  Timeline timeline(scenario, order);
  std::string everything = "Every event that the proxies saw:\n";
  for (const Trace::Entry& entry : outcome.trace) {
    timeline.add(entry);
    if (whole_trace) everything += timeline_row(scenario, entry.at, narrate(scenario, entry));
  }
  const std::string story =
      hanging("", "What happened to order " + scenario.workload[order].id + ":") +
      timeline.render();
  std::string text = live_heading(scenario, outcome) +
                     hanging("Played      ", "on real servers, so another run may differ") + "\n" +
                     (whole_trace ? everything : story) + "\n" + run_totals(scenario, result) +
                     wrong_effects_text(scenario, outcome);
  if (!outcome.leaps.empty()) text += hanging("Clock       ", leap_text(outcome.leaps));
  if (outcome.simulated)
    text += hanging("Simulator   ", agreement_text(scenario, outcome.real, *outcome.simulated));
  if (!outcome.description.empty())
    text += "\nkafka-consumer-groups.sh --describe:\n" + outcome.description;
  return text;
}

std::string live_json(const harness::Scenario& scenario, const live::Outcome& outcome,
                      bool whole_trace) {
  TimedLines lines;
  lines.reserve(outcome.trace.size());
  for (const Trace::Entry& entry : outcome.trace)
    lines.emplace_back(entry.at, narrate(scenario, entry));
  Json json = end_state_json(scenario, outcome.real, whole_trace ? &lines : nullptr);
  json.update({{"deterministic", false}, {"agrees", nullptr}, {"simulated", nullptr}});
  if (outcome.simulated) {
    json["agrees"] = outcome.real.agree_with(*outcome.simulated);
    json["simulated"] = end_state_json(scenario, *outcome.simulated, nullptr);
  }
  if (!outcome.service.empty()) json["service"] = outcome.service;
  if (!outcome.real.unjudged.empty()) json["not_covered"] = {outcome.real.unjudged};
  if (!outcome.description.empty()) json["describe_text"] = outcome.description;
  return finished(json);
}

}  // namespace idemsim::reports
