// The faults that a search tries in one world, each with its length.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "harness/search/fault_set.hpp"

namespace idemsim::harness {

/// A timeout, TTL or key retention that a timed fault may outlast.
struct TimeLimit {
  std::string_view name;
  Duration length{};
  /// Only a pause, or a fault of this service, can make it run out. Any fault can, if empty.
  std::optional<Service> service;
  /// It runs on while a crashed process is down.
  bool outlives_a_crash = false;

  friend bool operator==(const TimeLimit&, const TimeLimit&) = default;
};

struct Fault {
  /// A place in `fault_kinds()`.
  std::size_t kind = 0;
  /// For a crash, the time until the restart.
  Duration duration{};
  sim::Outage mode = sim::Outage::refuse;
  bool new_event_id = false;
  std::uint32_t broker = 0;
  /// How far behind the replica of a failover is.
  Duration lag = std::chrono::milliseconds(1);

  Action action() const { return fault_kinds()[kind].action; }
  std::optional<Service> service() const { return fault_kinds()[kind].service; }
  friend bool operator==(const Fault&, const Fault&) = default;
};

struct Alphabet {
  /// In order of kind, then of length. A service that the strategy does not use has none.
  std::vector<Fault> faults;
  /// The limits that no fault outlasts, because faults were kept shorter.
  std::vector<TimeLimit> out_of_reach;

  friend bool operator==(const Alphabet&, const Alphabet&) = default;
};

/// A timed fault comes in a short length, one just past each limit that it can affect, and one past
/// their sum. If any of those would be longer than `longest`, that takes their place.
Alphabet alphabet_for(const Scenario& world, const Usage& usage, const FaultSet& kinds,
                      std::optional<Duration> longest);

bool uses(const Scenario& world, const Usage& usage, Service service);

}  // namespace idemsim::harness
