// What the exhaustive and the random search share: playing a run, and adding up in order.
#pragma once

#include <span>

#include "base/ordered_pool.hpp"
#include "harness/engine/executor/simulated_executor.hpp"
#include "harness/search/placement.hpp"
#include "harness/search/search_unit.hpp"

namespace idemsim::harness {

class SearchRound {
 public:
  /// `usage` is what the strategy has been seen to do.
  SearchRound(const Scenario& searched, const Usage& usage, const SearchPlan& planned,
              const SearchControl& controls);

  const Scenario& world;
  const SearchPlan& plan;
  const SearchControl& control;
  SearchResult result;

  /// Adds the run to `coverage`. `kinds` are those of the steps after the world's own, and may grow
  /// during the run. Empty if the search is being interrupted.
  std::optional<RunResult> play(SimulatedExecutor& executor, const Scenario& scenario,
                                const std::vector<std::size_t>& kinds, Lookout lookout,
                                Coverage& coverage) const;

  /// As `in_order`, for pieces that derive from SearchUnit. With `journalled`, a piece is recalled
  /// if it can be, and otherwise played and recorded, or left to another shard.
  template <class Play, class Take>
  void share_out(std::uint64_t count, bool journalled, Play play_piece, Take take_piece) {
    using Piece = std::invoke_result_t<Play, SimulatedExecutor&, std::uint64_t>;
    Journal* const journal = journalled ? control.journal : nullptr;
    if (journal == nullptr)
      return run_in_order<SimulatedExecutor>(count, control.jobs, play_piece, take_piece);

    const auto key = [prefix = key_of(result.alphabet) + "/"](std::uint64_t number) {
      return prefix + std::to_string(number);
    };
    std::uint64_t next = 0;
    bool partial = false;
    run_in_order<SimulatedExecutor>(
        count, control.jobs,
        [&](SimulatedExecutor& executor, std::uint64_t number) {
          if (const std::string* kept = journal->recall(key(number)))
            return Piece{decode_share(*kept)};
          if (journal->is_mine(number)) return play_piece(executor, number);
          return Piece{SearchUnit{.origin = SearchUnit::Origin::left_to_another}};
        },
        [&](Piece piece) {
          const std::uint64_t number = next++;
          partial = partial || piece.origin == SearchUnit::Origin::left_to_another;
          if (piece.origin == SearchUnit::Origin::played && !piece.interrupted)
            journal->record(key(number), encode(piece));
          if (holds_a_plainer_find(piece)) {
            SimulatedExecutor executor;
            piece = play_piece(executor, number);
          }
          return take_piece(std::move(piece));
        });
    if (partial && result.end == SearchResult::End::covered)
      result.end = SearchResult::End::one_shard;
  }

  /// Adds the next piece of work to the result. False if the search is to end here.
  bool take(const Coverage& piece, Progress progress);

  /// The strategy has used a service or a time limit that the alphabet knows nothing of.
  bool outgrown() const { return outgrown_; }

 private:
  bool holds_a_plainer_find(const SearchUnit& share) const;

  Usage known_;
  bool outgrown_ = false;
};

void search_exhaustively(SearchRound& round);
void search_at_random(SearchRound& round);

}  // namespace idemsim::harness
