// The readers of a scenario's structured parts. Each relies on the plain settings having been read.
#pragma once

#include <string>
#include <vector>

#include "harness/format/json/value.hpp"
#include "harness/spec/scenario.hpp"

namespace idemsim::harness {

void read_workload(const Value& workload, Scenario& scenario);
/// Needs the workload. Adds the consumers that the script starts.
void read_script(const Value& script, Scenario& scenario);
/// Refuses a name that is no order's id.
PaymentId read_order_id(const Value& value, const Workload& workload);
/// Gives the name "relay" its place among the consumers. False if a member has that name.
bool add_relay(Scenario& scenario);

const strategies::BuiltIn& read_strategy_name(const Value& name);
/// Of a built-in strategy as the catalogue spells it, or of a handler that has been read in.
std::string strategy_name(const Value& strategy);
Strategy read_strategy(const Value& strategy, const Scenario& scenario);

/// The keys of `client` that belong to another kind of client.
std::vector<std::string_view> keys_foreign_to(kafka::ClientKind kind);
/// The keys of `consumer` that KIP-848 leaves to the broker.
std::vector<std::string_view> keys_of_the_classic_protocol();
/// Settles auto-commit, and refuses what a real client or broker would.
void check_kafka_settings(const Value& root, Scenario& scenario,
                          std::vector<std::string>& warnings);

}  // namespace idemsim::harness
