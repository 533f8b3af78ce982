#pragma once

#include <string>

#include "studies/trials/figures.hpp"

namespace idemsim::reports {

/// A value with its unit, such as "1.5 s" or "0.97 MB".
std::string figure_text(const studies::Figure& figure, double value);
std::string median_text(const studies::Figure& figure, const studies::Spreads& spreads);
/// Such as "12 to 15". Empty if the seeds agree.
std::string range_text(const studies::Figure& figure, const studies::Spreads& spreads);

}  // namespace idemsim::reports
