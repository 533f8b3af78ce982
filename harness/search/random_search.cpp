// Runs the scenario as it is, and then once for each seed with that seed's storm of faults.
#include <algorithm>

#include "base/ordered_pool.hpp"
#include "harness/engine/executor/simulated_executor.hpp"
#include "harness/search/random_faults.hpp"
#include "harness/search/search_round.hpp"

namespace idemsim::harness {

void search_at_random(SearchRound& round) {
  const FaultPlacer placer(round.world, round.result.alphabet, RandomFaults::spares);
  const std::uint64_t seeds = *round.plan.seeds;
  Progress progress{.total = seeds};
  const auto take = [&](const SearchUnit& piece) {
    if (piece.interrupted) round.result.end = SearchResult::End::interrupted;
    return round.take(piece.coverage, progress);
  };

  std::uint64_t calm_points = 0;
  SearchUnit calm;
  SimulatedExecutor first_executor;
  calm.interrupted = !round.play(
      first_executor, placer.world(), {},
      [&calm_points](const FaultPoint& /*point*/) { ++calm_points; }, calm.coverage);
  if (!take(calm)) return;

  const std::uint64_t piece_size = std::clamp<std::uint64_t>(1000 / (calm_points + 1), 1, 32);
  round.share_out((seeds + piece_size - 1) / piece_size, true,
                  [&](SimulatedExecutor& executor, std::uint64_t number) {
                    SearchUnit piece;
                    const std::uint64_t end = std::min(seeds, (number + 1) * piece_size);
                    for (std::uint64_t next = number * piece_size; next < end && !piece.interrupted;
                         ++next) {
                      RandomFaults storm(placer, round.world.seed + next, calm_points);
                      piece.interrupted =
                          !round.play(executor, storm.scenario(), storm.kinds(),
                                      std::bind_front(&RandomFaults::look, &storm), piece.coverage);
                    }
                    return piece;
                  },
                  [&](const SearchUnit& piece) {
                    progress.done += piece.coverage.runs;
                    return take(piece);
                  });
}

}  // namespace idemsim::harness
