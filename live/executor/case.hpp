// A case is a scenario's orders and script, played on servers and consumers that are already up.
#pragma once

#include "harness/spec/result.hpp"
#include "harness/spec/scenario.hpp"
#include "live/clock/pace.hpp"
#include "live/stacks/call_stack.hpp"
#include "live/traffic/call.hpp"
#include "live/traffic/trial_change.hpp"
#include "models/ledger/events.hpp"

namespace idemsim::live {

/// How a run ended. A simulated run and a real one agree if all of this is equal.
struct EndState {
  harness::RunResult result;
  /// How often each payment was charged.
  std::vector<std::uint32_t> charges;
  /// Each partition's committed offset, counted from the case's first record.
  std::vector<std::optional<Offset>> offsets;
  /// The coordinator refused a commit for its old generation or epoch. That depends on timing, so
  /// only a comparison that allows for many timings looks at it.
  bool had_an_outdated_commit = false;
  /// How many records of each payment a read_committed reader sees in the scenario's output
  /// topics. Empty if it has none.
  std::vector<std::uint32_t> outputs;
  /// Why it is not known whether each order has had its effects, as a clause. Mostly empty.
  std::string unjudged;

  bool agree_with(const EndState& other) const {
    return result.verdict == other.result.verdict &&
           result.violations() == other.result.violations() && result.fates == other.result.fates &&
           result.metrics.at_end.dead_letters == other.result.metrics.at_end.dead_letters &&
           charges == other.charges && offsets == other.offsets && outputs == other.outputs;
  }
};

/// A quiet consumer may only be waiting: to retry, to reach a store, or to commit. So a case is
/// over only once the consumers have been quiet for a second, and then for this long.
struct Patience {
  Duration always{};
  /// The first is added while a record is uncommitted, or its commit unanswered. The second is
  /// added while an order lacks an effect.
  Duration if_uncommitted{};
  Duration if_lacking{};
  /// Added while a step has not fired, since its call is made by a job or after a timer.
  Duration if_unfired{};
};

/// A moment of a case at which a fault could have struck.
struct SeenPoint {
  harness::Trigger trigger;
  /// As `Call::place` and `Call::text`.
  std::uint64_t place = 0;
  std::string call;
  bool follows_a_fault = false;
  /// As in the Call.
  CallKey key = 0;
  bool is_a_jobs = false;
  bool is_uncommitted = false;
  // These two are not stored.
  CallDetails details;
  Time at;
};

/// The call of a case at which the calling thread's stack is to be taken.
struct CallToHold {
  /// The same call in an earlier play of the case.
  SeenPoint earlier;
  /// Which of the calls that are like it, counted from 1.
  std::uint32_t nth = 1;

  bool is_like(const SeenPoint& point) const {
    return point.place == earlier.place && point.trigger.phase == earlier.trigger.phase &&
           point.trigger.order == earlier.trigger.order &&
           point.follows_a_fault == earlier.follows_a_fault;
  }
};

struct Case {
  /// Its orders must have ids that no earlier case has used.
  harness::Scenario scenario;
  Patience patience;
  /// If false, other cases may be open too, so its faults must strike only its own calls.
  bool is_alone = true;
  Pace pace = Pace::fine();
  /// Real members get their partitions in an order that depends on their random ids. If this is
  /// set, the script and the story use this name for whichever consumer owns the first order.
  std::optional<harness::ConsumerId> first_owner;
  /// The caller's own number for the case.
  std::size_t number = 0;
  /// The trace also gets the lines of the service's log that name the case's orders.
  bool reads_the_log = false;
  std::optional<CallToHold> call_to_hold;
  TrialChange trial_change;
};

/// An effect that one order had too often or too seldom.
struct WrongEffect {
  PaymentId order{};
  std::string name;
  std::uint32_t count = 0;
};

/// The times, orders, steps and consumers in here are those of the case's own scenario.
struct PlayedCase {
  Case played;
  EndState state;
  std::vector<WrongEffect> wrong_effects;
  std::vector<Trace::Entry> trace;
  std::vector<SeenPoint> points;
  harness::GroupSnapshot group_at_start;
  /// The number that the real world gave to the first order.
  std::uint32_t first_order = 0;
  /// Where the clock leapt, before the last event of the trace.
  std::vector<Leap> leaps;
  /// How long a client waited before it gave up on a call, if one did.
  Timeout timeout;
  /// The service still waited for a dropped call at the end. What it does once that connection is
  /// reset is no part of the case.
  bool has_left_a_call_hanging = false;
  /// Set if the service has made the `Case::call_to_hold`.
  std::optional<CallStack> stack;
};

}  // namespace idemsim::live
