// What the exhaustive and the random search share: playing a run, and adding up in order.
#pragma once

#include <span>

#include "harness/runner.hpp"
#include "harness/search/placement.hpp"
#include "harness/search/search.hpp"

namespace idemsim::harness {

class Campaign {
 public:
  /// `usage` is what the strategy has been seen to do.
  Campaign(const Scenario& searched, const Usage& usage, const SearchPlan& planned,
           const SearchControl& controls);

  const Scenario& world;
  const SearchPlan& plan;
  const SearchControl& control;
  SearchResult result;

  /// Adds the run to `coverage`. `kinds` are those of the steps after the world's own, and may grow
  /// during the run. Empty if the search is being interrupted.
  std::optional<RunResult> play(Runner& runner, const Scenario& scenario,
                                const std::vector<std::size_t>& kinds, Lookout lookout,
                                Coverage& coverage) const;

  /// Adds the next piece of work to the result. False if the search is to end here.
  bool take(const Coverage& piece, Progress progress);

  /// The strategy has used a service or a time limit that the alphabet knows nothing of.
  bool outgrown() const { return outgrown_; }

 private:
  Usage known_;
  bool outgrown_ = false;
};

void search_exhaustively(Campaign& campaign);
void search_at_random(Campaign& campaign);

}  // namespace idemsim::harness
