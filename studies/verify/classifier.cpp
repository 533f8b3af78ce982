#include "studies/verify/classifier.hpp"

#include <algorithm>

#include "harness/spec/limits.hpp"
#include "strategies/catalogue/program.hpp"
#include "studies/story.hpp"
#include "studies/verify/worlds.hpp"

namespace idemsim::studies {

namespace {

using harness::RunResult;
using harness::Scenario;

Duration shortest_retention(const Scenario& scenario) {
  const kafka::BrokerSettings& broker = scenario.kafka.broker;
  return std::min({scenario.gateway.key_retention, broker.log_retention, broker.offsets_retention});
}

Scenario forgetting_nothing(Scenario scenario) {
  scenario.gateway.key_retention = harness::limits::duration;
  scenario.kafka.broker.log_retention = harness::limits::duration;
  scenario.kafka.broker.offsets_retention = harness::limits::duration;
  return scenario;
}

// The world's shape stays as it is, because the script depends on it.
Scenario with_settings_of(const Scenario& assumed, Scenario scenario) {
  const int concurrency = scenario.kafka.client.concurrency;
  scenario.kafka.client = assumed.kafka.client;
  scenario.kafka.client.concurrency = concurrency;
  scenario.kafka.consumer = assumed.kafka.consumer;
  scenario.kafka.producer = assumed.kafka.producer;
  scenario.redis = assumed.redis;
  scenario.database = assumed.database;
  scenario.gateway = assumed.gateway;
  return forgetting_nothing(std::move(scenario));
}

// The last application that charges or, given a subject, that has this effect.
std::uint32_t responsible_for(const std::string& subject, const Scenario& scenario) {
  for (auto number = static_cast<std::uint32_t>(scenario.applications.size()); number > 0;
       --number) {
    const strategies::Program& program = *scenario.strategy_of(number).program;
    const bool has_the_effect =
        std::ranges::count(program.effects, subject) + std::ranges::count(program.topics, subject) >
        0;
    if (subject.empty() ? program.may_charge : has_the_effect) return number;
  }
  return 0;
}

// One for each order, or for each pair of an order and an effect, that shows the violation.
std::vector<ClassifiedFailure> diagnosed(const harness::Finding& finding,
                                         const reports::Diagnoser& diagnoser,
                                         const Scenario& scenario) {
  const Violation violation = finding.violation;
  std::vector<std::optional<PaymentId>> orders(finding.examples.begin(), finding.examples.end());
  if (violation == Violation::stall) orders = {diagnoser.blocking_order()};
  if (violation == Violation::broken_invariant || violation == Violation::lua_error)
    orders = {std::nullopt};
  std::vector<ClassifiedFailure> all;
  for (const std::optional<PaymentId> order : orders) {
    for (const std::string& subject :
         finding.subjects.empty() ? std::vector<std::string>(1) : finding.subjects) {
      if (violation == Violation::repeated_effect && diagnoser.count_of(subject, *order) < 2)
        continue;
      if (violation == Violation::missing_effect && diagnoser.count_of(subject, *order) > 0)
        continue;
      all.push_back({{violation, diagnoser.diagnose(violation, order, subject,
                                                    responsible_for(subject, scenario))},
                     order});
    }
  }
  return all;
}

// Whether the finding of another play of the scenario is about this order too. A stall is about
// every order, unless it is a declined card or a malformed record that holds up the others.
bool concerns(const harness::Finding& finding, std::optional<PaymentId> order,
              const Scenario& scenario) {
  if (!order || finding.violation == Violation::broken_invariant) return true;
  if (finding.violation != Violation::stall)
    return std::ranges::count(finding.examples, *order) > 0;
  return !finding.first || finding.first == order || scenario.is_valid(*finding.first);
}

}  // namespace

std::vector<ClassifiedFailure> Classifier::classify(const Scenario& scenario,
                                                    const RunResult& run) {
  reports::Diagnoser diagnoser;
  replay(executor_, scenario, run, [&](const Trace::Entry& entry) { diagnoser.add(entry); });
  // A run that is over before anything can expire is no different if nothing ever does.
  std::optional<RunResult> unlimited;
  if (run.simulated >= shortest_retention(scenario))
    unlimited = executor_.run(forgetting_nothing(scenario));
  std::optional<RunResult> as_assumed;

  std::vector<ClassifiedFailure> failures;
  for (const harness::Finding& finding : run.findings) {
    for (ClassifiedFailure& failure : diagnosed(finding, diagnoser, scenario)) {
      Signature& signature = failure.signature;
      const std::optional<PaymentId> order = failure.order;
      if (unlimited && !was_cut_short(unlimited->ending)) {
        const harness::Finding* still = unlimited->find(finding.violation);
        signature.is_limit = still == nullptr || !concerns(*still, order, scenario);
      }
      if (assumed_ && !signature.is_limit) {
        if (!as_assumed) as_assumed = executor_.run(with_settings_of(*assumed_, scenario));
        signature.needs_own_settings = std::ranges::none_of(
            as_assumed->findings,
            [&](const harness::Finding& any) { return concerns(any, order, scenario); });
      }
      failures.push_back(std::move(failure));
    }
  }
  return failures;
}

std::optional<Scenario> assumed_settings_world(const VerifyRequest& request) {
  if (!has_own_settings(request)) return std::nullopt;
  return load_world({.strategy = harness::flag_value("none", "verify")}, "one-order").scenario;
}

}  // namespace idemsim::studies
