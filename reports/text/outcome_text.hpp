#pragma once

#include <string>

#include "studies/trials/trial_result.hpp"

namespace idemsim::reports {

/// The mark in a cell of a matrix: "ok", "-", "?", "n/a", "DBL", "D+L" and so on.
std::string mark_of(const studies::Outcome& outcome);
/// The same in words, such as "safe" or "double charge and lost order".
std::string outcome_text(const studies::Outcome& outcome);

}  // namespace idemsim::reports
