#include "reports/story/verdict.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/duration.hpp"
#include "base/require.hpp"
#include "base/text.hpp"
#include "harness/spec/names.hpp"
#include "harness/spec/pipeline.hpp"
#include "reports/story/narrator.hpp"
#include "strategies/catalogue/program.hpp"

namespace idemsim::reports {
namespace {

using harness::Ending;
using harness::Fate;
using harness::RunResult;
using harness::Scenario;
using harness::Violation;

std::string stall_clause(const Scenario& scenario, const RunResult& result,
                         const harness::Finding& finding) {
  std::string stalled =
      result.ending == Ending::livelock
          ? "the group kept repeating the same work until the run reached max_events"
          : fmt::format("the group stalled for {}", format_duration(scenario.deadline));
  if (!finding.first) return stalled;
  const std::string id = scenario.workload[*finding.first].id;
  if (finding.orders == 1) return fmt::format("{}, with order {} stuck", stalled, id);
  return fmt::format("{}, with order {} and {} stuck", stalled, id,
                     counted(finding.orders - 1, "other"));
}

// The subject of a clause: "order 123 was", or "order 1 and 9 others were".
std::string affected_orders(const Scenario& scenario, const harness::Finding& finding) {
  const std::string first = record_name(scenario, *finding.first);
  if (finding.orders == 1) return first + " was";
  return fmt::format("{} and {} were", first, counted(finding.orders - 1, "other"));
}

std::string double_charge_clause(const Scenario& scenario, const harness::Finding& finding) {
  const std::string subject = affected_orders(scenario, finding);
  if (finding.first_surplus == harness::Surplus::refund)
    return subject + " refunded more often than charged";
  if (finding.first_surplus == harness::Surplus::charge_after_cancellation)
    return subject + " charged after being cancelled";
  if (finding.orders > 1) return subject + " charged more than once";
  if (finding.first_charges == 2) return subject + " charged twice";
  return subject + " charged " + counted(finding.first_charges, "time");
}

// Such as `the effect "email"`. A real service's findings name no effect.
std::string named(std::string_view kind, const harness::Finding& finding) {
  if (finding.subjects.empty()) return "one of its effects";
  return fmt::format("the {}{} \"{}\"", kind, finding.subjects.size() > 1 ? "s" : "",
                     fmt::join(finding.subjects, "\" and \""));
}

std::string clause_for(const Scenario& scenario, const RunResult& result,
                       const harness::Finding& finding) {
  switch (finding.violation) {
    case Violation::double_charge:
      return double_charge_clause(scenario, finding);
    case Violation::lost_order:
      return affected_orders(scenario, finding) + " lost without being " +
             (scenario.workload.is_a_cancellation(*finding.first) ? "refunded" : "charged");
    case Violation::stall:
      return stall_clause(scenario, result, finding);
    case Violation::rejected_order:
      return affected_orders(scenario, finding) +
             " parked or dead-lettered although nothing had gone wrong";
    case Violation::repeated_effect:
      return affected_orders(scenario, finding) + " given " + named("effect", finding) +
             " too often";
    case Violation::missing_effect:
      return affected_orders(scenario, finding) + " left without " + named("effect", finding);
    case Violation::broken_invariant:
      return named("invariant", finding) + " did not hold";
    case Violation::lua_error:
      return "the handler stopped with a Lua error: " + printable(finding.subjects.front());
  }
  unknown_enumerator();
}

std::string violated_sentence(const Scenario& scenario, const RunResult& result) {
  std::vector<std::string> clauses;
  clauses.reserve(result.findings.size());
  for (harness::Finding finding : result.findings) {
    // Of several orders, the sentence names the one whose story is told.
    if (std::ranges::count(result.focus_violations, finding.violation) > 0 && finding.orders > 1 &&
        finding.first_surplus == harness::Surplus::charge)
      finding.first = result.focus;
    clauses.push_back(clause_for(scenario, result, finding));
  }
  return fmt::format("VIOLATED: {}.", fmt::join(clauses, ", and "));
}

// The orders of a safe run that were not charged, such as " (1 parked)". Empty if there are none.
std::string uncharged_note(const RunResult& result) {
  std::vector<std::string> counts;
  const auto mention = [&counts](std::uint32_t count, std::string_view what) {
    if (count > 0) counts.push_back(fmt::format("{} {}", fmt::group_digits(count), what));
  };
  mention(result.count(Fate::parked), "parked");
  mention(result.count(Fate::dead_lettered), "dead-lettered");
  mention(result.unsent, "never reached the topic");
  return counts.empty() ? "" : fmt::format(" ({})", fmt::join(counts, ", "));
}

std::string what_held(const Scenario& scenario) {
  const harness::Pipeline pipeline = harness::pipeline_of(scenario);
  std::vector<std::string_view> clauses;
  if (scenario.charge != ChargeKind::none)
    clauses.emplace_back("no order was charged twice or lost");
  if (!pipeline.effects.empty()) clauses.emplace_back("no effect was repeated or missing");
  if (pipeline.any(&strategies::Program::has_invariants))
    clauses.emplace_back("each invariant held");
  return fmt::format("{}", fmt::join(clauses, ", and "));
}

std::string safe_sentence(const Scenario& scenario, const RunResult& result) {
  const std::string note = uncharged_note(result);
  const std::uint32_t repeated = result.count(Fate::double_charged);
  if (repeated > 0) {
    return fmt::format(
        "SAFE within the tolerance: {} of {} {} charged more than once, and none was lost{}.",
        fmt::group_digits(repeated), counted(result.orders, "order"),
        repeated == 1 ? "was" : "were", note);
  }
  if (result.redeliveries == 0) {
    return fmt::format(
        "SAFE{}, but no record was delivered twice, so the deduplication was never tested.", note);
  }
  return fmt::format("SAFE: {}{}, despite {}.", what_held(scenario), note,
                     counted(result.redeliveries, "redelivery", "redeliveries"));
}

std::string inconclusive_sentence(const RunResult& result) {
  switch (*result.doubt) {
    case harness::Doubt::cut_short:
      return result.ending == Ending::interrupted
                 ? "INCONCLUSIVE: the run was interrupted, or reached its time limit, before it "
                   "was over."
                 : "INCONCLUSIVE: the run reached its limit of simulated events before it was "
                   "over. Raise the max_events setting.";
    case harness::Doubt::step_unfired:
      return fmt::format(
          "INCONCLUSIVE: nothing went wrong, but {} never fired, so the scenario was not fully "
          "tested.",
          counted(result.unfired.size(), "script step"));
    case harness::Doubt::no_valid_order:
      return "INCONCLUSIVE: no valid order reached the topic, so there was nothing to charge.";
    case harness::Doubt::script_had_no_effect:
      return "INCONCLUSIVE: nothing went wrong, but no step of the script had any effect, so the "
             "scenario was not tested.";
    case harness::Doubt::not_understood:
      return fmt::format(
          "INCONCLUSIVE: nothing went wrong, but a part of the configuration was not understood: "
          "{}.",
          fmt::join(result.not_understood, "; "));
  }
  unknown_enumerator();
}

}  // namespace

std::string verdict_sentence(const Scenario& scenario, const RunResult& result) {
  switch (result.verdict) {
    case Verdict::safe:
      return safe_sentence(scenario, result);
    case Verdict::inconclusive:
      return inconclusive_sentence(result);
    case Verdict::violated:
      return violated_sentence(scenario, result);
  }
  unknown_enumerator();
}

}  // namespace idemsim::reports
