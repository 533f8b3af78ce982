// What a consumer is given: its environment and its records. docs/reference/live.md describes both.
#pragma once

#include <map>

#include "harness/spec/scenario.hpp"
#include "live/servers/database_server.hpp"
#include "live/service/service_file.hpp"

namespace idemsim::live {

/// The ports of one consumer's proxies, by their `ServerKind::key`.
using ProxyPorts = std::map<std::string_view, std::uint16_t>;

/// The values of {bootstrap_servers}, {jdbc_url} and the rest for one consumer.
Placeholders addresses_for(const harness::Scenario& scenario, harness::ConsumerId consumer,
                           const ProxyPorts& ports, const DatabaseServer& database);

/// The contract's variables, and then those of the service file.
EnvironmentVariables consumer_environment(const harness::Scenario& scenario,
                                          const ServiceFile& service,
                                          const Placeholders& addresses);

/// Takes out the consumer properties that a client refuses under group.protocol=consumer.
void remove_classic_settings(EnvironmentVariables& variables);

/// The value of a malformed record is this text and the payment's id.
inline constexpr std::string_view malformed_prefix = "not JSON: ";
std::string record_value(const Payment& payment, std::uint32_t resend_number);

}  // namespace idemsim::live
