// Keeps the calls and the writes of a run, and follows a violation back through them.
#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "harness/spec/harmful_call.hpp"
#include "harness/spec/scenario.hpp"
#include "idemsim/verdict.hpp"

namespace idemsim::harness {

class CallHistory {
 public:
  /// With an `order`, the history of a run with many orders is kept for that one alone.
  CallHistory(const Scenario& scenario, std::optional<PaymentId> order);

  /// To be given every entry of the run's trace.
  void add(const Trace::Entry& entry);

  /// The likeliest first. `subject` names the effect or the invariant, if the violation has one.
  /// Each states only what happened in the run. Whether that was the cause takes another run to
  /// tell.
  std::vector<HarmfulCall> harmful_calls(Violation violation, const std::string& subject) const;

 private:
  const Scenario& scenario_;
  std::optional<PaymentId> order_;
  /// The middle of a long run is left out, since that is a retry loop.
  std::vector<Trace::Entry> first_;
  std::deque<Trace::Entry> last_;
};

}  // namespace idemsim::harness
