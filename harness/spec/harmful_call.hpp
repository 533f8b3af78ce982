// A call that may be the cause of a failure. The violation itself often shows much later, as when a
// redelivery finds a key that was written too early.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "models/ledger/events.hpp"

namespace idemsim::harness {

/// A call of a handler, or its write as the server carried it out.
struct TracedCall {
  Time at;
  sim::HostId host{};
  PaymentId order{};
  Operation operation{};
  std::string key;
  int line = 0;
  std::uint32_t application = 0;
  CallData data;
};

struct HarmfulCall {
  enum class Kind : std::uint8_t {
    // An order is not finished. `other` is the later call that finds what `call` has written.
    written_too_early,
    kept_after_a_rollback,
    left_behind,
    /// `call` finds what `other` has written for another order.
    key_of_another_order,
    error_swallowed,
    send_not_awaited,
    /// `call` is the first write of a job after `other`, the order's own.
    job_moves_on,

    // Something is done again. `other` is the later call that finds nothing.
    deleted,
    expired,
    lost_by_its_server,
    /// `call` reads from the replica, which lacks the write `other`.
    stale_read,
    /// `other` is the same call of the first attempt.
    key_changes,
    key_forgotten,
    /// `other`, if there is one, is the rollback that has removed the row that the repeat looks
    /// for.
    no_key,
    /// `call` finds what `other` has written for the order, and the handler goes on all the same.
    found_and_ignored,
    /// `call` finds nothing for a cancellation, which is then acknowledged before its payment
    /// comes.
    cancels_nothing,

    // An invariant does not hold. `other` is the write that is lost, or the one before.
    overwrites_unseen,
    unlocks_too_early,
    last_write,
  };

  Kind kind{};
  TracedCall call;
  std::optional<TracedCall> other;
};

}  // namespace idemsim::harness
