// Checks a handler with no hint from the user. It searches a set of small worlds, tells the
// failures apart by their cause and their place in the handler, shrinks each, and looks for a fix.
#pragma once

#include <string>

#include "harness/config/import/import.hpp"
#include "studies/verify/verification.hpp"

namespace idemsim::studies {

/// Throws an InputError for a handler that does not load, has a bug in its Lua that shows with no
/// fault, or never returns, and for a setting that would change the worlds' orders, consumers or
/// scripts.
Verification verify(VerifyRequest request, const VerifyControl& control);

/// The command line that makes this request.
std::string verify_command(const VerifyRequest& request);

/// Puts the file's settings before those that the request has, and notes what was not understood.
void add_config(VerifyRequest& request, const harness::config::Import& config);

/// Sets what the request is to verify: a handler, or the applications of a scenario. A scenario's
/// settings go before those that the request has.
void set_subject(VerifyRequest& request, const std::string& operand);

}  // namespace idemsim::studies
