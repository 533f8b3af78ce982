// Puts trace events into words.
#pragma once

#include <string>

#include "harness/spec/scenario.hpp"
#include "reports/story/step_text.hpp"

namespace idemsim::reports {

/// One sentence of a story, such as "A" and "commits offset 1 on partition 0".
struct Line {
  /// The subject of the sentence: a consumer, a service, or "script".
  std::string actor;
  std::string text;
};

Line narrate(const harness::Scenario& scenario, const Trace::Entry& entry);
/// Like `narrate`, but errors are named by the exceptions that a Java listener would see.
Line narrate_in_java(const harness::Scenario& scenario, const Trace::Entry& entry);

/// Such as "order 123" or "the cancellation of order 123".
std::string record_name(const harness::Scenario& scenario, PaymentId record);
/// The name by which a story cites a handler's lines, such as "mine.lua".
std::string file_name(const harness::Strategy& strategy);

}  // namespace idemsim::reports
