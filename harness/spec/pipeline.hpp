// Everything that a scenario runs and judges, as flat lists. It adds what follows from the
// settings: the dead-letter topics, the retry topics with their listeners, a strategy's relay, and
// the effects that the handlers have.
#pragma once

#include <string>
#include <vector>

#include "harness/spec/scenario.hpp"
#include "idemsim/handler_set.hpp"
#include "models/kafka/broker/topics.hpp"

namespace idemsim::harness {

struct Pipeline {
  struct Part {
    const strategies::Program* program = nullptr;
    /// Positions in `listeners`. Each process of the application runs all of them.
    std::vector<std::uint32_t> listeners;
    /// For a relay, which has no listeners: the table that it reads.
    std::string table;
  };

  /// Numbered as by `Scenario::application_of`.
  std::vector<Part> applications;
  std::vector<kafka::TopicSettings> topics;
  std::vector<kafka::Settings> listeners;
  std::vector<ExpectedEffect> effects;

  /// Whether the program of some application has this trait.
  bool any(bool strategies::Program::* trait) const;
  /// The fields that the applications declare for the orders' values. The first with a name counts.
  std::vector<HandlerSet::PayloadField> payload() const;
  /// The period of the job that runs least often. It is zero if there are no jobs.
  Duration longest_period() const;
};

/// The scenario's programs must outlive the result. Throws an InputError if a handler cannot run
/// under the settings of its listener.
Pipeline pipeline_of(const Scenario& scenario);

/// Whether the scenario is just one listener whose only job is the charge.
bool only_charges(const Scenario& scenario);

}  // namespace idemsim::harness
