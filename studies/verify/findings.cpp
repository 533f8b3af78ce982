#include "studies/verify/findings.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "base/work_units.hpp"
#include "harness/format/scenario/scenario_writer.hpp"
#include "harness/search/shrink.hpp"
#include "harness/spec/limits.hpp"
#include "reports/story/diagnosis_text.hpp"
#include "studies/verify/accepted.hpp"
#include "studies/verify/causes.hpp"
#include "studies/verify/stages.hpp"

namespace idemsim::studies {

namespace {

using Failure = VerifyUnit::Failure;

// Whether `failure` says nothing that `other` does not.
bool is_implied_by(const Failure& other, const Failure& failure) {
  const Signature& signature = failure.signature;
  if (other.signature.is_accepted && !signature.is_accepted) return false;
  if (signature.cause == Cause::settings && other.signature.cause == Cause::handler &&
      signature.diagnosis.kind != harness::Diagnosis::Kind::skipped_by_error_handler)
    return signature.violation == other.signature.violation &&
           signature.diagnosis == other.signature.diagnosis;
  const bool needs_its_premise =
      signature.cause == Cause::settings && failure.premise != once_the_settings_are_mended;
  return are_one_finding(signature, other.signature) && !failure.premise.empty() &&
         other.premise.empty() && !needs_its_premise;
}

std::vector<const Failure*> distinct_among(const std::vector<Failure>& failures) {
  std::vector<const Failure*> distinct;
  for (const Failure& failure : failures) {
    if (std::ranges::any_of(failures,
                            [&](const Failure& other) { return is_implied_by(other, failure); }))
      continue;
    const auto same = std::ranges::find_if(distinct, [&](const Failure* known) {
      return are_one_finding(failure.signature, known->signature) &&
             failure.premise == known->premise;
    });
    if (same == distinct.end()) {
      distinct.push_back(&failure);
    } else if (failure.complexity < (*same)->complexity) {
      *same = &failure;
    }
  }
  return distinct;
}

// An order that only waits, or that is set aside, can still be settled. A limit is nobody's to
// mend.
int rank_of(const VerifyFinding& finding) {
  if (finding.cause == Cause::limit) return 3;
  if (finding.is_accepted) return 2;
  const Violation violation = finding.violation;
  return violation == Violation::stall || violation == Violation::rejected_order ||
                 violation == Violation::lua_error
             ? 1
             : 0;
}

class FindingMaker {
 public:
  FindingMaker(const VerifyRequest& request, const ReferenceSettings& reference,
               const VerifyControl& control)
      : request_(request),
        control_(control),
        classifier_(reference, control.interrupted),
        executor_(control.out_of_time) {}

  VerifyFinding finding_of(const Failure& failure) {
    const Signature& signature = failure.signature;
    const harness::ScenarioFile file(failure.scenario, failure.world);
    harness::Scenario failing = file.read();
    if (request_.own_handler) failing.strategy = *request_.own_handler;

    VerifyFinding finding{.violation = signature.violation,
                          .cause = signature.cause,
                          .subject = signature.diagnosis.subject,
                          .line = signature.diagnosis.line,
                          .application = signature.diagnosis.application,
                          .world = failure.world};
    Counterexample& example = finding.counterexample;
    std::optional<PaymentId> order = failure.order;
    try {
      harness::Failure small = shrunk(failing, failure, order);
      const bool is_shortest = !control_.interrupted || !control_.interrupted();
      describe(small.scenario, failure, order, is_shortest);
      example = written_counterexample(file, {}, std::move(small), signature.violation, executor_);
    } catch (const harness::OutOfTime&) {
      order = failure.order;
      describe(failing, failure, order, false);
      example = {{failing}, signature.violation};
      example.text = harness::write_scenario(file, {}, failing, nullptr);
    }
    finding.summary = example.scenario.description;
    example.faults = static_cast<std::uint32_t>(example.scenario.script.size());
    example.order = order;
    finding.is_accepted =
        signature.cause != Cause::limit &&
        is_among(request_.accepted, signature, complexity_with_span(example.scenario));
    return finding;
  }

 private:
  // `order` follows the order that goes wrong, whose number changes when others are removed.
  harness::Failure shrunk(const harness::Scenario& failing, const Failure& found,
                          std::optional<PaymentId>& order) {
    const Signature& signature = found.signature;
    const auto is_the_same_failure = [&](const harness::Scenario& scenario,
                                         const harness::RunResult& run) {
      try {
        for (const DiagnosedFailure& failure :
             classifier_.diagnose(scenario, run, scenario.script.size())) {
          if (failure.violation != signature.violation ||
              failure.diagnosis != signature.diagnosis ||
              classifier_.cause_of(failure, scenario, run) != signature.cause)
            continue;
          order = failure.order;
          return true;
        }
        return false;
      } catch (const harness::OutOfTime&) {
        return false;
      }
    };
    const std::optional<PaymentId> first_order = order;
    harness::ShrinkOptions options{.is_the_same_failure = is_the_same_failure,
                                   .find_shortest_lengths = true,
                                   .simplify_orders = found.world == generated_world,
                                   .skip_repeats = !request_.plain,
                                   .interrupted = control_.interrupted};
    harness::Failure small = shrink(failing, signature.violation, executor_, options);
    if (small.result.skipped == Duration::zero()) return small;
    // What is reported is played in full. The retries then fall at other times, which can matter to
    // a fault that is only just long enough.
    small.result = executor_.run(small.scenario);
    if (small.result.unfired.empty() && is_the_same_failure(small.scenario, small.result))
      return small;
    order = first_order;
    options.skip_repeats = false;
    return shrink(failing, signature.violation, executor_, options);
  }

  static void describe(harness::Scenario& scenario, const Failure& failure,
                       std::optional<PaymentId> order, bool is_shortest) {
    const std::string name =
        fmt::format("{}-{}", scenario.strategy.name, harness::name_of(failure.signature.violation));
    scenario.name = name.size() < harness::limits::name_bytes ? name : failure.world;
    scenario.description =
        reports::diagnosis_sentence(scenario, failure.signature.diagnosis, order, is_shortest);
    if (!failure.premise.empty()) scenario.description += " " + failure.premise;
  }

  const VerifyRequest& request_;
  const VerifyControl& control_;
  Classifier classifier_;
  harness::SimulatedExecutor executor_;
};

}  // namespace

std::vector<VerifyFinding> findings_from(const Subject& subject,
                                         const std::vector<Failure>& failures,
                                         const VerifyControl& control) {
  const std::vector<const Failure*> distinct = distinct_among(failures);
  const ReferenceSettings reference(subject);
  std::vector<VerifyFinding> findings;
  run_in_order(
      distinct.size(), control.jobs,
      [&] { return FindingMaker(subject.request(), reference, control); },
      [&](FindingMaker& maker, std::uint64_t number) {
        return maker.finding_of(*distinct[number]);
      },
      [&](VerifyFinding finding) {
        findings.push_back(std::move(finding));
        if (control.progress) control.progress({"Shrinking", findings.size(), distinct.size()});
        return true;
      });
  // The sentence settles a tie, so that the order does not depend on the sorting algorithm.
  std::ranges::sort(findings, {}, [](const VerifyFinding& finding) {
    return std::tuple(rank_of(finding), complexity_with_span(finding.counterexample.scenario),
                      finding.violation, finding.cause, finding.line, finding.summary,
                      finding.counterexample.text);
  });
  add_causes(subject, control, findings);
  return findings;
}

}  // namespace idemsim::studies
