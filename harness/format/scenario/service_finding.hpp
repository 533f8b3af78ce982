// A finding from the search of a real service is a scenario file that names that service. Its
// strategy says nothing of the service's code, so a simulated run of it would say nothing either.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "harness/format/json/value.hpp"
#include "idemsim/time.hpp"

namespace idemsim::harness {

/// A case of the search that has ended in a harm.
struct FailedCase {
  struct Fault {
    /// The fault without its length, and the call that it strikes.
    std::string name;
    Duration length{};

    friend bool operator==(const Fault&, const Fault&) = default;
  };

  /// The violation, and the effect or the invariant that it is about.
  std::string harm;
  std::string world;
  std::vector<Fault> faults;

  friend bool operator==(const FailedCase&, const FailedCase&) = default;
};

/// As an item of service.cases.
std::string case_as_json(const FailedCase& failed);

/// Adds the "service" section to the text that `write_scenario` gave. `settle` is set if a replay
/// must wait longer than by default. `cases` are all those that the finding stands for.
std::string with_its_service(std::string scenario_text, const std::string& service_file,
                             std::optional<Duration> settle,
                             std::span<const FailedCase> cases = {});

/// The file's service.settle.
std::optional<Duration> settle_time_in(const Value& root);

/// The file's service.cases.
std::vector<FailedCase> failed_cases_in(const Value& root);

/// If the file is such a finding, this throws an InputError with the commands that do play it.
void refuse_a_finding_of_a_service(const Value& root, const std::string& source);

}  // namespace idemsim::harness
