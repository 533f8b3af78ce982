// What `idemsim live` shows: a run on real servers, beside the same scenario in the simulator.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "harness/spec/result.hpp"
#include "models/ledger/events.hpp"

namespace idemsim::live {

/// How a run ended. A simulated run and a real one agree if all of this is equal.
struct EndState {
  harness::RunResult result;
  /// How often each payment was charged.
  std::vector<std::uint32_t> charges;
  /// Each partition's committed offset.
  std::vector<std::optional<Offset>> offsets;

  bool agree_with(const EndState& other) const {
    return result.verdict == other.result.verdict &&
           result.violations() == other.result.violations() && result.fates == other.result.fates &&
           result.metrics.at_end.dead_letters == other.result.metrics.at_end.dead_letters &&
           charges == other.charges && offsets == other.offsets;
  }
};

struct Outcome {
  EndState real;
  EndState simulated;
  std::vector<Trace::Entry> trace;
  /// What kafka-consumer-groups.sh printed, with --describe-at.
  std::string description;
};

}  // namespace idemsim::live
