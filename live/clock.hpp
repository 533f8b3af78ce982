// The one source of real time in live/. The time of the world, in which a script runs, follows it
// from the moment when the group is first stable.
#pragma once

#include <chrono>

namespace idemsim::live {

using Clock = std::chrono::steady_clock;

}  // namespace idemsim::live
