// Works out each order's fate from the ledger and the Kafka logs, and asks the checkers for a
// verdict.
#pragma once

#include <functional>
#include <optional>

#include "harness/engine/world/world.hpp"
#include "harness/spec/result.hpp"

namespace idemsim::harness {

/// What the judge needs to know of how the run ended.
struct EndOfRun {
  Ending ending{};
  /// A step of the script never fired.
  bool step_unfired = false;
  /// The script has steps, and none of them had any effect.
  bool script_had_no_effect = false;
  /// The orders that a running consumer has polled and not yet finished with.
  std::vector<PaymentId> in_progress;
  /// The order to make `RunResult::focus`. If empty, the judge picks the most telling one.
  std::optional<PaymentId> follow;
  std::vector<std::string> broken_invariants;
  /// The message of the Lua error that ended the run, or the check of its invariants.
  std::optional<std::string> lua_error;
};

/// Fills in the parts of the result that follow from the orders' fates.
RunResult judge(const World& world, const EndOfRun& end);

/// The same for a run on real servers, whose log and committed offsets are not the world's own.
using CommittedOffsets = std::function<std::optional<Offset>(Partition)>;
RunResult judge(const World& world, const EndOfRun& end, const kafka::Log& log,
                const CommittedOffsets& committed);

}  // namespace idemsim::harness
