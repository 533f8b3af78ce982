// Puts trace events into words.
#pragma once

#include <string>

#include "harness/spec/scenario.hpp"
#include "reports/story/step_text.hpp"

namespace idemsim::reports {

struct Line {
  /// A consumer, a service, or "script".
  std::string actor;
  std::string text;
};

Line narrate(const harness::Scenario& scenario, const Trace::Entry& entry);
/// With the exceptions that a Java listener would see.
Line narrate_in_java(const harness::Scenario& scenario, const Trace::Entry& entry);

}  // namespace idemsim::reports
