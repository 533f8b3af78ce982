// What a consumer is given: its environment and its records. docs/live.md describes both.
#pragma once

#include <array>

#include "harness/spec/scenario.hpp"
#include "live/servers/servers.hpp"

namespace idemsim::live {

/// The ports of one consumer's proxies, indexed by Service.
using ProxyPorts = std::array<std::uint16_t, 4>;

EnvironmentVariables consumer_environment(const harness::Scenario& scenario,
                                          harness::ConsumerId consumer, const ProxyPorts& ports,
                                          const Postgres& database);

std::string record_value(const Payment& payment, std::uint32_t resend_number);

/// Finds the payment whose id is in a record's value or in the body of a charge request.
std::optional<PaymentId> payment_in(std::string_view value, const Workload& workload);

}  // namespace idemsim::live
