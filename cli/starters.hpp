#pragma once

#include <span>

#include "base/embedded.hpp"

namespace idemsim::cli {

/// The files in starters/.
std::span<const Embedded> starters();

}  // namespace idemsim::cli
