// What `verify` searches: a handler or a scenario's applications, with the settings that the user
// has given and the defaults that follow from those. It is read once, and laid over each world.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "strategies/lua/handler.hpp"
#include "studies/verify/settings.hpp"

namespace idemsim::studies {

/// A world with the user's handler and settings laid over it.
struct VerifyWorld {
  std::string name;
  harness::ScenarioFile file;
  std::vector<harness::Override> overrides;
  harness::Scenario scenario;
};

class Subject {
 public:
  /// Throws an InputError for a handler that does not load, and for a setting that is wrong.
  explicit Subject(VerifyRequest request) : Subject(std::move(request), {}) {}

  const VerifyRequest& request() const { return request_; }
  /// The world one-order. Every other world has the same handlers and settings.
  const VerifyWorld& main_world() const { return main_world_; }
  const harness::Scenario& scenario() const { return main_world_.scenario; }
  VerifyWorld in(std::string_view world) const;
  std::vector<std::string> warnings() const;

  /// Whether the user gives this setting, or a handler or a recipe states it.
  bool states(std::string_view setting) const;
  /// Under Kafka's default of `latest`, an added partition loses orders that no handler ever sees.
  /// A description that is silent about that is verified with `earliest`, and its SAFE says so. A
  /// configuration file that is silent gets Kafka's default.
  bool assumes_the_earliest_offset() const;
  /// Whether the settings say that an order can have more than one payment.
  bool has_second_payments() const;
  /// A text that changes with each `with_output`.
  std::string outputs_seen() const;

  /// It keeps the outputs and the defaults that were added.
  Subject asked_as(VerifyRequest request) const { return {std::move(request), added_}; }
  /// Each KEY=VALUE takes the place of a default, and so loses to whatever anybody states.
  Subject with_defaults(const std::vector<std::string>& defaults) const;
  /// Lists a topic or an effect whose name the handler computes. Nothing if it is listed already.
  std::optional<Subject> with_output(const strategies::lua::HandlerBug::Output& output) const;
  Subject with_recommended_defaults() const {
    return with_defaults(recommended_settings(scenario()));
  }

 private:
  /// What verify has added itself.
  struct Added {
    std::vector<std::string> defaults;
    std::vector<std::string> topics;
    std::vector<std::string> effects;
  };

  Subject(VerifyRequest request, Added added);
  harness::Scenario read(const VerifyWorld& world) const;
  std::optional<harness::Value> stated_value(std::string_view setting) const;
  std::vector<harness::Override> outputs() const;

  VerifyRequest request_;
  Added added_;
  VerifyWorld main_world_;
};

}  // namespace idemsim::studies
