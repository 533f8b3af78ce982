#include "idemsim/scenario.hpp"

#include <ostream>

#include <fmt/core.h>

#include "harness/engine/executor/simulated_executor.hpp"
#include "harness/format/scenario/scenario_writer.hpp"
#include "harness/search/search.hpp"
#include "harness/spec/names.hpp"
#include "reports/text/run_text.hpp"
#include "strategies/catalogue/program.hpp"
#include "studies/explore.hpp"
#include "studies/story.hpp"

namespace idemsim {

using harness::Fate;
using harness::RunResult;
using harness::SimulatedExecutor;

struct Scenario::State {
  State(harness::ScenarioFile source, std::vector<harness::Override> changes,
        std::optional<harness::Strategy> own_strategy)
      : file(std::move(source)),
        overrides(std::move(changes)),
        own(std::move(own_strategy)),
        scenario(file.read(overrides)) {
    if (own) scenario.strategy = *own;
  }

  static Scenario of(harness::ScenarioFile file, std::vector<harness::Override> overrides = {},
                     std::optional<harness::Strategy> own = {}) {
    return Scenario(
        std::make_shared<const State>(std::move(file), std::move(overrides), std::move(own)));
  }
  Scenario from_text(std::string_view text) const { return of({text, scenario.name}, {}, own); }

  harness::ScenarioFile file;
  std::vector<harness::Override> overrides;
  std::optional<harness::Strategy> own;
  harness::Scenario scenario;
};

Scenario Scenario::load(const std::string& path_or_name) {
  return State::of(harness::ScenarioFile::load(path_or_name));
}

Scenario Scenario::parse(std::string_view json) { return State::of({json, "scenario"}); }

Scenario Scenario::with(std::string_view key, std::string_view value) const {
  std::vector<harness::Override> overrides = state_->overrides;
  overrides.push_back(harness::parse_override(fmt::format("{}={}", key, value)));
  return State::of(state_->file, std::move(overrides),
                   key == "strategy" ? std::nullopt : state_->own);
}

Scenario Scenario::with_handler(std::string name, Handler handler) const {
  if (!handler) throw InputError("with_handler: the handler is empty");
  const Scenario bare = with("strategy", "none");
  const auto program =
      std::make_shared<const strategies::Program>(strategies::Program{std::move(handler)});
  return State::of(bare.state_->file, bare.state_->overrides,
                   harness::Strategy{std::move(name), program});
}

Scenario Scenario::with_handlers(std::string name, const HandlerSetFactory& factory) const {
  const Scenario bare = with("strategy", "none");
  return State::of(bare.state_->file, bare.state_->overrides,
                   harness::Strategy{std::move(name), strategies::program_of(factory)});
}

Scenario Scenario::with_random_faults(std::uint64_t seed, const Faults& faults) const {
  harness::SearchPlan plan{harness::read_faults(harness::flag_value(faults.kinds, "faults"))};
  if (faults.longest > Duration::zero()) plan.longest = faults.longest;
  const harness::Scenario faulty = harness::with_random_faults(state_->scenario, plan, seed);
  return state_->from_text(
      harness::write_scenario(state_->file, state_->overrides, faulty, nullptr));
}

Report Scenario::run() const {
  const RunResult result = SimulatedExecutor().run(state_->scenario);
  return {.verdict = result.verdict,
          .violations = result.violations(),
          .summary = reports::verdict_sentence(state_->scenario, result),
          .orders = result.orders,
          .double_charged = result.count(Fate::double_charged),
          .charged_once = result.count(Fate::charged_once),
          .parked = result.count(Fate::parked),
          .dead_lettered = result.count(Fate::dead_lettered),
          .stuck = result.count(Fate::stuck),
          .lost = result.count(Fate::lost),
          .invalid = result.count(Fate::invalid),
          .redeliveries = result.redeliveries,
          .incomplete = result.doubt.has_value(),
          .no_charge_due = result.count(Fate::no_charge_due)};
}

Scenario Scenario::shrunk(Violation violation) const {
  if (SimulatedExecutor().run(state_->scenario).find(violation) == nullptr) {
    throw InputError(fmt::format("{}: there is no {} to shrink", state_->scenario.name,
                                 harness::name_of(violation)));
  }
  return state_->from_text(
      studies::counterexample_of(state_->file, state_->overrides, state_->scenario, violation)
          .text);
}

std::string Scenario::text() const {
  const RunResult result = SimulatedExecutor().run(state_->scenario);
  return harness::write_scenario(state_->file, state_->overrides, state_->scenario,
                                 result.verdict == Verdict::inconclusive ? nullptr : &result);
}

std::string Scenario::story() const {
  const harness::Scenario& scenario = state_->scenario;
  SimulatedExecutor executor;
  const RunResult result = executor.run(scenario);
  return reports::run_heading(scenario, result) + studies::timeline_of(executor, scenario, result) +
         reports::run_totals(scenario, result);
}

std::ostream& operator<<(std::ostream& out, const Scenario& scenario) {
  return out << scenario.text();
}

}  // namespace idemsim
