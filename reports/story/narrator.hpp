// Puts trace events and script steps into words.
#pragma once

#include <string>

#include "harness/spec/scenario.hpp"

namespace idemsim::reports {

struct Line {
  /// A consumer, a service, or "script".
  std::string actor;
  std::string text;
};

Line narrate(const harness::Scenario& scenario, const Trace::Entry& entry);
/// With the exceptions that a Java listener would see.
Line narrate_in_java(const harness::Scenario& scenario, const Trace::Entry& entry);

/// Such as `pause for 46s after charge of order 123`.
std::string summarise_step(const harness::Scenario& scenario, const harness::Step& step);
/// Such as `script[0] (line 9): crash after charge of order 123`.
std::string describe_step(const harness::Scenario& scenario, std::uint32_t place);

}  // namespace idemsim::reports
