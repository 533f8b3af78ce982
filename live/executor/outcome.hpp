// What `idemsim live` shows: a run on real servers, beside the same scenario in the simulator.
#pragma once

#include "live/executor/case.hpp"

namespace idemsim::live {

struct Outcome {
  EndState real;
  /// Empty if there is nothing to compare: the script never began, or no strategy describes the
  /// service.
  std::optional<EndState> simulated;
  std::vector<Trace::Entry> trace;
  std::vector<Leap> leaps;
  std::vector<WrongEffect> wrong_effects;
  /// The name of the service file, if there is one.
  std::string service;
  /// What kafka-consumer-groups.sh printed, with --describe-at.
  std::string description;
};

}  // namespace idemsim::live
