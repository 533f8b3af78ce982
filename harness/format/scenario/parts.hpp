// The readers of a scenario's workload, script and strategy, and the checks of its Kafka settings.
// Call `read_settings` before any of them.
#pragma once

#include <string>
#include <vector>

#include "harness/format/json/value.hpp"
#include "harness/spec/scenario.hpp"

namespace idemsim::harness {

void read_workload(const Value& workload, Scenario& scenario);
/// Call this after `read_workload`. It also adds the consumers that the script starts.
void read_script(const Value& script, Scenario& scenario);
/// Throws an InputError if no order has this id.
PaymentId read_order_id(const Value& value, const Workload& workload);
/// Reads "topics", "applications" and "effects". Call this once the scenario has its strategy.
void read_pipeline(const Value& root, Scenario& scenario, std::vector<std::string>& warnings);
/// Adds the outbox relay to the consumers. Returns false if a member is already named "relay".
bool add_relay(Scenario& scenario);

const strategies::BuiltIn& read_strategy_name(const Value& name);
/// Returns the catalogue's name for a built-in strategy, or the name of a loaded Lua handler.
std::string strategy_name(const Value& strategy);
Strategy read_strategy(const Value& strategy, const Scenario& scenario);

/// The keys of `client` that belong to another kind of client.
std::vector<std::string_view> keys_foreign_to(kafka::ClientKind kind);
/// The keys of `consumer` that KIP-848 leaves to the broker.
std::vector<std::string_view> keys_of_the_classic_protocol();
/// Derives enable.auto.commit, and refuses the settings that a real client or broker would refuse.
void check_kafka_settings(const Value& root, Scenario& scenario,
                          std::vector<std::string>& warnings);

}  // namespace idemsim::harness
