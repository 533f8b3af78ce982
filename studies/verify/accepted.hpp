// --accept: which failures the user knows of, and has chosen to live with.
//
// A saved finding is played again with the handler as it is now, so it still counts when lines have
// moved. It accepts only the failure that it was saved for, and no easier way to that failure.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "studies/verify/classifier.hpp"

namespace idemsim::studies {

/// Adds a warning for each file that accepts nothing.
std::vector<AcceptedFailure> failures_accepted_by(std::span<const harness::ScenarioFile> saved,
                                                  const Subject& subject,
                                                  std::vector<std::string>& warnings);

/// Whoever accepts a double charge after a day has not accepted one after a minute.
constexpr bool is_much_shorter(Duration length, Duration accepted) {
  return 2 * length + std::chrono::minutes(1) < accepted;
}

bool is_among(std::span<const AcceptedFailure> accepted, const Signature& signature,
              const harness::Complexity& complexity);

}  // namespace idemsim::studies
