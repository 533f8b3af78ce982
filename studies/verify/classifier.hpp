// Tells failures apart. It plays a failing scenario again to diagnose it, and with some settings
// changed to see what the failure depends on.
#pragma once

#include <optional>
#include <vector>

#include "harness/engine/executor/simulated_executor.hpp"
#include "reports/story/diagnosis.hpp"
#include "studies/verify/verification.hpp"

namespace idemsim::studies {

/// Failures with the same signature are one finding.
struct Signature {
  Violation violation{};
  reports::Diagnosis diagnosis;
  /// It disappears if the gateway's keys and Kafka's records and offsets are kept for ever.
  bool is_limit = false;
  /// It disappears if the user's settings are replaced by those that verify assumes.
  bool needs_own_settings = false;

  friend bool operator==(const Signature&, const Signature&) = default;
};

struct ClassifiedFailure {
  Signature signature;
  std::optional<PaymentId> order;
};

class Classifier {
 public:
  /// `assumed` is a world with verify's own settings. It is empty if the user has given no others.
  explicit Classifier(std::optional<harness::Scenario> assumed) : assumed_(std::move(assumed)) {}

  /// One for each violation of the run, and for each of the first few orders that show it.
  std::vector<ClassifiedFailure> classify(const harness::Scenario& scenario,
                                          const harness::RunResult& run);

 private:
  std::optional<harness::Scenario> assumed_;
  harness::SimulatedExecutor executor_;
};

/// The argument of a Classifier for this request.
std::optional<harness::Scenario> assumed_settings_world(const VerifyRequest& request);

}  // namespace idemsim::studies
