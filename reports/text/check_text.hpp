#pragma once

#include <span>
#include <string>

#include "studies/check.hpp"

namespace idemsim::reports {

/// Such as "line 9, inbox: expected safe; got double-charge". The expectation of
/// --expect safe has no line, and an inconclusive run is then given its reason.
std::string expected_and_got(const studies::Checked& check);

/// The command that plays the check's run again.
std::string replay_command(const studies::Checked& check);

/// The output of `idemsim check`: a line for each file, each failed expectation, and the totals.
std::string check_text(std::span<const studies::Checked> checks);

}  // namespace idemsim::reports
