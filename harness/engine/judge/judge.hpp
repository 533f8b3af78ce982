// Turns the ledger and the log into a verdict.
#pragma once

#include "harness/engine/world/world.hpp"
#include "harness/spec/result.hpp"

namespace idemsim::harness {

struct Circumstances {
  Ending ending{};
  bool step_unfired = false;
  /// Polled by a live consumer, and not yet dealt with.
  kafka::Positions in_progress;
  /// The order to make the result's focus, in place of the most telling one.
  std::optional<PaymentId> follow;
};

/// Fills in everything that follows from the orders' fates.
RunResult judge(const World& world, const Circumstances& circumstances);

/// The same, with a log and committed offsets that are not the world's own.
using Committed = std::function<std::optional<Offset>(Partition)>;
RunResult judge(const World& world, const Circumstances& circumstances, const kafka::Log& log,
                const Committed& committed);

}  // namespace idemsim::harness
