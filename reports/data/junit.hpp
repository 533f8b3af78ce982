// JUnit's XML, as CI systems read it. It holds no durations, so the output is repeatable.
#pragma once

#include <span>
#include <string>

#include "reports/documents/verify_document.hpp"
#include "studies/check.hpp"
#include "studies/compare/comparison.hpp"

namespace idemsim::reports {

/// A suite for each file, and a case for each expectation.
std::string check_junit(std::span<const studies::Checked> checks);

/// A suite for each scenario and charge. A violation fails, and an inconclusive cell is skipped.
std::string comparison_junit(const studies::Comparison& comparison);

/// A case for each finding, which fails unless the finding is a limit. A safe handler also has a
/// case that passes, and an inconclusive search has one that is an error.
std::string verify_junit(const VerifyDocument& document);

}  // namespace idemsim::reports
