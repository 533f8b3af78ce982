// Finds out whether this service follows the moved clock, before any order depends on that.
#pragma once

#include <string>

#include "live/executor/real_world.hpp"

namespace idemsim::live {

/// Call it once the group is stable. It steps through most of a session timeout, and returns
/// nothing if each instance has sent its heartbeats meanwhile. Otherwise it leaves the clock in
/// real time, and returns the cause as a clause about the service.
std::string try_the_clock(RealWorld& real);

}  // namespace idemsim::live
