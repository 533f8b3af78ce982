#pragma once

#include <span>
#include <string>

#include "harness/check.hpp"

namespace idemsim::reports {

/// Such as "line 9, inbox: expected safe; got double-charge".
std::string expected_and_got(const harness::Checked& check);

/// The output of `idemsim check`: a line for each file, each failed expectation, and the totals.
std::string check_text(std::span<const harness::Checked> checks);

}  // namespace idemsim::reports
