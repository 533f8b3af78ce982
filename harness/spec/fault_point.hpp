// A fault point is a moment of a run at which a search may add a fault: just before a call leaves a
// consumer, or just before its reply arrives.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "harness/spec/run_state.hpp"
#include "harness/spec/scenario.hpp"

namespace idemsim::harness {

/// Whether the calls of this operation have fault points.
constexpr bool is_searched(Operation operation) { return info_of(operation).searched; }

struct ConsumerStatus {
  bool alive = false;
  /// It is running and has not been told to stop, or it will be started again.
  bool staying = false;
};

/// The state at a point is taken after the script's steps that match the point have fired.
struct FaultPoint {
  /// Matches this point and no other point of the run.
  Trigger trigger;
  /// How many points the run had passed before this one.
  std::uint64_t number = 0;
  Time at;
  ConsumerId caller{};
  /// As `CallSite::thread`.
  std::uint32_t thread = 0;
  /// False if the process that made the call has died since.
  bool caller_waits = false;
  /// How many calls of the same operation the handler had already made in this delivery.
  std::uint32_t ordinal = 0;
  /// The order that the call is about, or else the last order that any call was about.
  std::optional<PaymentId> order;
  kafka::Generation generation{};
  /// How many of the script's steps have fired so far.
  std::uint32_t steps_fired = 0;
  bool transaction_open = false;
  /// The call is a further statement of a transaction, by a handler that has not read the clock.
  bool continues_a_transaction = false;
  /// This is a request that directly follows the same consumer's last reply, which is a recorded
  /// point too. Nothing outside that consumer can have changed between the two.
  bool follows_own_reply = false;
  /// This is a call of the handler, and the same consumer has done nothing but make such calls
  /// since one of their replies, which is a recorded point less than half a second earlier.
  bool closely_follows_a_handler_call = false;
  /// A hash of how the handler has come to this call, of what has been stored and charged for the
  /// order, and of how far the other deliveries are. It leaves out the ids, the time and the faults
  /// so far, so unlike `state` it does not prove that two runs go on alike. It is zero unless
  /// `PlayOptions::record_behaviour` asks for it.
  std::uint64_t situation = 0;
  /// Set at a quiet point, if `PlayOptions::state_horizon` asks for it.
  std::optional<RunState> state;
  /// The run has jumped over retries, so `trigger` fits only a run that does the same.
  bool after_a_skip = false;
  /// Indexed by consumer.
  std::vector<ConsumerStatus> consumers;
};

}  // namespace idemsim::harness
