// The result of `verify` for a terminal, and the sentences that its other formats share.
#pragma once

#include <string>
#include <vector>

#include "reports/documents/verify_document.hpp"

namespace idemsim::reports {

std::string verify_text(const VerifyDocument& document);

/// Such as "double-charge, caused by the handler".
std::string finding_title(const VerifyDocument::Finding& finding);
/// Such as "com/acme/PaymentListener.java:42", for a finding that has a file.
std::string source_place(const VerifyDocument::Finding& finding);

/// The distinct fixes of the findings: at most one for the settings, and then one for the handler.
std::vector<studies::Fix> fixes_in(const VerifyDocument& document);
/// The fix's description, and what was seen with it.
std::string fix_sentence(const studies::Fix& fix);
/// That sentence, the code to write and the command, for a terminal.
std::string fix_text(const studies::Fix& fix);

/// Sentences on what a verdict leaves unsaid: which faults park an order, what Spring's default
/// error handler would do, which lines no run reached, and why there is no fix.
std::vector<std::string> notes_on(const studies::Verification& result);

/// The command that verifies again, and writes each finding as a scenario file.
std::string saving_command(const VerifyDocument& document);

/// `Fix::diff` with no control characters, and no line break at its end.
std::string diff_to_show(const studies::Fix& fix);

inline constexpr std::string_view other_ways_heading = "The same cause also shows in these ways:";
/// A sentence for each of the first `most`, and one that counts the rest.
std::vector<std::string> other_ways_of(const VerifyDocument::Finding& finding,
                                       std::size_t most = 20);

}  // namespace idemsim::reports
