// A diagram as an SVG picture, and as Mermaid source.
#pragma once

#include <string>

#include "reports/story/diagram.hpp"

namespace idemsim::reports {

std::string diagram_svg(const Diagram& diagram, const std::string& title);
std::string diagram_mermaid(const Diagram& diagram, const std::string& title);

}  // namespace idemsim::reports
