// Puts a diagnosis into words.
#pragma once

#include <optional>
#include <string>

#include "harness/spec/diagnosis.hpp"
#include "harness/spec/scenario.hpp"

namespace idemsim::reports {

/// One sentence: what goes wrong and where, after which faults, and how long they must last.
/// `is_shortest` says that `scenario` has been shrunk, so that its faults are as short as they can
/// be.
std::string diagnosis_sentence(const harness::Scenario& scenario,
                               const harness::Diagnosis& diagnosis, std::optional<PaymentId> order,
                               bool is_shortest = true);

/// One sentence for any run: what goes wrong and where. `redelivery` is why the order had been
/// delivered again by then, or empty.
std::string cause_sentence(const harness::Scenario& scenario, const harness::Diagnosis& diagnosis,
                           PaymentId order, const std::string& redelivery);

/// Such as "a fault crashes the consumer after charge".
std::string faults_clause(const harness::Scenario& scenario);

}  // namespace idemsim::reports
