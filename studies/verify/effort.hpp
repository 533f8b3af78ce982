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
  /// The budget of each of those seeds.
  std::uint64_t each_seed = 0;
};

constexpr Budget budget_for(Effort effort) {
  constexpr auto budgets = std::to_array<Budget>({
      {.faults_in_a_recovery = 2,
       .recoveries_on_one_order = 10'000,
       .seeds_for_consumers = 1,
       .each_seed = 30'000},
      {.faults_in_a_recovery = 2,
       .recoveries_on_one_order = 300'000,
       .recoveries_elsewhere = 30'000,
       .seeds_for_consumers = 2,
       .seeds_for_threads = 1,
       .each_seed = 150'000},
      {.faults_in_a_recovery = 3,
       .recoveries_on_one_order = 5'000'000,
       .recoveries_elsewhere = 1'000'000,
       .seeds_for_consumers = 12,
       .seeds_for_threads = 6,
       .each_seed = 1'000'000},
  });
  return budgets.at(index(effort));
}

}  // namespace idemsim::studies

template <>
inline constexpr auto idemsim::harness::names<idemsim::studies::Effort> =
    idemsim::harness::spellings("quick", "normal", "deep");
