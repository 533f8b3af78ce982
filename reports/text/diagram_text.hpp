#pragma once

#include <string>

#include "reports/story/diagram.hpp"

namespace idemsim::reports {

/// The steps of a diagram as a timeline for a terminal.
std::string diagram_text(const Diagram& diagram);

}  // namespace idemsim::reports
