#include "live/report.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "harness/spec/names.hpp"
#include "reports/data/json.hpp"
#include "reports/data/json_parts.hpp"
#include "reports/story/narrator.hpp"
#include "reports/story/timeline.hpp"
#include "reports/text/run_text.hpp"

namespace idemsim::live {
namespace {

using reports::Json;

Json json_of(const harness::Scenario& scenario, const EndState& state,
             const reports::TimedLines* trace) {
  Json json = Json::parse(reports::run_json(scenario, state.result, trace));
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

std::string comparison(const harness::Scenario& scenario, const Outcome& outcome) {
  if (outcome.real.agree_with(outcome.simulated))
    return "agrees on the violations, each order's charges and the offsets";
  const auto offsets = [&scenario](const EndState& state) {
    return json_of(scenario, state, nullptr)["offsets"].dump();
  };
  return fmt::format(
      "DISAGREES. Its verdict is {} It counted {} and ended with the committed offsets {}. The "
      "real run ended with {}.",
      reports::verdict_sentence(scenario, outcome.simulated.result),
      counted(outcome.simulated.result.charges, "charge"), offsets(outcome.simulated),
      offsets(outcome.real));
}

}  // namespace

std::string text_of(const harness::Scenario& scenario, const Outcome& outcome, bool whole_trace) {
  const harness::RunResult& result = outcome.real.result;
  const PaymentId order = result.focus.value_or(PaymentId{0});
  reports::Timeline timeline(scenario, order);
  std::string everything = "Every event that the proxies saw:\n";
  for (const Trace::Entry& entry : outcome.trace) {
    timeline.add(entry);
    if (whole_trace)
      everything += reports::timeline_row(scenario, entry.at, reports::narrate(scenario, entry));
  }
  const std::string story =
      hanging("", "What happened to order " + scenario.workload[order].id + ":") +
      timeline.render();
  std::string text = reports::run_heading(scenario, result) +
                     hanging("Played      ", "on real servers, so another run may differ") + "\n" +
                     (whole_trace ? everything : story) + "\n" +
                     reports::run_totals(scenario, result) +
                     hanging("Simulator   ", comparison(scenario, outcome));
  if (!outcome.description.empty())
    text += "\nkafka-consumer-groups.sh --describe:\n" + outcome.description;
  return text;
}

std::string json_of(const harness::Scenario& scenario, const Outcome& outcome, bool whole_trace) {
  reports::TimedLines lines;
  lines.reserve(outcome.trace.size());
  for (const Trace::Entry& entry : outcome.trace)
    lines.emplace_back(entry.at, reports::narrate(scenario, entry));
  Json json = json_of(scenario, outcome.real, whole_trace ? &lines : nullptr);
  json.update({{"deterministic", false},
               {"agrees", outcome.real.agree_with(outcome.simulated)},
               {"simulated", json_of(scenario, outcome.simulated, nullptr)}});
  if (!outcome.description.empty()) json["describe_text"] = outcome.description;
  return reports::finished(json);
}

}  // namespace idemsim::live
