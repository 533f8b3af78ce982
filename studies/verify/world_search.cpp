#include "studies/verify/world_search.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "harness/format/scenario/scenario_writer.hpp"
#include "strategies/catalogue/program.hpp"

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

// Sees every run of one slice.
class RunCollector {
 public:
  RunCollector(const WorldSearch& search, Classifier& classifier)
      : search_(search), classifier_(classifier) {}

  void add(const harness::Scenario& scenario, const harness::RunResult& run) {
    add_lines(unit_.lines_reached, run.lines_reached);
    const bool has_one_added_fault = scenario.script.size() == 1 && scenario.script.front().when;
    if (run.valid_orders_set_aside > 0 && run.findings.empty() && has_one_added_fault)
      unit_.parked_by.insert(label_of_fault(scenario.script.front()));
    if (run.findings.empty() || !reaches_a_wanted_line(run)) return;
    const harness::Complexity complexity = complexity_with_span(scenario);
    for (const ClassifiedFailure& failure : classifier_.classify(scenario, run)) {
      const auto known = std::ranges::find(simplest_, failure.signature, &Simplest::signature);
      if (known == simplest_.end()) {
        simplest_.push_back({failure.signature, complexity, scenario});
      } else if (complexity < known->complexity) {
        *known = {failure.signature, complexity, scenario};
      }
    }
  }

  VerifyUnit finish(const harness::SearchResult& result, std::uint32_t slice) && {
    using End = harness::SearchResult::End;
    const VerifyWorld& world = search_.world;
    // Every slice plays the run with no fault, which counts once.
    unit_.runs = result.coverage.runs - (slice > 0 && result.coverage.runs > 0 ? 1 : 0);
    unit_.unfinished = result.coverage.unfinished + result.coverage.not_fired;
    unit_.faults_fired = result.coverage.faults_fired();
    unit_.too_many_scripts = result.end == End::too_many_scripts;
    unit_.interrupted = result.end == End::interrupted;
    for (const auto& [signature, complexity, scenario] : simplest_) {
      unit_.failures.push_back(
          {.signature = signature,
           .complexity = complexity,
           .world = world.name,
           .scenario = write_scenario(world.file, world.overrides, scenario, nullptr)});
    }
    return std::move(unit_);
  }

 private:
  struct Simplest {
    Signature signature;
    harness::Complexity complexity;
    harness::Scenario scenario;
  };

  bool reaches_a_wanted_line(const harness::RunResult& run) const {
    return search_.wanted_lines.empty() || std::ranges::any_of(search_.wanted_lines, [&](int line) {
             const strategies::Program& program = *search_.world.scenario.strategy.program;
             return std::ranges::count(program.lines_without(run.lines_reached), line) == 0;
           });
  }

  const WorldSearch& search_;
  Classifier& classifier_;
  VerifyUnit unit_;
  std::vector<Simplest> simplest_;
};

VerifyUnit play_slice(const WorldSearch& search, std::uint32_t slice, Classifier& classifier,
                      const VerifyControl& control) {
  harness::SearchPlan plan = search.plan;
  plan.slice = slice;
  RunCollector collector(search, classifier);
  const harness::SearchResult result =
      harness::search(search.world.scenario, plan,
                      {.interrupted = control.interrupted,
                       .on_run = std::bind_front(&RunCollector::add, &collector),
                       .record_lines = true});
  return std::move(collector).finish(result, slice);
}

}  // namespace

harness::Complexity complexity_with_span(const harness::Scenario& scenario) {
  const Workload& workload = scenario.workload;
  const Duration span =
      workload.time_of(PaymentId{workload.size() - 1}) - workload.time_of(PaymentId{0});
  harness::Complexity complexity = complexity_of(scenario);
  std::get<1>(complexity) += span.count();
  return complexity;
}

bool VerifyUnit::is_violated() const {
  return std::ranges::any_of(failures,
                             [](const Failure& failure) { return !failure.signature.is_limit; });
}

void VerifyUnit::merge(const VerifyUnit& later) {
  runs += later.runs;
  unfinished += later.unfinished;
  faults_fired += later.faults_fired;
  too_many_scripts |= later.too_many_scripts;
  interrupted |= later.interrupted;
  add_lines(lines_reached, later.lines_reached);
  parked_by.insert(later.parked_by.begin(), later.parked_by.end());
  for (const Failure& failure : later.failures) {
    const auto known = std::ranges::find(failures, failure.signature, &Failure::signature);
    if (known == failures.end()) {
      failures.push_back(failure);
    } else if (failure.complexity < known->complexity) {
      *known = failure;
    }
  }
}

WorldsResult search_worlds(const VerifyRequest& request, std::span<const WorldSearch> searches,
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
  const std::optional<harness::Scenario> assumed = assumed_settings_world(request);
  const WorkUnits<VerifyUnit> work{
      .count = slices.size(),
      .jobs = control.jobs,
      .journal = control.journal,
      .is_finished = [](const VerifyUnit& unit) { return !unit.interrupted; }};
  result.has_every_shard = run_work_units(
      work, [&assumed] { return Classifier(assumed); },
      [&](Classifier& classifier, std::uint64_t number) {
        const Slice& slice = slices[number];
        return play_slice(searches[slice.search], slice.number, classifier, control);
      },
      [&](std::uint64_t number, VerifyUnit unit) {
        result.total.merge(unit);
        WorldsResult::Part& part = result.parts[slices[number].search];
        unit.failures.clear();
        part.total.merge(unit);
        if (unit.interrupted) return false;
        ++part.slices_played;
        ++played;
        if (control.progress) control.progress({stage, number + 1, slices.size()});
        return !(request.fail_fast && result.total.is_violated());
      });
  result.complete =
      played == slices.size() && result.total.unfinished == 0 && !result.total.too_many_scripts;
  return result;
}

}  // namespace idemsim::studies
