// Looks for a change of handler, of settings or of both with which the verification comes out safe.
#pragma once

#include <string>

#include "studies/verify/subject.hpp"

namespace idemsim::studies {

/// The name of the shipped handler that passes with this kind of charge.
std::string safe_handler_for(ChargeKind charge);

/// Gives the findings of `done` their fixes. If that is interrupted or fails, the rest of `done`
/// stays as it is, and `fix_search_ended` says why.
void add_fixes(const Subject& subject, const VerifyControl& control, Verification& done);

}  // namespace idemsim::studies
