#include "reports/data/search_json.hpp"

#include <algorithm>

#include "base/duration.hpp"
#include "harness/format/scenario/scenario_writer.hpp"
#include "harness/spec/names.hpp"
#include "reports/data/json_parts.hpp"
#include "reports/data/result_fields.hpp"
#include "reports/story/command_line.hpp"
#include "reports/story/descriptions.hpp"
#include "reports/text/coverage.hpp"

namespace idemsim::reports {
namespace {

using harness::name_of;
using harness::names_of;

Json names_in(const harness::ViolationSet& violations) {
  return encode(studies::violations_in(violations));
}

Json alphabet_of(const harness::SearchResult& search) {
  Json kinds = Json::array();
  const harness::Fault* previous = nullptr;
  for (const harness::Fault& fault : search.alphabet.faults) {
    const bool new_kind = previous == nullptr || previous->kind != fault.kind;
    if (new_kind) {
      kinds.push_back({{"fault", name_of(fault.action())},
                       {"service", fault.service() ? Json(name_of(*fault.service())) : Json()},
                       {"durations", Json::array()},
                       {"fired", search.coverage.fired.at(fault.kind)}});
      if (fault.action() == harness::Action::outage)
        kinds.back()["modes"] = harness::names<sim::Outage>;
    }
    if (fault.duration > Duration::zero() && (new_kind || previous->duration != fault.duration)) {
      kinds.back()["durations"].push_back(format_duration(fault.duration));
    }
    previous = &fault;
  }
  return kinds;
}

Json heading_of(const harness::Scenario& scenario, Verdict verdict) {
  return {{"format", result_format},
          {"scenario", scenario.name},
          {"strategy", scenario.strategy.name},
          {"charge", name_of(scenario.charge)},
          {"seed", scenario.seed},
          {"verdict", name_of(verdict)}};
}

Json remedy_of(const studies::Remedy& remedy, const studies::Explanation& explanation,
               const std::string& source) {
  constexpr auto effects = harness::spellings("fixes", "not-struck", "unfinished", "no-help");
  Json json{{"change", remedy.change},
            {"effect", effects.at(index(remedy.effect))},
            {"violations", names_of(remedy.result.violations())},
            {"command", run_command(source, remedy.overrides)}};
  if (remedy.search) {
    Verdict verdict = harness::verdict_of(*remedy.search, explanation.plan);
    if (!explanation.result.not_understood.empty())
      verdict = std::max(verdict, Verdict::inconclusive);
    json["search"] = {{"verdict", name_of(verdict)},
                      {"violations", names_in(remedy.search->coverage.found())},
                      {"runs", remedy.search->coverage.runs}};
  }
  return json;
}

// Such as "fail before charge".
std::vector<std::string> parking_faults_in(std::span<const harness::CrashWindow> windows) {
  std::vector<std::string> faults;
  for (const harness::CrashWindow& window : windows) {
    for (const harness::ActionInfo& action : harness::actions) {
      if (window.cells.at(index(action.action)).parks)
        faults.push_back(std::string(action.name) + " " + label_of(window));
    }
  }
  return faults;
}

}  // namespace

std::string search_json(const studies::Exploration& exploration,
                        std::span<const CounterexampleStory> stories) {
  const harness::SearchResult& search = exploration.search;
  const harness::Coverage& coverage = search.coverage;
  const harness::SearchPlan& plan = exploration.plan;
  Json counterexamples = Json::array();
  for (const studies::Counterexample& found : exploration.counterexamples) {
    const std::string& path = stories[counterexamples.size()].path;
    counterexamples.push_back({{"violation", name_of(found.violation)},
                               {"faults", found.faults},
                               {"path", path.empty() ? Json() : Json(path)},
                               {"command", path.empty() ? Json() : Json(run_command(path, {}))},
                               {"scenario", Json::parse(found.text)}});
  }

  Json json = heading_of(exploration.world, exploration.verdict);
  json.update({{"violations", names_in(coverage.found())},
               {"max_faults", plan.seeds ? Json() : Json(plan.max_faults)},
               {"seeds", plan.seeds ? Json(*plan.seeds) : Json()},
               {"complete", exploration.complete()},
               {"covered_faults", search.covered ? Json(*search.covered) : Json()},
               {"shortfalls", shortfalls_of(exploration)},
               {"runs", coverage.runs},
               {"runs_by_faults", search.runs_by_faults},
               {"unfinished_runs", coverage.unfinished},
               {"runs_with_parked", coverage.runs_with_parked},
               {"runs_with_dead_letters", coverage.runs_with_dead_letters},
               {"runs_with_skipped_retries", coverage.runs_with_skips},
               {"merged_scripts", coverage.merged},
               {"redeliveries", coverage.redeliveries},
               {"alphabet", alphabet_of(search)},
               {"never_reached", never_reached(exploration)},
               {"assumptions", assumptions_of(exploration)},
               {"windows", encode(studies::rows_of(search.windows))},
               {"parked_by", parking_faults_in(search.windows)},
               {"counterexamples", counterexamples}});
  return finished(json);
}

std::string explanation_json(const studies::Explanation& explanation, const std::string& source,
                             const Deliveries& deliveries) {
  const harness::Scenario& scenario = explanation.scenario;
  const harness::RunResult& result = explanation.result;
  Json causes = Json::array();
  for (const Violation violation : result.focus_violations)
    causes.push_back(deliveries.account_of(violation));
  Json steps = Json::array();
  for (const auto& remaining : explanation.without_step) {
    steps.push_back(
        {{"step", Json::parse(harness::write_step(scenario, scenario.script[steps.size()]))},
         {"needed", remaining != explanation.violations}});
  }
  Json changes = Json::array();
  for (const studies::Remedy& remedy : explanation.remedies) {
    changes.push_back(remedy_of(remedy, explanation, source));
  }

  Json json = heading_of(scenario, result.verdict);
  json.update({{"violations", names_of(result.violations())},
               {"order", scenario.workload[result.focus.value_or(PaymentId{0})].id},
               {"order_violations", names_of(result.focus_violations)},
               {"deliveries", deliveries.count()},
               {"cause", explanation.cause},
               {"causes", causes},
               {"steps", steps},
               {"changes", changes}});
  if (!result.not_understood.empty()) json["not_understood"] = result.not_understood;
  return finished(json);
}

}  // namespace idemsim::reports
