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

  friend bool operator==(const TimeLimit&, const TimeLimit&) = default;
};

struct Fault {
  /// A place in `fault_kinds()`.
  std::size_t kind = 0;
  Duration duration{};
  sim::Outage mode = sim::Outage::refuse;
  bool new_event_id = false;

  Action action() const { return fault_kinds()[kind].action; }
  std::optional<Service> service() const { return fault_kinds()[kind].service; }
  friend bool operator==(const Fault&, const Fault&) = default;
};

struct Alphabet {
  /// In order of kind, then of length. A service that the strategy does not use has none.
  std::vector<Fault> faults;
  /// In order of length.
  std::vector<TimeLimit> limits;
  /// Those that no fault outlasts, because faults were kept shorter.
  std::vector<TimeLimit> out_of_reach;

  friend bool operator==(const Alphabet&, const Alphabet&) = default;
};

/// A timed fault comes in a short length, one just past each limit that it can affect, and one past
/// their sum. Limits that a fault of `longest` would not outlast are left out of both.
Alphabet alphabet_for(const Scenario& world, const Usage& usage, const FaultSet& kinds,
                      std::optional<Duration> longest);

bool uses(const Scenario& world, const Usage& usage, Service service);
Duration just_past(Duration limit);

}  // namespace idemsim::harness
