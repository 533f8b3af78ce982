// Simulated time: whole microseconds since the start of a run.
#pragma once

#include <chrono>

namespace idemsim {

using Duration = std::chrono::microseconds;

/// A clock type of its own, so that mixing simulated and real times is a compile error.
struct VirtualClock {};
using Time = std::chrono::time_point<VirtualClock, Duration>;

}  // namespace idemsim
