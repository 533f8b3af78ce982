// Reads what a run's servers hold, without changing them.
#pragma once

#include "harness/engine/world/world.hpp"
#include "harness/spec/order_snapshot.hpp"

namespace idemsim::harness {

GroupSnapshot snapshot_of(const kafka::Subscription& subscription);
OrderSnapshot order_snapshot_of(World& world, PaymentId order, const std::set<std::string>& keys);

}  // namespace idemsim::harness
