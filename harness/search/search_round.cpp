#include "harness/search/search_round.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "base/require.hpp"

namespace idemsim::harness {
namespace {

void keep_plainer(std::optional<Scenario>& kept, const Scenario& found) {
  if (!kept || complexity_of(found) < complexity_of(*kept)) kept = found;
}

}  // namespace

ViolationSet Coverage::found() const {
  ViolationSet set;
  for (std::size_t place = 0; place < violation_count; ++place)
    set[place] = plainest.at(place).has_value();
  return set;
}

std::uint64_t Coverage::faults_fired() const {
  return std::accumulate(fired.begin(), fired.end(), std::uint64_t{0});
}

void Coverage::merge(const Coverage& later) {
  runs += later.runs;
  unfinished += later.unfinished;
  redeliveries += later.redeliveries;
  runs_with_redelivery += later.runs_with_redelivery;
  runs_with_parked += later.runs_with_parked;
  runs_with_dead_letters += later.runs_with_dead_letters;
  std::ranges::transform(fired, later.fired, fired.begin(), std::plus());
  own_steps_fired.resize(std::max(own_steps_fired.size(), later.own_steps_fired.size()));
  for (std::size_t step = 0; step < later.own_steps_fired.size(); ++step) {
    if (later.own_steps_fired[step]) own_steps_fired[step] = true;
  }
  usage.merge(later.usage);
  for (std::size_t place = 0; place < violation_count; ++place) {
    if (later.plainest.at(place)) keep_plainer(plainest.at(place), *later.plainest.at(place));
  }
}

SearchRound::SearchRound(const Scenario& searched, const Usage& usage, const SearchPlan& planned,
                         const SearchControl& controls)
    : world(searched),
      plan(planned),
      control(controls),
      result{alphabet_for(searched, usage, planned.faults, planned.longest)},
      known_(usage) {
  result.coverage.usage = usage;
}

std::optional<RunResult> SearchRound::play(SimulatedExecutor& executor, const Scenario& scenario,
                                           const std::vector<std::size_t>& kinds, Lookout lookout,
                                           Coverage& coverage) const {
  if (control.interrupted && control.interrupted()) return std::nullopt;
  RunResult run =
      executor.run(scenario, {.lookout = std::move(lookout), .interrupted = control.interrupted});
  if (run.ending == Ending::interrupted) return std::nullopt;
  if (control.sink) control.sink(run);

  const std::size_t own = world.script.size();
  require(run.unfired.empty() || run.unfired.back() < own, "a fault fires where it was placed");
  coverage.own_steps_fired.resize(own);
  for (std::uint32_t step = 0; step < scenario.script.size(); ++step) {
    if (step < own) {
      if (!std::ranges::binary_search(run.unfired, step)) coverage.own_steps_fired[step] = true;
    } else if (!std::ranges::binary_search(run.without_effect, step)) {
      ++coverage.fired.at(kinds[step - own]);
    }
  }

  ++coverage.runs;
  coverage.unfinished += run.ending == Ending::budget ? 1 : 0;
  coverage.redeliveries += run.redeliveries;
  coverage.runs_with_redelivery += run.redeliveries > 0 ? 1 : 0;
  coverage.runs_with_parked += run.count(Fate::parked) > 0 ? 1 : 0;
  coverage.runs_with_dead_letters += run.count(Fate::dead_lettered) > 0 ? 1 : 0;
  coverage.usage.merge(run.usage);
  for (const Finding& finding : run.findings) {
    keep_plainer(coverage.plainest.at(index(finding.violation)), scenario);
  }
  return run;
}

bool SearchRound::holds_a_plainer_find(const SearchUnit& share) const {
  for (std::size_t place = 0; place < violation_count; ++place) {
    const auto& kept = result.coverage.plainest.at(place);
    if (share.finds.at(place) && (!kept || *share.finds.at(place) < complexity_of(*kept)))
      return true;
  }
  return false;
}

bool SearchRound::take(const Coverage& piece, Progress progress) {
  Coverage& coverage = result.coverage;
  coverage.merge(piece);
  progress.found = coverage.found();
  if (control.progress) control.progress(progress);

  if (result.end == SearchResult::End::interrupted) return false;
  if ((progress.found & plan.stop_at).any()) {
    result.end = SearchResult::End::found;
    return false;
  }
  if (coverage.usage != known_) {
    known_ = coverage.usage;
    outgrown_ = alphabet_for(world, known_, plan.faults, plan.longest) != result.alphabet;
  }
  return !outgrown_;
}

SearchResult search(const Scenario& world, const SearchPlan& plan, const SearchControl& control) {
  // A strategy that works out ever longer limits would otherwise start the search again for ever.
  constexpr int most_rounds = 20;
  Usage usage;
  for (int rounds = 1;; ++rounds) {
    SearchRound round(world, usage, plan, control);
    plan.seeds ? search_at_random(round) : search_exhaustively(round);
    if (round.outgrown() && rounds == most_rounds) {
      round.result.end = SearchResult::End::too_many_scripts;
    }
    if (!round.outgrown() || rounds == most_rounds) return std::move(round.result);
    usage = round.result.coverage.usage;
  }
}

Verdict verdict_of(const SearchResult& result, const SearchPlan& plan) {
  const Coverage& coverage = result.coverage;
  if (coverage.found().any()) return Verdict::violated;
  const bool earned = result.end == SearchResult::End::covered && coverage.unfinished == 0 &&
                      std::ranges::count(coverage.own_steps_fired, false) == 0 &&
                      (coverage.faults_fired() > 0 || (!plan.seeds && plan.max_faults == 0));
  return earned ? Verdict::safe : Verdict::inconclusive;
}

}  // namespace idemsim::harness
