// A search's alphabet is the list of faults that it builds scripts from. Each entry is a kind of
// fault with all its arguments but the point, such as "Redis refuses connections for 61s".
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
  /// If set, only a pause or a fault of this service can make the limit run out.
  std::optional<Service> service;
  /// The limit keeps running while a crashed process is down, as a TTL does.
  bool outlives_a_crash = false;

  friend bool operator==(const TimeLimit&, const TimeLimit&) = default;
};

struct Fault {
  /// A position in `fault_kinds()`.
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

/// Whether the strategy has been seen to call the service. Every strategy uses Kafka.
bool uses(const Scenario& world, const Usage& usage, Service service);

}  // namespace idemsim::harness
