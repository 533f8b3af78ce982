// The findings of `verify` as SARIF 2.1.0, with which a code host shows each on its line.
#pragma once

#include <string>

#include "reports/documents/verify_document.hpp"

namespace idemsim::reports {

/// Limits are left out, since no line is to blame for them.
std::string verify_sarif(const VerifyDocument& document);

}  // namespace idemsim::reports
