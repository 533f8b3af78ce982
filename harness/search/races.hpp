// One seed gives one order of the calls of different threads, consumers and jobs. A search reaches
// the other orders by holding one call back until a call of another thread has been answered.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "harness/spec/fault_point.hpp"

namespace idemsim::harness {

/// How many of the other threads' calls one request is made to wait for, one after another.
inline constexpr std::size_t most_races_of_a_call = 8;

/// The times, none of them above `longest`, for which to hold back the first of `points`. That is a
/// request, and the others are the points that the run passed after it.
std::vector<Duration> holds_for(std::span<const FaultPoint> points, Duration longest);

}  // namespace idemsim::harness
