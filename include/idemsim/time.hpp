// Simulated time: whole microseconds since the start of a run.
#pragma once

#include <chrono>

namespace idemsim {

using Duration = std::chrono::microseconds;

/// Keeps simulated instants apart from those of any real clock.
struct VirtualClock {};
using Time = std::chrono::time_point<VirtualClock, Duration>;

}  // namespace idemsim
