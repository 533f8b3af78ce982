// The scenario files of this folder, built into the program.
#pragma once

#include <span>

#include "base/embedded.hpp"

namespace idemsim::scenarios {

/// The main scenarios have no folder.
std::span<const Embedded> embedded();

}  // namespace idemsim::scenarios
