// The moments of a run at which a search may add a fault.
#pragma once

#include <cstdint>
#include <functional>

#include "harness/spec/scenario.hpp"

namespace idemsim::harness {

constexpr bool is_searched(Operation operation) { return info_of(operation).searched; }

struct Presence {
  bool alive = false;
  /// It is running and means to go on, or it will be started again.
  bool staying = false;
};

/// Before or after one call, once the steps that match it have fired.
struct FaultPoint {
  /// Matches this point and no other.
  Trigger trigger;
  ConsumerId caller{};
  /// False if the process that made the call has died.
  bool caller_waits = false;
  /// How many calls of its kind the handler had made on this delivery.
  std::uint32_t ordinal = 0;
  Time at;
  /// The call's order, or else the last one that a call was about.
  std::optional<PaymentId> order;

  kafka::Generation generation{};
  /// How many of the script's steps have fired so far.
  std::uint32_t steps_fired = 0;
  bool transaction_open = false;
  /// Valid while the point is being looked at.
  const std::function<Presence(ConsumerId)>& presence;
};

/// It may append steps with the point's trigger to the script of the scenario that is being played.
/// They fire at once, just as they would if the scenario were played again.
using Lookout = std::function<void(const FaultPoint&)>;

}  // namespace idemsim::harness
