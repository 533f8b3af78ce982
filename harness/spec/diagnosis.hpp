// How an order came to show a violation, and where in the handler. Two failures with the same
// diagnosis are taken to be the same bug.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "models/ledger/events.hpp"

namespace idemsim::harness {

struct Diagnosis {
  enum class Kind : std::uint8_t {
    /// double-charge
    charged_again,
    /// lost-order
    acknowledged_uncharged,
    skipped_by_error_handler,
    committed_unfinished,
    lost_by_database,
    /// stall
    keeps_failing,
    keeps_retrying_later,
    never_returns,
    group_stuck,
    /// rejected-order
    parked,
    dead_lettered,
    /// double-charge
    refunded_wrongly,
    charged_after_cancellation,
    /// lost-order or missing-effect
    dropped_after_a_fence,
    cut_off_by_an_election,
    skipped_by_an_offset_reset,
    /// repeated-effect
    effect_repeated,
    /// broken-invariant
    invariant_broken,
    /// lua-error
    lua_error,
  };

  /// A call of the handler, and how it ended.
  struct Call {
    Operation operation{};
    int line = 0;
    bool failed = false;
    event::CallEnded::Found found{};

    friend bool operator==(const Call&, const Call&) = default;
  };

  Kind kind{};
  /// The line of the charge, the return or the error. Zero unless the handler is in Lua.
  int line = 0;
  /// The last call before that line, in the same delivery. It tells apart the paths to one line.
  std::optional<Call> after;
  /// The error that the handler raised, for the kinds that have one.
  std::optional<Error> error;
  /// The application whose handler the lines are in.
  std::uint32_t application = 0;
  /// The name of the effect or the invariant, if the violation is about one.
  std::string subject;

  friend bool operator==(const Diagnosis&, const Diagnosis&) = default;
};

}  // namespace idemsim::harness
