// Looks for a change of handler, of settings or of both with which the verification comes out safe.
#pragma once

#include <optional>
#include <string>

#include "studies/verify/world_search.hpp"

namespace idemsim::studies {

/// The name of the shipped handler that passes with this kind of charge.
std::string safe_handler_for(ChargeKind charge);

/// The request with the shipped handler for its kind of charge in place of its own.
VerifyRequest with_safe_handler(VerifyRequest request, ChargeKind charge);

/// `findings` are the request's own. Each candidate is given the whole main search.
std::optional<Fix> find_fix(const VerifyRequest& request, std::span<const VerifyFinding> findings,
                            const VerifyControl& control);

}  // namespace idemsim::studies
