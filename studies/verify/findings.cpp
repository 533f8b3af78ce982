#include "studies/verify/findings.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "base/ordered_pool.hpp"
#include "base/require.hpp"
#include "harness/search/shrink.hpp"
#include "harness/spec/limits.hpp"
#include "harness/spec/pipeline.hpp"
#include "studies/verify/fixes.hpp"

namespace idemsim::studies {

namespace {

struct BlamedFailure {
  const VerifyUnit::Failure* failure;
  Cause cause;
};

bool fail_in_the_same_way(const Signature& one, const Signature& other) {
  return one.violation == other.violation && one.diagnosis.kind == other.diagnosis.kind &&
         one.diagnosis.subject == other.diagnosis.subject;
}

// How the shipped correct handler fails under the request's settings.
std::vector<VerifyUnit::Failure> failures_of_safe_handler(const VerifyRequest& request,
                                                          VerifyControl control) {
  VerifyRequest safe = with_safe_handler(request, load_world(request, "one-order").scenario.charge);
  safe.fail_fast = false;
  control.journal = nullptr;
  std::vector<VerifyUnit::Failure> failures =
      search_worlds(safe, searches_for(safe), control, "Checking the settings").total.failures;
  std::erase_if(failures, [](const auto& failure) { return failure.signature.is_limit; });
  return failures;
}

std::vector<BlamedFailure> with_causes(const VerifyRequest& request,
                                       const std::vector<VerifyUnit::Failure>& failures,
                                       const VerifyControl& control) {
  std::optional<std::vector<VerifyUnit::Failure>> of_safe_handler;
  const bool has_a_stand_in = harness::only_charges(load_world(request, "one-order").scenario);
  const auto cause_of = [&](const Signature& signature) {
    if (signature.is_limit) return Cause::limit;
    if (!signature.needs_own_settings) return Cause::handler;
    // No shipped handler can stand in for one that does more than charge. The settings are then to
    // blame if nothing fails that way without them.
    if (!has_a_stand_in) {
      const bool fails_anyway = std::ranges::any_of(failures, [&signature](const auto& other) {
        return !other.signature.needs_own_settings &&
               fail_in_the_same_way(signature, other.signature);
      });
      return fails_anyway ? Cause::handler : Cause::settings;
    }
    if (!of_safe_handler) of_safe_handler = failures_of_safe_handler(request, control);
    const bool shared = std::ranges::any_of(*of_safe_handler, [&signature](const auto& other) {
      return fail_in_the_same_way(signature, other.signature);
    });
    return shared ? Cause::settings : Cause::handler;
  };

  std::vector<BlamedFailure> distinct;
  for (const VerifyUnit::Failure& failure : failures) {
    const Signature& signature = failure.signature;
    const Cause cause = cause_of(signature);
    // The settings are one place, whichever line of the handler they happen to strike.
    const auto same = std::ranges::find_if(distinct, [&](const BlamedFailure& known) {
      const Signature& other = known.failure->signature;
      return known.cause == cause && fail_in_the_same_way(signature, other) &&
             (cause == Cause::settings || signature.diagnosis == other.diagnosis);
    });
    if (same == distinct.end()) {
      distinct.push_back({&failure, cause});
    } else if (failure.complexity < same->failure->complexity) {
      same->failure = &failure;
    }
  }
  return distinct;
}

VerifyFinding shrunk_finding(const VerifyRequest& request, const BlamedFailure& blamed,
                             Classifier& classifier, const VerifyControl& control) {
  const Signature& signature = blamed.failure->signature;
  const harness::ScenarioFile file(blamed.failure->scenario, blamed.failure->world);
  harness::Scenario failing = file.read();
  if (request.own_handler) failing.strategy = *request.own_handler;

  const auto classified = [&](const harness::Scenario& scenario, const harness::RunResult& run) {
    const std::vector<ClassifiedFailure> all = classifier.classify(scenario, run);
    const auto found = std::ranges::find(all, signature, &ClassifiedFailure::signature);
    return found == all.end() ? std::nullopt : std::optional(*found);
  };
  const harness::ShrinkOptions options{
      .is_the_same_failure = [&](const auto& scenario,
                                 const auto& run) { return classified(scenario, run).has_value(); },
      .find_shortest_lengths = true,
      .interrupted = control.interrupted};
  harness::SimulatedExecutor executor;
  harness::Failure small = shrink(failing, signature.violation, executor, options);
  const auto failure = classified(small.scenario, small.result);
  require(failure.has_value(), "a failure plays from its file as it did in the search");

  VerifyFinding finding{
      .violation = signature.violation,
      .cause = blamed.cause,
      .summary = diagnosis_sentence(small.scenario, signature.diagnosis, failure->order),
      .line = signature.diagnosis.line,
      .application = signature.diagnosis.application,
      .world = blamed.failure->world};
  const std::string name =
      fmt::format("{}-{}", failing.strategy.name, harness::name_of(signature.violation));
  small.scenario.name = name.size() < harness::limits::name_bytes ? name : finding.world;
  small.scenario.description = finding.summary;
  finding.counterexample =
      written_counterexample(file, {}, std::move(small), signature.violation, executor);
  finding.counterexample.faults =
      static_cast<std::uint32_t>(finding.counterexample.scenario.script.size());
  finding.counterexample.order = failure->order;
  return finding;
}

}  // namespace

std::vector<VerifyFinding> findings_from(const VerifyRequest& request,
                                         const std::vector<VerifyUnit::Failure>& failures,
                                         const VerifyControl& control) {
  const std::vector<BlamedFailure> distinct = with_causes(request, failures, control);
  const std::optional<harness::Scenario> assumed = assumed_settings_world(request);
  std::vector<VerifyFinding> findings;
  run_in_order(
      distinct.size(), control.jobs, [&assumed] { return Classifier(assumed); },
      [&](Classifier& classifier, std::uint64_t number) {
        return shrunk_finding(request, distinct[number], classifier, control);
      },
      [&](VerifyFinding finding) {
        findings.push_back(std::move(finding));
        if (control.progress) control.progress({"Shrinking", findings.size(), distinct.size()});
        return true;
      });
  // The sentence settles a tie, so that the order does not depend on the sorting algorithm.
  std::ranges::sort(findings, {}, [](const VerifyFinding& finding) {
    return std::tuple(complexity_with_span(finding.counterexample.scenario), finding.violation,
                      finding.cause, finding.line, finding.summary, finding.counterexample.text);
  });
  return findings;
}

}  // namespace idemsim::studies
