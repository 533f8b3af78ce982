// Tells failures apart. It plays a failing scenario again to diagnose it, and with other settings
// or another handler to see what the failure depends on.
#pragma once

#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "harness/engine/executor/simulated_executor.hpp"
#include "harness/spec/diagnosis.hpp"
#include "studies/verify/subject.hpp"

namespace idemsim::studies {

struct Signature {
  Violation violation{};
  harness::Diagnosis diagnosis;
  Cause cause{};
  /// An accepted failure must not stand for one that is not, however alike they are.
  bool is_accepted = false;

  friend bool operator==(const Signature&, const Signature&) = default;
};

bool are_one_finding(const Signature& one, const Signature& other);

struct DiagnosedFailure {
  Violation violation{};
  harness::Diagnosis diagnosis;
  std::optional<PaymentId> order;
};

/// The settings to compare the user's with, each in a world that has them.
struct ReferenceSettings {
  explicit ReferenceSettings(const Subject& subject);

  /// The user's own, with the recommended value for each that nobody has stated.
  harness::Scenario completed;
  /// Only the recommended ones.
  harness::Scenario recommended;
};

/// Its functions throw OutOfTime once `out_of_time` returns true.
class Classifier {
 public:
  Classifier(const ReferenceSettings& reference, std::function<bool()> out_of_time)
      : reference_(reference), executor_(std::move(out_of_time)) {}

  /// One for each violation of the run, and for each of the first few orders that show it. If the
  /// run skipped retries, `exact_steps` is its `PlayOptions::skip_repeats_with_exact_steps`.
  std::vector<DiagnosedFailure> diagnose(const harness::Scenario& scenario,
                                         const harness::RunResult& run,
                                         std::size_t exact_steps = 0);
  Cause cause_of(const DiagnosedFailure& failure, const harness::Scenario& scenario,
                 const harness::RunResult& run);

 private:
  bool disappears_in(const harness::Scenario& changed, const DiagnosedFailure& failure);

  const ReferenceSettings& reference_;
  harness::SimulatedExecutor executor_;
};

}  // namespace idemsim::studies
