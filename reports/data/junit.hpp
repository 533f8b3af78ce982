// JUnit's XML, as CI systems read it. It holds no times, since those would be the wall clock's.
#pragma once

#include <span>
#include <string>

#include "reports/text/outcome_text.hpp"
#include "studies/check.hpp"

namespace idemsim::reports {

/// A suite for each file, and a case for each expectation.
std::string check_junit(std::span<const harness::Checked> checks);

/// A suite for each scenario and charge. A violation fails, and an inconclusive cell is skipped.
std::string comparison_junit(const Matrix& comparison);

}  // namespace idemsim::reports
