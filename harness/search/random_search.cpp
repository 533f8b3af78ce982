// Runs the scenario as it is, and then once for each seed with that seed's storm of faults.
#include <algorithm>

#include "base/ordered_pool.hpp"
#include "harness/engine/executor/simulated_executor.hpp"
#include "harness/search/random_faults.hpp"
#include "harness/search/search_round.hpp"

namespace idemsim::harness {

void search_at_random(Campaign& campaign) {
  const Placer placer(campaign.world, campaign.result.alphabet, Storm::spares);
  const std::uint64_t seeds = *campaign.plan.seeds;
  Progress progress{.total = seeds};
  const auto take = [&](const Share& piece) {
    if (piece.interrupted) campaign.result.end = SearchResult::End::interrupted;
    return campaign.take(piece.coverage, progress);
  };

  std::uint64_t calm_points = 0;
  Share calm;
  Runner first_runner;
  calm.interrupted = !campaign.play(
      first_runner, placer.world(), {}, [&calm_points](const Point& /*point*/) { ++calm_points; },
      calm.coverage);
  if (!take(calm)) return;

  const std::uint64_t piece_size = std::clamp<std::uint64_t>(1000 / (calm_points + 1), 1, 32);
  campaign.share_out(
      (seeds + piece_size - 1) / piece_size, true,
      [&](Runner& runner, std::uint64_t number) {
        Share piece;
        const std::uint64_t end = std::min(seeds, (number + 1) * piece_size);
        for (std::uint64_t next = number * piece_size; next < end && !piece.interrupted; ++next) {
          Storm storm(placer, campaign.world.seed + next, calm_points);
          piece.interrupted = !campaign.play(runner, storm.scenario(), storm.kinds(),
                                             std::bind_front(&Storm::look, &storm), piece.coverage);
        }
        return piece;
      },
      [&](const Share& piece) {
        progress.done += piece.coverage.runs;
        return take(piece);
      });
}

}  // namespace idemsim::harness
