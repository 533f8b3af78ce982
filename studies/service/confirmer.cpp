#include "studies/service/confirmer.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/duration.hpp"
#include "base/text.hpp"
#include "harness/format/scenario/scenario_writer.hpp"
#include "studies/service/accepted_cases.hpp"
#include "studies/service/service_wording.hpp"

namespace idemsim::studies {
namespace {

// A quick case may end before a slow retry. Its harm is then no harm, if the full case has none.
bool may_have_been_only_slow(const live::Harm& harm, bool has_caught_up) {
  const bool is_a_lack =
      harm.violation == Violation::lost_order || harm.violation == Violation::missing_effect;
  return harm.violation == Violation::stall || (is_a_lack && has_caught_up);
}

}  // namespace

Confirmer::Family Confirmer::family_of(const live::PlannedCase& planned) {
  const std::vector<harness::Step>& steps =
      planned.script.empty() ? planned.world->scenario.script : planned.script;
  if (steps.empty()) return planned.world->name();
  const harness::Step& last = steps.back();
  Family family = harness::targets_a_consumer(last.action) ? "lost consumer" : "failed call";
  if (last.action == harness::Action::resend) family = "resent event";
  if (last.action == harness::Action::rewind) family = "rewound group";
  // A long fault is played only where a short one does no harm, so it shows another bug.
  return last.duration + last.wait > std::chrono::minutes(10) ? family + ", after a long time"
                                                              : family;
}

bool Confirmer::is_accepted(const live::PlannedCase& planned, const live::Harm& harm) const {
  return is_among(request_.accepted, failed_case_of(world_, planned, harm));
}

Confirmer::Signature Confirmer::signature_of(const live::PlannedCase& planned,
                                             const live::Harm& harm) const {
  return {harm, family_of(planned), is_accepted(planned, harm)};
}

void Confirmer::note_failed_case(const live::PlannedCase& planned, const live::Harm& harm) {
  std::vector<harness::FailedCase>& cases = failed_cases_[signature_of(planned, harm)];
  harness::FailedCase failed = failed_case_of(world_, planned, harm);
  if (!is_among(cases, failed)) cases.push_back(std::move(failed));
}

bool Confirmer::has_an_open_harm(const live::PlannedCase& planned,
                                 const live::CaseSummary& quick) const {
  return std::ranges::any_of(quick.harms, [&](const live::Harm& harm) {
    return !settled_.contains(harm) && !known_.contains(signature_of(planned, harm));
  });
}

void Confirmer::on_confirmation(const live::PlannedCase& planned, const live::CaseSummary& quick,
                                const live::CaseSummary& full, bool has_caught_up) {
  const harness::RunResult& run = full.played->state.result;
  const std::size_t steps = full.played->played.scenario.script.size();
  const bool is_its_own_harm = steps == 0 || run.unfired.size() < steps;
  for (const live::Harm& harm : full.harms) {
    if (is_its_own_harm) note_failed_case(planned, harm);
    if (known_.contains(signature_of(planned, harm))) continue;
    if (is_its_own_harm) add_finding(planned, harm, *full.played);
    (is_its_own_harm ? settled_ : harms_without_a_fault).insert(harm);
  }
  // A case that was cut short can show a repeat, but cannot show that there is no harm. After a
  // stall, a second try would only wait as long again.
  is_worth_another_try_ =
      !full.interrupted && full.unjudged.empty() && run.find(Violation::stall) == nullptr;
  if (!is_worth_another_try_ || !full.has_struck()) return;
  for (const live::Harm& harm : quick.harms) {
    const bool is_known = known_.contains(signature_of(planned, harm));
    if (!is_known && may_have_been_only_slow(harm, has_caught_up)) settled_.insert(harm);
  }
}

void Confirmer::close(const live::PlannedCase& planned, const live::CaseSummary& quick,
                      bool was_stopped) {
  const std::string_view why = was_stopped ? "the search was stopped before it could confirm this"
                                           : "this was not confirmed when it was played in full";
  for (const live::Harm& harm : quick.harms) {
    if (settled_.contains(harm)) continue;
    note_failed_case(planned, harm);
    const Signature signature = signature_of(planned, harm);
    if (const auto known = known_.find(signature); known != known_.end()) {
      // A quick case may have ended just before a long timeout.
      if (harm.violation != Violation::stall) ++known->second.other_cases;
      continue;
    }
    if (is_accepted(planned, harm)) continue;
    unconfirmed_.emplace_back(
        signature, fmt::format("an order {} in a quick case, but {}: {}", harm_text(harm), why,
                               faults_text(world_, planned)));
  }
  settled_.clear();
  is_worth_another_try_ = true;
}

void Confirmer::add_finding(const live::PlannedCase& planned, const live::Harm& harm,
                            live::PlayedCase played) {
  harness::Scenario& scenario = played.played.scenario;
  // The calls are told as the confirming case made them, so that they have the story's ids.
  live::PlannedCase as_played = planned;
  for (live::SeenPoint& target : as_played.targets) {
    const auto seen = std::ranges::find(played.points, target.trigger, &live::SeenPoint::trigger);
    if (seen != played.points.end()) target = *seen;
  }
  const std::string summary = finding_text(world_, as_played, harm);
  scenario.name = fmt::format("{}-{}", excerpt_of(request_.plan.service.name(), 100),
                              harness::name_of(harm.violation));
  scenario.description = summary;
  std::vector<harness::Override> settings = request_.settings;
  settings.push_back(harness::parse_override("deadline=" + format_duration(scenario.deadline)));

  const std::string_view remark = is_accepted(planned, harm) ? " (accepted)" : "";
  request_.plan.say(
      fmt::format("FOUND {}{}. {}", harness::name_of(harm.violation), remark, summary));
  known_[signature_of(planned, harm)] = {result_.findings.size()};
  ServiceFinding& finding = result_.findings.emplace_back();
  finding.violation = harm.violation;
  finding.summary = summary;
  finding.kind = fmt::format("{}: {}{}", family_of(planned), harm_text(harm), remark);
  finding.is_accepted = is_accepted(planned, harm);
  finding.world = planned.world->name();
  finding.order = played.state.result.find(harm.violation)->first.value_or(PaymentId{0});
  finding.scenario_text = harness::write_scenario(world_file(), settings, scenario, nullptr);
  const Duration settle =
      request_.plan.settle + planned.extra_settle + played.played.patience.if_unfired;
  if (settle != live::Plan().settle) finding.settle = settle;
  finding.planned = planned;
  finding.harm = harm;
  finding.confirmation = std::move(played);
}

void Confirmer::finish() {
  for (const auto& [signature, known] : known_) {
    result_.findings[known.finding].cases = failed_cases_[signature];
    if (known.other_cases == 0) continue;
    result_.findings[known.finding].summary += fmt::format(
        " {} of this kind ended in the same way.", counted(known.other_cases, "other case"));
  }
  for (const auto& [signature, sentence] : unconfirmed_) {
    if (!known_.contains(signature)) result_.coverage.not_covered.push_back(sentence);
  }
}

}  // namespace idemsim::studies
