#pragma once

#include <string>

#include "harness/compare.hpp"

namespace idemsim::reports {

/// For each kind of charge, which strategies did best and the whole matrix; then the legend.
std::string matrix_text(const harness::Comparison& comparison);

}  // namespace idemsim::reports
