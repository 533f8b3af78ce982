// How much `verify` does besides the single faults in its small worlds. A budget is a count of
// simulated events, so that the result does not depend on the machine.
#pragma once

#include <array>
#include <cstdint>

#include "base/index.hpp"
#include "harness/spec/names.hpp"

namespace idemsim::studies {

enum class Effort : std::uint8_t { quick, normal, deep };

struct Budget {
  /// The most faults in a search of recoveries, unless --max-faults says otherwise.
  std::uint32_t faults_in_a_recovery = 0;
  /// For the recoveries in one-order, and for those in each other world.
  std::uint64_t recoveries_on_one_order = 0;
  std::uint64_t recoveries_elsewhere = 0;
  /// How many seeds generate workloads for two consumers, and how many for three threads.
  std::uint32_t seeds_for_consumers = 0;
  std::uint32_t seeds_for_threads = 0;
  std::uint64_t each_seed = 0;
};

constexpr Budget budget_for(Effort effort) {
  constexpr std::array<Budget, 3> budgets{{{2, 10'000, 0, 1, 0, 30'000},
                                           {2, 300'000, 30'000, 2, 1, 150'000},
                                           {3, 5'000'000, 1'000'000, 12, 6, 1'000'000}}};
  return budgets.at(index(effort));
}

}  // namespace idemsim::studies

template <>
inline constexpr auto idemsim::harness::names<idemsim::studies::Effort> =
    idemsim::harness::spellings("quick", "normal", "deep");
