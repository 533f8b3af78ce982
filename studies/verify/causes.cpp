#include "studies/verify/causes.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "reports/story/harm_text.hpp"
#include "strategies/catalogue/program.hpp"
#include "studies/story.hpp"
#include "studies/verify/changes.hpp"
#include "studies/verify/edit_tester.hpp"

namespace idemsim::studies {
namespace {

using harness::HarmfulCall;

// In simulated events, for all the findings of one handler.
constexpr std::uint64_t budget_for_causes = 4'000'000;

FailingRun failing_run_of(const VerifyFinding& finding) {
  return {finding.counterexample.scenario, finding.violation};
}

// Whether the edit changes just what this call is said to do wrong.
bool puts_to_the_test(const Edit& edit, const HarmfulCall& harm) {
  using Harm = HarmfulCall::Kind;
  const bool is_at_the_call = edit.call_line == harm.call.line;
  switch (harm.kind) {
    case Harm::error_swallowed:
      return edit.kind >= Edit::Kind::rethrow && edit.kind <= Edit::Kind::logic;
    case Harm::key_of_another_order:
    case Harm::key_changes:
    case Harm::no_key:
      return edit.kind == Edit::Kind::key && (is_at_the_call || edit.line == edit.call_line ||
                                              (harm.other && edit.call_line == harm.other->line));
    case Harm::unlocks_too_early:
      return is_at_the_call && edit.kind == Edit::Kind::move;
    case Harm::key_forgotten:
      return is_at_the_call && edit.kind == Edit::Kind::park;
    case Harm::overwrites_unseen:
      return (is_at_the_call && !edit.only_works_around()) || edit.kind == Edit::Kind::transaction;
    default:
      return is_at_the_call && !edit.only_works_around();
  }
}

bool is_about_what_a_call_found(const HarmfulCall& harm) {
  return harm.kind == HarmfulCall::Kind::written_too_early ||
         harm.kind == HarmfulCall::Kind::left_behind;
}

class CauseFinder {
 public:
  CauseFinder(const Subject& subject, const VerifyControl& control,
              std::vector<VerifyFinding>& findings)
      : subject_(subject), control_(control), findings_(findings), executor_(control.out_of_time) {}

  void explain(std::size_t number) {
    VerifyFinding& finding = findings_[number];
    if (finding.counterexample.result.findings.empty() || finding.same_cause_as) return;
    if (finding.cause == Cause::settings) return name_the_setting(finding);
    if (finding.cause != Cause::handler || finding.violation == Violation::lua_error) return;

    const Counterexample& example = finding.counterexample;
    const std::vector<HarmfulCall> harms = harmful_calls_in(
        executor_, example.scenario, focused_result(example), finding.violation, finding.subject);
    if (!harms.empty()) blame(harms.front(), finding);
    if (!example.scenario.strategy_of(finding.application).lua) return;
    const std::optional<harness::Strategy> mended = test_the_cause(harms, finding);
    if (join_an_earlier_one(number) || !mended) return;
    for (std::size_t later = number + 1; later < findings_.size(); ++later) {
      VerifyFinding& other = findings_[later];
      if (may_join(other, finding) &&
          tester_for(finding).play(failing_run_of(other), *mended) <= EditTester::Outcome::excused)
        other.same_cause_as = number;
    }
  }

 private:
  static void blame(const HarmfulCall& harm, VerifyFinding& finding) {
    Counterexample& example = finding.counterexample;
    finding.reason = reports::harm_text(example.scenario, harm);
    if (harm.call.line != 0) {
      finding.line = harm.call.line;
      finding.application = harm.call.application;
    }
    if (!example.order && harm.call.order != no_payment) example.order = harm.call.order;
  }

  static bool may_join(const VerifyFinding& later, const VerifyFinding& earlier) {
    return !later.same_cause_as && !earlier.same_cause_as && later.cause == Cause::handler &&
           earlier.cause == Cause::handler && later.application == earlier.application &&
           later.is_accepted == earlier.is_accepted;
  }

  bool join_an_earlier_one(std::size_t number) {
    VerifyFinding& finding = findings_[number];
    for (std::size_t earlier = 0; earlier < number && finding.line != 0; ++earlier) {
      const VerifyFinding& known = findings_[earlier];
      if (may_join(finding, known) && known.line == finding.line &&
          known.violation == finding.violation)
        finding.same_cause_as = earlier;
    }
    return finding.same_cause_as.has_value();
  }

  EditTester& tester_for(const VerifyFinding& finding) {
    return testers_
        .try_emplace(finding.application, subject_, finding.application, budget_for_causes,
                     control_.interrupted)
        .first->second;
  }

  // Returns the handler with the edit that removes the failure, if there is one.
  std::optional<harness::Strategy> test_the_cause(const std::vector<HarmfulCall>& harms,
                                                  VerifyFinding& finding) {
    EditTester& tester = tester_for(finding);
    const FailingRun failing = failing_run_of(finding);
    const EditedSource source(tester.original().program->source);
    std::vector<Edit> untried = tester.edits_within(failing, tester.original());
    std::optional<harness::Strategy> mended;
    EditTester::Outcome outcome{};
    // Returns the first of the chosen edits that removes the failure, and discards those before it.
    const auto first_that_helps = [&](const auto& is_chosen) -> std::optional<Edit> {
      for (auto edit = untried.begin(); edit != untried.end() && tester.has_budget_left();) {
        if (!is_chosen(*edit)) {
          ++edit;
          continue;
        }
        mended = tester.compile(source.with(edit->replacements).text());
        outcome = mended ? tester.play(failing, *mended) : EditTester::Outcome::remains;
        if (outcome <= EditTester::Outcome::excused && tester.keeps_its_writes(failing, *mended))
          return *edit;
        edit = untried.erase(edit);
      }
      return std::nullopt;
    };
    const auto test_in_words = [&outcome](const Edit& edit) {
      return fmt::format("{} if you {}, at line {}.",
                         outcome == EditTester::Outcome::removed
                             ? "This run no longer fails"
                             : "Only the settings or a limit make this run fail",
                         edit.advice, edit.line);
    };

    for (const HarmfulCall& harm : harms) {
      if (harm.call.application != finding.application) continue;
      const auto edit =
          first_that_helps([&harm](const Edit& each) { return puts_to_the_test(each, harm); });
      if (!edit) continue;
      blame(harm, finding);
      if (harm.kind != HarmfulCall::Kind::overwrites_unseen) finding.line = edit->line;
      finding.reason += " " + test_in_words(*edit);
      return mended;
    }
    if (const auto edit =
            first_that_helps([](const Edit& each) { return !each.only_works_around(); })) {
      // What a call found is true of the run, but this edit shows that it did not decide the
      // matter.
      if (!harms.empty() && is_about_what_a_call_found(harms.front())) finding.reason.clear();
      finding.line = edit->line;
      finding.reason += (finding.reason.empty() ? "" : " ") + test_in_words(*edit);
      return mended;
    }
    if (!finding.reason.empty()) finding.reason += " No small edit could put that to the test.";
    return std::nullopt;
  }

  void name_the_setting(VerifyFinding& finding) {
    const Counterexample& example = finding.counterexample;
    const harness::ScenarioFile file(example.text, "a finding");
    for (const Change& change : changes_of_settings(example.scenario)) {
      std::vector<harness::Override> overrides;
      overrides.reserve(change.settings.size());
      for (const std::string& setting : change.settings)
        overrides.push_back(harness::parse_override(setting));
      try {
        harness::Scenario changed = file.read(overrides);
        if (subject_.request().own_handler) changed.strategy = *subject_.request().own_handler;
        const harness::RunResult run =
            executor_.play(changed, {.skip_repeats_with_exact_steps = changed.script.size()})
                .result;
        if (was_cut_short(run.ending) || !run.findings.empty() || !run.unfired.empty()) continue;
      } catch (const InputError& /*does_not_fit_the_other_settings*/) {
        continue;
      }
      finding.reason = fmt::format("This run no longer fails if you {} ({}).", change.advice,
                                   fmt::join(change.settings, ", "));
      return;
    }
  }

  const Subject& subject_;
  const VerifyControl& control_;
  std::vector<VerifyFinding>& findings_;
  harness::SimulatedExecutor executor_;
  std::map<std::uint32_t, EditTester> testers_;
};

}  // namespace

void add_causes(const Subject& subject, const VerifyControl& control,
                std::vector<VerifyFinding>& findings) {
  CauseFinder finder(subject, control, findings);
  try {
    for (std::size_t number = 0; number < findings.size(); ++number) finder.explain(number);
  } catch (const harness::OutOfTime&) {
    return;
  }
}

}  // namespace idemsim::studies
