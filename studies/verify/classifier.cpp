#include "studies/verify/classifier.hpp"

#include <algorithm>
#include <iterator>

#include "harness/engine/judge/diagnoser.hpp"
#include "harness/spec/limits.hpp"
#include "strategies/catalogue/program.hpp"
#include "studies/story.hpp"
#include "studies/verify/stand_in.hpp"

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

// The number of threads stays as it is, because the script depends on it.
void take_listener_settings(const kafka::Settings& from, kafka::Settings& listener) {
  const int concurrency = listener.client.concurrency;
  listener.client = from.client;
  listener.client.concurrency = concurrency;
  listener.consumer = from.consumer;
  listener.producer = from.producer;
}

// How long the gateway keeps its keys is a fact about the gateway, and no setting of the user's.
Scenario under_the_settings_of(const Scenario& reference, Scenario scenario) {
  take_listener_settings(reference.kafka, scenario.kafka);
  for (std::uint32_t number = 0; number < scenario.applications.size(); ++number)
    take_listener_settings(reference.kafka_of(number + 1), scenario.applications[number].kafka);
  scenario.redis = reference.redis;
  scenario.database = reference.database;
  const Duration key_retention = std::exchange(scenario.gateway, reference.gateway).key_retention;
  scenario.gateway.key_retention = key_retention;
  return scenario;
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
std::vector<DiagnosedFailure> diagnosed(const harness::Finding& finding,
                                        const harness::Diagnoser& diagnoser,
                                        const Scenario& scenario) {
  const Violation violation = finding.violation;
  std::vector<std::optional<PaymentId>> orders(finding.examples.begin(), finding.examples.end());
  if (violation == Violation::stall) orders = {diagnoser.blocking_order()};
  if (violation == Violation::broken_invariant || violation == Violation::lua_error)
    orders = {std::nullopt};
  std::vector<DiagnosedFailure> all;
  const auto add = [&](std::optional<PaymentId> order, const std::string& subject) {
    all.push_back(
        {violation,
         diagnoser.diagnose(violation, order, subject, responsible_for(subject, scenario)), order});
  };
  for (const std::optional<PaymentId> order : orders) {
    for (const std::string& subject :
         finding.subjects.empty() ? std::vector<std::string>(1) : finding.subjects) {
      if (violation == Violation::repeated_effect && diagnoser.count_of(subject, *order) < 2)
        continue;
      if (violation == Violation::missing_effect && diagnoser.count_of(subject, *order) > 0)
        continue;
      add(order, subject);
    }
  }
  // No failure may go unreported, even if the trace and the ledger count an effect differently.
  if (all.empty()) add(finding.first, finding.subjects.empty() ? "" : finding.subjects.front());
  return all;
}

// Whether the finding of another play of the scenario is about this order too. A stall is about
// every order, unless it is a declined card or a malformed record that holds up the others.
bool concerns(const harness::Finding& finding, std::optional<PaymentId> order,
              const Scenario& scenario) {
  if (!order || finding.violation == Violation::lua_error) return true;
  if (finding.violation != Violation::stall)
    return std::ranges::count(finding.examples, *order) > 0;
  return !finding.first || finding.first == order || scenario.is_valid(*finding.first);
}

// The order is lost before the handler has had its say. Whether another handler loses it in the
// same run depends only on how long that one's calls take.
bool bypasses_the_handler(harness::Diagnosis::Kind kind) {
  using enum harness::Diagnosis::Kind;
  return kind == committed_unfinished || kind == skipped_by_an_offset_reset;
}

}  // namespace

// The settings are one place, whichever line of the handler they happen to strike.
bool are_one_finding(const Signature& one, const Signature& other) {
  if (one.violation != other.violation || one.cause != other.cause ||
      one.is_accepted != other.is_accepted)
    return false;
  return one.cause != Cause::settings ? one.diagnosis == other.diagnosis
                                      : one.diagnosis.kind == other.diagnosis.kind &&
                                            one.diagnosis.subject == other.diagnosis.subject;
}

ReferenceSettings::ReferenceSettings(const Subject& subject)
    : completed(subject.with_recommended_defaults().scenario()),
      recommended(Subject({.strategy = harness::flag_value("none", "verify")}).scenario()) {}

std::vector<DiagnosedFailure> Classifier::diagnose(const Scenario& scenario, const RunResult& run,
                                                   std::size_t exact_steps) {
  harness::Diagnoser diagnoser;
  const auto listener = [&diagnoser](const Trace::Entry& entry) { diagnoser.add(entry); };
  if (run.skipped == Duration::zero()) {
    replay(executor_, scenario, run, listener);
  } else {
    executor_.play(scenario, {.skip_repeats_with_exact_steps = exact_steps}, {listener});
  }
  std::vector<DiagnosedFailure> failures;
  for (const harness::Finding& finding : run.findings)
    std::ranges::move(diagnosed(finding, diagnoser, scenario), std::back_inserter(failures));
  return failures;
}

Cause Classifier::cause_of(const DiagnosedFailure& failure, const Scenario& scenario,
                           const RunResult& run) {
  if (failure.violation == Violation::lua_error) return Cause::handler;
  const auto is_unavoidable = [&] {
    return defeats_the_shipped_handler(scenario, failure.violation, failure.diagnosis,
                                       failure.order, executor_);
  };
  // A run that is over before anything can expire is no different if nothing ever does.
  if (run.simulated >= shortest_retention(scenario) &&
      disappears_in(forgetting_nothing(scenario), failure))
    return is_unavoidable() ? Cause::limit : Cause::handler;
  if (disappears_in(under_the_settings_of(reference_.completed, scenario), failure))
    return Cause::settings;
  // A setting that the user has chosen is to blame only if a correct handler cannot live with it.
  // No shipped handler can speak for the other outputs of one that does more than charge.
  const bool needs_the_chosen_settings =
      disappears_in(under_the_settings_of(reference_.recommended, scenario), failure);
  const bool only_charges =
      scenario.applications.empty() && failure.diagnosis.subject.empty() && scenario.topics.empty();
  const bool needs_no_stand_in = !only_charges || bypasses_the_handler(failure.diagnosis.kind);
  return needs_the_chosen_settings && (needs_no_stand_in || is_unavoidable()) ? Cause::settings
                                                                              : Cause::handler;
}

// An order that is retried for ever, set aside or stuck on a bug, where it was skipped before, is
// no better off.
bool Classifier::disappears_in(const Scenario& changed, const DiagnosedFailure& failure) {
  const RunResult run =
      executor_.play(changed, {.skip_repeats_with_exact_steps = changed.script.size()}).result;
  return !was_cut_short(run.ending) &&
         std::ranges::none_of(run.findings, [&](const harness::Finding& finding) {
           const Violation violation = finding.violation;
           const bool is_as_bad = violation == failure.violation || violation == Violation::stall ||
                                  violation == Violation::rejected_order ||
                                  violation == Violation::lua_error;
           return is_as_bad && concerns(finding, failure.order, changed);
         });
}

}  // namespace idemsim::studies
