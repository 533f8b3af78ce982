#include "studies/verify/classifier.hpp"

#include <algorithm>

#include "harness/spec/limits.hpp"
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
  scenario.redis = assumed.redis;
  scenario.database = assumed.database;
  scenario.gateway = assumed.gateway;
  return forgetting_nothing(std::move(scenario));
}

std::vector<std::optional<PaymentId>> orders_to_diagnose(const harness::Finding& finding,
                                                         const reports::Diagnoser& diagnoser) {
  if (finding.violation == Violation::stall) return {diagnoser.blocking_order()};
  return {finding.examples.begin(), finding.examples.end()};
}

// Whether the finding of another play of the scenario is about this order too. A stall is about
// every order, unless it is a declined card or a malformed record that holds up the others.
bool concerns(const harness::Finding& finding, std::optional<PaymentId> order,
              const Scenario& scenario) {
  if (!order) return true;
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
    for (const std::optional<PaymentId> order : orders_to_diagnose(finding, diagnoser)) {
      Signature signature{finding.violation, diagnoser.diagnose(finding.violation, order)};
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
      failures.push_back({signature, order});
    }
  }
  return failures;
}

std::optional<Scenario> assumed_settings_world(const VerifyRequest& request) {
  if (!has_own_settings(request)) return std::nullopt;
  return load_world({.strategy = harness::flag_value("none", "verify")}, "one-order").scenario;
}

}  // namespace idemsim::studies
