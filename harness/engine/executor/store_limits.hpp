// A handler that keeps adding rows or keys, as a job does through weeks of simulated time, would
// use up the machine's memory. Such a run is refused once a store is past `limits::stored_bytes`.
#pragma once

#include <optional>

#include "harness/engine/world/world.hpp"

namespace idemsim::harness {

/// The first store that holds too much, if any does. It is quick enough to ask after every event.
std::optional<Service> overfull_store(const World& world, database::Storage& rows);

/// Throws an InputError. `line` is that of the handler's last call, or zero.
[[noreturn]] void refuse_overfull_store(const Scenario& scenario, Service store, int line, Time at);

}  // namespace idemsim::harness
