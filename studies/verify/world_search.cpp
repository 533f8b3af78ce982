#include "studies/verify/world_search.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "base/work_units.hpp"
#include "harness/format/scenario/scenario_writer.hpp"

namespace idemsim::studies {

namespace {

void add_lines(std::vector<bool>& lines, const std::vector<bool>& more) {
  if (lines.size() < more.size()) lines.resize(more.size());
  for (std::size_t line = 0; line < more.size(); ++line) {
    if (more[line]) lines[line] = true;
  }
}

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
  RunCollector(const WorldSearch& search, Classifier& classifier)
      : search_(search), classifier_(classifier) {}

  void add(const harness::Scenario& scenario, const harness::RunResult& run) {
    add_lines(unit_.lines_reached, run.lines_reached);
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
    known_.add(scenario, run, KnownFailures::Scope::any_faults);
    return true;
  }

  VerifyUnit finish(const harness::SearchResult& result, std::uint32_t slice) && {
    using End = harness::SearchResult::End;
    const VerifyWorld& world = search_.world;
    // Every slice of a small world plays the run with no fault, which counts once.
    unit_.runs = result.coverage.runs;
    if (slice > 0 && unit_.runs > 0 && !search_.is_guided()) --unit_.runs;
    unit_.unfinished = result.coverage.unfinished + result.coverage.not_fired;
    for (std::size_t faults = 2; faults < result.runs_by_faults.size(); ++faults)
      unit_.runs_with_several_faults += result.runs_by_faults[faults];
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
          known.complexity <= complexity && is_settled(signature))
        return &signature;
    }
    return nullptr;
  }

  Signature keep(const DiagnosedFailure& failure, const harness::Scenario& scenario,
                 const harness::RunResult& run) {
    if (const Signature* settled = settled_as(failure, scenario)) return *settled;
    const harness::Complexity complexity = complexity_with_span(scenario);
    const Signature signature{failure.violation, failure.diagnosis,
                              classifier_.cause_of(failure, scenario, run)};
    const auto known = std::ranges::find(simplest_, signature, &Simplest::signature);
    if (known == simplest_.end()) {
      simplest_.push_back({signature, complexity, scenario, failure.order});
    } else if (complexity < known->complexity) {
      *known = {signature, complexity, scenario, failure.order};
    }
    return signature;
  }

  const WorldSearch& search_;
  Classifier& classifier_;
  VerifyUnit unit_;
  std::vector<Simplest> simplest_;
  KnownFailures known_;
};

VerifyUnit play_slice(const WorldSearch& search, std::uint32_t slice, Classifier& classifier,
                      const VerifyControl& control) {
  if (control.interrupted && control.interrupted()) return {.interrupted = true};
  harness::SearchPlan plan = search.plan;
  plan.slice = slice;
  RunCollector collector(search, classifier);
  const harness::SearchResult result =
      harness::search(search.world.scenario, plan,
                      {.interrupted = control.interrupted,
                       .on_run = std::bind_front(&RunCollector::add, &collector),
                       .record_lines = true,
                       .is_a_known_failure = std::bind_front(&RunCollector::is_known, &collector)});
  return std::move(collector).finish(result, slice);
}

}  // namespace

Duration length_of(const harness::Step& step) {
  const bool kills = info_of(step.action).timing == harness::Timing::until_restart;
  return step.wait + step.duration +
         (kills ? step.restart_after.value_or(Duration::zero()) : Duration::zero());
}

bool VerifyUnit::is_violated() const { return blames(Cause::handler) || blames(Cause::settings); }

bool VerifyUnit::blames(Cause cause) const {
  return std::ranges::any_of(
      failures, [cause](const Failure& failure) { return failure.signature.cause == cause; });
}

void WorldsResult::append(const WorldsResult& later) {
  total.merge(later.total);
  parts.insert(parts.end(), later.parts.begin(), later.parts.end());
  has_every_shard = has_every_shard && later.has_every_shard;
  complete = complete && later.complete;
}

void VerifyUnit::merge(const VerifyUnit& later) {
  runs += later.runs;
  runs_with_several_faults += later.runs_with_several_faults;
  unfinished += later.unfinished;
  left_out += later.left_out;
  // Only those of the first search that has any are passed on.
  if (recoveries.situations.empty()) recoveries = later.recoveries;
  usage.merge(later.usage);
  faults_fired += later.faults_fired;
  kinds |= later.kinds;
  most_faults = std::max(most_faults, later.most_faults);
  lengths.insert(later.lengths.begin(), later.lengths.end());
  too_many_scripts |= later.too_many_scripts;
  interrupted |= later.interrupted;
  add_lines(lines_reached, later.lines_reached);
  parked_by.insert(later.parked_by.begin(), later.parked_by.end());
  for (const Failure& failure : later.failures) {
    const auto known = std::ranges::find_if(failures, [&failure](const Failure& other) {
      return other.signature == failure.signature && other.premise == failure.premise;
    });
    if (known == failures.end()) {
      failures.push_back(failure);
    } else if (failure.complexity < known->complexity) {
      *known = failure;
    }
  }
}

WorldsResult search_worlds(const Subject& subject, std::span<const WorldSearch> searches,
                           const VerifyControl& control, std::string_view stage) {
  struct Slice {
    std::size_t search;
    std::uint32_t number;
  };
  std::vector<Slice> slices;
  for (std::size_t search = 0; search < searches.size(); ++search) {
    for (std::uint32_t number = 0; number < searches[search].plan.slices; ++number)
      slices.push_back({search, number});
  }

  WorldsResult result;
  result.parts.resize(searches.size());
  std::uint64_t played = 0;
  const ReferenceSettings reference(subject);
  const WorkUnits<VerifyUnit> work{
      .count = slices.size(),
      .jobs = control.jobs,
      .journal = control.journal,
      // A unit that was played before an output was known is other work.
      .key_prefix = subject.outputs_seen(),
      .is_finished = [](const VerifyUnit& unit) { return !unit.interrupted; }};
  result.has_every_shard = run_work_units(
      work, [&] { return Classifier(reference, control.out_of_time); },
      [&](Classifier& classifier, std::uint64_t number, Attempt /*attempt*/) {
        const Slice& slice = slices[number];
        return play_slice(searches[slice.search], slice.number, classifier, control);
      },
      [&](std::uint64_t number, VerifyUnit unit) {
        for (const VerifyUnit::Failure& failure : unit.failures) {
          const auto& [violation, diagnosis, cause] = failure.signature;
          if (control.on_violation && cause != Cause::limit)
            control.on_violation(violation, cause == Cause::handler ? diagnosis.line : 0);
        }
        result.total.merge(unit);
        WorldsResult::Part& part = result.parts[slices[number].search];
        unit.failures.clear();
        part.total.merge(unit);
        // Another thread may have found a failure in a later unit before the interruption.
        if (unit.interrupted) return true;
        ++part.slices_played;
        ++played;
        if (control.progress) control.progress({stage, number + 1, slices.size()});
        return !(subject.request().fail_fast && result.total.is_violated());
      });
  result.complete =
      played == slices.size() && result.total.unfinished == 0 && !result.total.too_many_scripts;
  return result;
}

}  // namespace idemsim::studies
