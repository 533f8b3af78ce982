// The real time. The time of the world, in which a script runs, follows a MovedClock instead.
#pragma once

#include <chrono>

namespace idemsim::live {

using Clock = std::chrono::steady_clock;

}  // namespace idemsim::live
