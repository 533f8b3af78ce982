#pragma once

#include <string>

#include "reports/text/outcome_text.hpp"

namespace idemsim::reports {

/// For each kind of charge, which strategies did best and the whole matrix; then the legend.
std::string matrix_text(const Matrix& comparison);

}  // namespace idemsim::reports
