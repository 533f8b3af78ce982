#pragma once

#include <span>
#include <string>

#include "harness/check.hpp"

namespace idemsim::reports {

/// Such as "line 9, inbox: expected safe; got double-charge".
std::string expected_and_got(const harness::Checked& check);

/// A line for each file, each unmet expectation in full, and the totals.
std::string check_text(std::span<const harness::Checked> checks);

}  // namespace idemsim::reports
