// One order with no fault, which shows whether the service works here at all.
#pragma once

#include "live/executor/session.hpp"

namespace idemsim::live {

/// `settings` with only that order, and with no script.
Case case_without_faults(harness::Scenario settings, const Payment& order,
                         const ServiceFile& service);

/// Tells the user which calls the service made for the order.
void show_calls(const Plan& plan, const PlayedCase& played);

/// Throws an InputError that says what was seen, unless the order has had each of its effects, or
/// the run was interrupted. From then on, the calls that the order caused are not taken for a
/// job's.
void require_its_effects(Session& session, const PlayedCase& played);

}  // namespace idemsim::live
