// A sweep for a terminal, and the sentences that the other formats share with it.
#pragma once

#include <string>
#include <vector>

#include "studies/sweep.hpp"

namespace idemsim::reports {

std::string title_of(const studies::Sweep& sweep);
/// The figures that differ by more than 5% between points, the most important first.
std::vector<const studies::Figure*> changing_figures(const studies::Sweep& sweep);
/// Where the outcome changes. If it never does, what it is, and where a figure changes most. Each
/// text completes a sentence that begins with "At".
std::vector<std::string> turning_points(const studies::Sweep& sweep);
/// Such as "double charge in 3 of 5".
std::string outcome_at(const studies::Sweep& sweep, const studies::TrialResult& point);
/// Such as "with database.iops=100". Empty if only one setting is varied.
std::string line_of(const studies::Sweep& sweep, const studies::TrialResult& point);
std::string caveat_of(const studies::Sweep& sweep);

std::string sweep_text(const studies::Sweep& sweep);

}  // namespace idemsim::reports
