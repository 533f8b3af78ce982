#include "studies/verify/slice_player.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "harness/format/scenario/scenario_writer.hpp"
#include "studies/verify/accepted.hpp"

namespace idemsim::studies {
namespace {

// Such as "fail before charge" or "outage:redis after fetch".
std::string label_of_fault(const harness::Step& step) {
  std::string fault(harness::name_of(step.action));
  if (info_of(step.action).takes(harness::StepKey::service))
    fault.append(":").append(harness::name_of(step.service));
  return fmt::format("{} {} {}", fault, harness::name_of(step.when->phase),
                     harness::name_of(step.when->operation));
}

// A fault of a service that the handler never calls can do it no harm. So if the same action has
// struck the other services, it counts as played for that one too.
harness::FaultSet kinds_played_in(const harness::Scenario& world, const harness::SearchPlan& plan,
                                  const harness::Coverage& coverage) {
  std::set<harness::Action> actions;
  harness::FaultSet kinds;
  for (std::size_t kind = 0; kind < harness::fault_kind_count; ++kind) {
    kinds[kind] = coverage.fired.at(kind) > 0;
    if (kinds[kind]) actions.insert(harness::fault_kinds()[kind].action);
  }
  return kinds | (plan.faults & harness::fault_kinds_where([&](harness::FaultKind kind) {
                    return actions.contains(kind.action) && kind.service &&
                           !uses(world, coverage.usage, *kind.service);
                  }));
}

// Sees every run of one slice.
class RunCollector {
 public:
  RunCollector(const WorldSearch& search, std::span<const AcceptedFailure> accepted,
               Classifier& classifier)
      : search_(search), accepted_(accepted), classifier_(classifier) {}

  void add(const harness::Scenario& scenario, const harness::RunResult& run) {
    unit_.add_lines(run.lines_reached);
    const bool has_one_added_fault = scenario.script.size() == 1 && scenario.script.front().when;
    if (run.valid_orders_set_aside > 0 && run.findings.empty() && has_one_added_fault &&
        !search_.is_guided())
      unit_.parked_by.insert(label_of_fault(scenario.script.front()));
    // A world's own step strikes at one place only, so it is no part of the bound.
    const auto added = std::span(scenario.script).subspan(search_.world.scenario.script.size());
    unit_.most_faults = std::max(unit_.most_faults, static_cast<std::uint32_t>(added.size()));
    for (const harness::Step& step : added) unit_.lengths.insert(length_of(step));
    if (run.findings.empty() || is_known(scenario, run)) return;
    try {
      diagnose(scenario, run);
    } catch (const harness::OutOfTime&) {
      unit_.interrupted = true;
    }
  }

  bool is_known(const harness::Scenario& scenario, const harness::RunResult& run) {
    if (search_.plan.plain) return false;
    if (known_.contains(scenario, run)) return true;
    if (run.skipped == Duration::zero() || simplest_.empty()) return false;
    const auto is_nothing_new = [&](const DiagnosedFailure& failure) {
      return settled_as(failure, scenario) != nullptr;
    };
    try {
      const std::size_t own_steps = search_.world.scenario.script.size();
      if (!std::ranges::all_of(classifier_.diagnose(scenario, run, own_steps), is_nothing_new))
        return false;
    } catch (const harness::OutOfTime&) {
      return false;
    }
    if (accepted_.empty()) known_.add(scenario, run, KnownFailures::Scope::any_faults);
    return true;
  }

  VerifyUnit finish(const harness::SearchResult& result, std::uint32_t slice) && {
    using End = harness::SearchResult::End;
    const VerifyWorld& world = search_.world;
    // Every slice of a small world plays the run with no fault, which counts once.
    unit_.runs = result.coverage.runs;
    if (slice > 0 && unit_.runs > 0 && !search_.is_guided()) --unit_.runs;
    unit_.unfinished = result.coverage.unfinished;
    unit_.not_fired = result.coverage.not_fired;
    unit_.not_reproduced = result.coverage.not_reproduced;
    for (std::size_t faults = 2; faults < result.runs_by_faults.size(); ++faults)
      unit_.runs_with_several_faults += result.runs_by_faults[faults];
    unit_.lua_bug = result.lua_bug;
    unit_.left_out = result.left_out;
    unit_.recoveries = result.recoveries;
    unit_.usage = result.coverage.usage;
    unit_.faults_fired = result.coverage.faults_fired();
    unit_.too_many_scripts = result.end == End::too_many_scripts;
    unit_.interrupted |= result.end == End::interrupted;
    unit_.kinds = kinds_played_in(world.scenario, search_.plan, result.coverage);
    for (const auto& [signature, complexity, scenario, order] : simplest_) {
      unit_.failures.push_back(
          {.signature = signature,
           .complexity = complexity,
           .world = world.name,
           .scenario = write_scenario(world.file, world.overrides, scenario, nullptr),
           .order = order,
           .premise = search_.premise});
    }
    return std::move(unit_);
  }

 private:
  struct Simplest {
    Signature signature;
    harness::Complexity complexity;
    harness::Scenario scenario;
    std::optional<PaymentId> order;
  };

  // Whether a run that fails alike under other faults could not have another cause that matters.
  static bool is_settled(const Signature& signature) {
    return signature.cause == Cause::handler ||
           (signature.cause == Cause::settings &&
            signature.diagnosis.kind == harness::Diagnosis::Kind::skipped_by_error_handler);
  }

  void diagnose(const harness::Scenario& scenario, const harness::RunResult& run) {
    using Scope = KnownFailures::Scope;
    std::optional<Scope> scope = Scope::any_faults;
    for (const DiagnosedFailure& failure : classifier_.diagnose(scenario, run)) {
      const Signature signature = keep(failure, scenario, run);
      // Whether a later run is accepted too depends on the lengths of its faults.
      if (signature.is_accepted) scope.reset();
      if (!scope || is_settled(signature)) continue;
      scope = Scope::the_same_faults_at_greater_lengths;
      if (signature.cause != Cause::limit) scope.reset();
    }
    if (scope) known_.add(scenario, run, *scope);
  }

  // Finding a cause takes several more runs. It can tell nothing new if a simpler run has shown
  // the same bug, or the same error policy giving up.
  const Signature* settled_as(const DiagnosedFailure& failure,
                              const harness::Scenario& scenario) const {
    const harness::Complexity complexity = complexity_with_span(scenario);
    for (const Simplest& known : simplest_) {
      const Signature& signature = known.signature;
      if (signature.violation == failure.violation && signature.diagnosis == failure.diagnosis &&
          known.complexity <= complexity && is_settled(signature) &&
          (!signature.is_accepted || is_among(accepted_, signature, complexity)))
        return &signature;
    }
    return nullptr;
  }

  Signature keep(const DiagnosedFailure& failure, const harness::Scenario& scenario,
                 const harness::RunResult& run) {
    if (const Signature* settled = settled_as(failure, scenario)) return *settled;
    const harness::Complexity complexity = complexity_with_span(scenario);
    Signature signature{failure.violation, failure.diagnosis,
                        classifier_.cause_of(failure, scenario, run)};
    signature.is_accepted =
        signature.cause != Cause::limit && is_among(accepted_, signature, complexity);
    const auto known = std::ranges::find(simplest_, signature, &Simplest::signature);
    if (known == simplest_.end()) {
      simplest_.push_back({signature, complexity, scenario, failure.order});
    } else if (complexity < known->complexity) {
      *known = {signature, complexity, scenario, failure.order};
    }
    return signature;
  }

  const WorldSearch& search_;
  std::span<const AcceptedFailure> accepted_;
  Classifier& classifier_;
  VerifyUnit unit_;
  std::vector<Simplest> simplest_;
  KnownFailures known_;
};

}  // namespace

VerifyUnit play_slice(const WorldSearch& search, std::uint32_t slice,
                      std::span<const AcceptedFailure> accepted, Classifier& classifier,
                      const VerifyControl& control) {
  if (control.interrupted && control.interrupted()) return {.interrupted = true};
  harness::SearchPlan plan = search.plan;
  plan.slice = slice;
  RunCollector collector(search, accepted, classifier);
  const harness::SearchResult result =
      harness::search(search.world.scenario, plan,
                      {.interrupted = control.interrupted,
                       .on_run = std::bind_front(&RunCollector::add, &collector),
                       .record_lines = true,
                       .is_a_known_failure = std::bind_front(&RunCollector::is_known, &collector),
                       .goes_on_after_a_failure = !accepted.empty()});
  return std::move(collector).finish(result, slice);
}

}  // namespace idemsim::studies
