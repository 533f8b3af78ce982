// The result of `verify` for a terminal, and the sentences that its other formats share.
#pragma once

#include <string>
#include <vector>

#include "reports/documents/verify_document.hpp"

namespace idemsim::reports {

std::string verify_text(const VerifyDocument& document);

/// Such as "double-charge, caused by the handler".
std::string finding_title(const VerifyDocument::Finding& finding);

/// The findings share one fix. Returns null if there is none.
const studies::Fix* fix_in(const VerifyDocument& document);

/// Sentences on what a verdict leaves unsaid: which faults park an order, what Spring's default
/// error handler would do, and which lines no run reached.
std::vector<std::string> notes_on(const studies::Verification& result);

/// The command that verifies again, and writes each finding as a scenario file.
std::string saving_command(const VerifyDocument& document);

}  // namespace idemsim::reports
