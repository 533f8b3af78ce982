// Plays the scenario as it is, and then once for each seed with that seed's random faults.
#include <algorithm>
#include <functional>
#include <utility>

#include "harness/search/random_faults.hpp"
#include "harness/search/search_round.hpp"

namespace idemsim::harness {

namespace {

// Returns false if the search is being interrupted.
bool play_seed(const SearchRound& round, Executor& executor, const FaultPlacer& placer,
               RandomFaults faults, Coverage& coverage) {
  Scenario scenario = placer.world();
  scenario.seed = faults.seed();
  auto run = round.play(executor, scenario, {.hook = std::ref(faults)});
  if (!run) return false;
  std::ranges::move(run->added_steps, std::back_inserter(scenario.script));
  round.count_run(scenario, faults.kinds(), run->result, coverage);
  return true;
}

}  // namespace

void search_at_random(SearchRound& round) {
  const FaultPlacer placer(round.world, round.result.alphabet, RandomFaults::spares);
  const std::uint64_t seeds = *round.plan.seeds;
  const std::uint64_t first_seed = round.plan.first_seed.value_or(round.world.seed);
  Progress progress{.total = seeds};

  // The number of fault points in a run with no added fault sets the rate of the random faults.
  std::uint64_t points = 0;
  const auto count_point = [&points](const FaultPoint& /*point*/) {
    ++points;
    return std::optional<Step>();
  };
  SearchUnit first;
  const auto run =
      round.play(*round.control.make_executor(), placer.world(), {.hook = count_point});
  first.interrupted = !run;
  if (run) round.count_run(placer.world(), {}, run->result, first.coverage);
  if (!round.add_to_result(first, progress)) return;

  const std::uint64_t seeds_per_unit = std::clamp<std::uint64_t>(1000 / (points + 1), 1, 32);
  round.run_units((seeds + seeds_per_unit - 1) / seeds_per_unit, true,
                  [&](Executor& executor, std::uint64_t number, Attempt /*attempt*/) {
                    SearchUnit unit;
                    const std::uint64_t end = std::min(seeds, (number + 1) * seeds_per_unit);
                    for (std::uint64_t next = number * seeds_per_unit;
                         next < end && !unit.interrupted; ++next) {
                      const RandomFaults faults(placer, first_seed + next, points);
                      unit.interrupted = !play_seed(round, executor, placer, faults, unit.coverage);
                    }
                    return unit;
                  },
                  [&](const SearchUnit& unit) {
                    progress.done += unit.coverage.runs;
                    return round.add_to_result(unit, progress);
                  });
}

}  // namespace idemsim::harness
