#include "studies/verify/accepted.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "strategies/catalogue/program.hpp"
#include "strategies/lua/tokens.hpp"
#include "studies/verify/known_failures.hpp"

namespace idemsim::studies {
namespace {

std::vector<std::string> code_on(int line, const harness::Strategy& handler) {
  std::vector<std::string> code;
  for (const strategies::lua::Token& token : strategies::lua::tokens_of(handler.program->source)) {
    if (token.line == line) code.emplace_back(token.text);
  }
  return code;
}

// Whether the two differ in nothing but the numbers of their lines.
bool are_one_failure(const DiagnosedFailure& then, const harness::Scenario& saved,
                     DiagnosedFailure now, const harness::Scenario& current) {
  harness::Diagnosis& diagnosis = now.diagnosis;
  if (code_on(then.diagnosis.line, saved.strategy_of(then.diagnosis.application)) !=
      code_on(diagnosis.line, current.strategy_of(diagnosis.application)))
    return false;
  diagnosis.line = then.diagnosis.line;
  if (diagnosis.after && then.diagnosis.after) diagnosis.after->line = then.diagnosis.after->line;
  return now.violation == then.violation && diagnosis == then.diagnosis;
}

std::optional<harness::Scenario> with_the_handlers_of(const harness::Scenario& subject,
                                                      harness::Scenario saved) {
  if (saved.strategy.name != subject.strategy.name ||
      saved.applications.size() != subject.applications.size())
    return std::nullopt;
  saved.strategy = subject.strategy;
  for (std::size_t number = 0; number < saved.applications.size(); ++number)
    saved.applications[number].strategy = subject.applications[number].strategy;
  return saved;
}

}  // namespace

std::vector<AcceptedFailure> failures_accepted_by(std::span<const harness::ScenarioFile> saved,
                                                  const Subject& subject,
                                                  std::vector<std::string>& warnings) {
  const ReferenceSettings reference(subject);
  Classifier classifier(reference, {});
  harness::SimulatedExecutor executor;
  std::vector<AcceptedFailure> accepted;
  for (const harness::ScenarioFile& file : saved) {
    const harness::Scenario then = file.read();
    const std::optional<harness::Scenario> now = with_the_handlers_of(subject.scenario(), then);
    if (!now) {
      warnings.push_back(fmt::format(
          "{} accepts nothing, because it is a finding of another handler", file.source()));
      continue;
    }
    const std::vector<DiagnosedFailure> as_saved = classifier.diagnose(then, executor.run(then));
    const harness::RunResult run = executor.run(*now);
    const std::size_t before = accepted.size();
    for (const DiagnosedFailure& failure : classifier.diagnose(*now, run)) {
      const auto is_the_same = [&](const DiagnosedFailure& each) {
        return are_one_failure(each, then, failure, *now);
      };
      if (std::ranges::any_of(as_saved, is_the_same))
        accepted.push_back({failure.violation, failure.diagnosis,
                            classifier.cause_of(failure, *now, run), complexity_with_span(*now)});
    }
    if (accepted.size() == before)
      warnings.push_back(fmt::format(
          "{} accepts nothing, because the handler no longer fails in that way", file.source()));
  }
  return accepted;
}

bool is_among(std::span<const AcceptedFailure> accepted, const Signature& signature,
              const harness::Complexity& complexity) {
  return std::ranges::any_of(accepted, [&](const AcceptedFailure& known) {
    const bool is_easier =
        complexity.steps < known.complexity.steps ||
        is_much_shorter(complexity.total_duration, known.complexity.total_duration);
    return !is_easier && signature.diagnosis.application == known.diagnosis.application &&
           are_one_finding(signature,
                           {known.violation, known.diagnosis, known.cause, signature.is_accepted});
  });
}

}  // namespace idemsim::studies
