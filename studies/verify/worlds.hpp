// Chooses the worlds and the faults of a simulated verification.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "harness/engine/executor/simulated_executor.hpp"
#include "harness/search/search.hpp"
#include "harness/search/worlds.hpp"
#include "studies/verify/subject.hpp"

namespace idemsim::studies {

/// One search of one world. Each of its `plan.slices` is a work unit.
struct WorldSearch {
  VerifyWorld world;
  harness::SearchPlan plan;
  /// If the world has other settings than the user's, this sentence says so in each of its
  /// findings.
  std::string premise;

  /// Its scripts follow from what the handler does in its runs, and cover no fixed bound.
  bool is_guided() const {
    return plan.method != harness::Method::exhaustive &&
           plan.method != harness::Method::typical_faults;
  }
};

/// What results call the world of a generated workload.
inline constexpr std::string_view generated_world = "generated";

/// The time from the first order to the last.
Duration span_of(const Workload& workload);

/// The main search. The long faults, which cost the most, come after the short ones. `executor`
/// plays the runs that show which worlds the handler needs.
std::vector<WorldSearch> searches_for(const Subject& subject, harness::SimulatedExecutor& executor);

/// A search of recoveries in each small world of `main`, which is the subject's main search.
std::vector<WorldSearch> searches_of_recoveries(const Subject& subject,
                                                std::span<const WorldSearch> main,
                                                const Budget& budget);

/// The searches of generated workloads. `main` shows which kinds of record the subject is to get.
std::vector<WorldSearch> searches_of_generated_workloads(const Subject& subject,
                                                         std::span<const WorldSearch> main,
                                                         const Budget& budget);

/// Short single faults in one world. That is enough to show whether a setting does harm.
WorldSearch quick_search(const Subject& subject, std::string_view world);

}  // namespace idemsim::studies
