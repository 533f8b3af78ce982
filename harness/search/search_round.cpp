#include "harness/search/search_round.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include <fmt/format.h>

#include "base/require.hpp"
#include "base/work_units.hpp"
#include "sim/hash.hpp"

namespace idemsim::harness {

namespace {

// Units of rounds with different alphabets are different work, so their keys must differ.
std::string journal_prefix_for(const Alphabet& alphabet) {
  std::string text;
  for (const Fault& fault : alphabet.faults) {
    text +=
        fmt::format("{} {} {} {} {} {} {};", fault.kind, fault.duration.count(), index(fault.mode),
                    fault.new_event_id, fault.broker, fault.lag.count(), fault.wait.count());
    if (fault.timeout_wins) text += "timeout wins;";
  }
  return fmt::format("{:016x}/", sim::hash_text(text));
}

}  // namespace

SearchRound::SearchRound(const Scenario& searched, const Usage& usage, const SearchPlan& planned,
                         const SearchControl& controls)
    : world(searched),
      plan(planned),
      control(controls),

      result{alphabet_for(searched, usage, planned.faults, planned.longest, *planned.ladder)},
      known_usage_(usage) {
  result.coverage.usage = usage;
}

std::optional<Playback> SearchRound::play(Executor& executor, const Scenario& scenario,
                                          PlayOptions options) const {
  options.interrupted = control.interrupted;
  options.record_lines = control.record_lines;
  options.record_behaviour = control.is_a_known_failure || plan.method != Method::exhaustive;
  if (control.interrupted && control.interrupted()) return std::nullopt;
  Playback run = executor.play(scenario, options);
  if (run.result.ending == Ending::interrupted) return std::nullopt;
  const std::vector<std::uint32_t>& unfired = run.result.unfired;
  require(unfired.empty() || unfired.back() < world.script.size(),
          "a fault fires where it was placed");
  return run;
}

void SearchRound::count_run(const Scenario& scenario, const std::vector<std::size_t>& kinds,
                            const RunResult& run, Coverage& coverage) const {
  if (control.on_run) control.on_run(scenario, run);
  const std::size_t own_steps = world.script.size();
  coverage.own_steps_fired.resize(own_steps);
  for (std::uint32_t step = 0; step < scenario.script.size(); ++step) {
    if (std::ranges::binary_search(run.unfired, step)) continue;
    const bool had_effect = !std::ranges::binary_search(run.without_effect, step);
    if (step < own_steps) {
      coverage.own_steps_fired[step] = true;
      coverage.own_script_had_effect |= had_effect;
    } else if (had_effect) {
      ++coverage.fired.at(kinds[step - own_steps]);
    }
  }
  coverage.own_script_had_effect |= own_steps == 0;
  coverage.had_valid_order |= run.valid_orders > 0;
  ++coverage.runs;
  coverage.unfinished += run.ending == Ending::budget ? 1 : 0;
  coverage.redeliveries += run.redeliveries;
  coverage.runs_with_redelivery += run.redeliveries > 0 ? 1 : 0;
  coverage.runs_with_parked += run.count(Fate::parked) > 0 ? 1 : 0;
  coverage.runs_with_dead_letters += run.count(Fate::dead_lettered) > 0 ? 1 : 0;
  coverage.usage.merge(run.usage);
  if (run.skipped > Duration::zero()) {
    ++coverage.runs_with_skips;
    return;
  }
  for (const Finding& finding : run.findings) coverage.keep_if_simpler(finding.violation, scenario);
}

void SearchRound::run_units(std::uint64_t count, bool journalled, const UnitPlayer& play_unit,
                            const std::function<bool(SearchUnit)>& take_unit) {
  WorkUnits<SearchUnit> work{
      .count = count,
      .jobs = control.jobs,
      .has_a_new_failure = std::bind_front(&SearchRound::has_a_simpler_failure, this)};
  if (journalled && control.journal != nullptr) {
    work.journal = control.journal;
    work.key_prefix = journal_prefix_for(result.alphabet);
    work.is_finished = [](const SearchUnit& unit) { return !unit.interrupted; };
  }
  const bool has_every_unit = run_work_units(
      work, control.make_executor,
      [&](const std::unique_ptr<Executor>& executor, std::uint64_t number, Attempt attempt) {
        return play_unit(*executor, number, attempt);
      },
      [&](std::uint64_t /*number*/, SearchUnit unit) { return take_unit(std::move(unit)); });
  if (!has_every_unit && result.end == SearchResult::End::covered)
    result.end = SearchResult::End::one_shard;
}

bool SearchRound::would_be_simplest(Violation violation, const Complexity& complexity) const {
  const auto& kept = result.coverage.simplest_failure.at(index(violation));
  return !kept || complexity < complexity_of(*kept);
}

bool SearchRound::has_a_simpler_failure(const SearchUnit& unit) const {
  for (std::size_t violation = 0; violation < violation_count; ++violation) {
    const auto& found = unit.unconfirmed_failures.at(violation);
    if (found && would_be_simplest(static_cast<Violation>(violation), *found)) return true;
  }
  return false;
}

bool SearchRound::add_to_result(const SearchUnit& unit, Progress progress) {
  Coverage& coverage = result.coverage;
  coverage.merge(unit.coverage);
  progress.found = coverage.found();
  if (control.progress) control.progress(progress);
  if (unit.interrupted) {
    result.end = SearchResult::End::interrupted;
    return false;
  }
  if ((progress.found & plan.stop_at).any()) {
    result.end = SearchResult::End::found;
    return false;
  }
  if (coverage.usage != known_usage_) {
    known_usage_ = coverage.usage;
    needs_larger_alphabet_ = alphabet_for(world, known_usage_, plan.faults, plan.longest,
                                          *plan.ladder) != result.alphabet;
  }
  return !needs_larger_alphabet_;
}

}  // namespace idemsim::harness
