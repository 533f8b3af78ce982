// The worlds that `verify` searches, in the simulator and on real servers. Each is one file in
// worlds/, whose description says why it is there.
#pragma once

#include <span>

#include "base/embedded.hpp"

namespace idemsim::harness {

std::span<const Embedded> world_files();

}  // namespace idemsim::harness
