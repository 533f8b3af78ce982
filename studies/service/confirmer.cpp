#include "studies/service/confirmer.hpp"

#include <fmt/format.h>

#include "base/duration.hpp"
#include "base/text.hpp"
#include "harness/format/scenario/scenario_writer.hpp"
#include "live/executor/case_verdict.hpp"
#include "studies/service/service_wording.hpp"

namespace idemsim::studies {
namespace {

constexpr std::string_view stopped_first = "the search was stopped before it could confirm this";
constexpr std::string_view not_shown_again = "this was not confirmed when it was played in full";

}  // namespace

Confirmer::Family Confirmer::family_of(const live::PlannedCase& planned) {
  const std::vector<harness::Step>& steps =
      planned.script.empty() ? planned.world->scenario.script : planned.script;
  if (steps.empty()) return planned.world->name();
  if (steps.back().action == harness::Action::resend) return "resent event";
  return harness::targets_a_consumer(steps.back().action) ? "lost consumer" : "failed call";
}

bool Confirmer::is_news(const Suspicion& suspicion) const {
  return std::ranges::any_of(suspicion.harms, [&](const live::Harm& harm) {
    return !known_.contains({harm, family_of(suspicion.planned)});
  });
}

void Confirmer::count(const Suspicion& suspicion) {
  for (const live::Harm& harm : suspicion.harms) {
    const auto known = known_.find({harm, family_of(suspicion.planned)});
    if (known != known_.end()) ++known->second.other_cases;
  }
}

bool Confirmer::look_into(const Suspicion& suspicion) {
  constexpr int most_tries = 2;
  const live::PlannedCase& planned = suspicion.planned;
  const Family family = family_of(planned);
  const std::string faults = faults_text(world_, planned);
  const Duration settle = request_.plan.settle + std::chrono::seconds(suspicion.came_late ? 30 : 0);
  count(suspicion);

  std::vector<live::Harm> open = suspicion.harms;
  const auto is_settled = [&](const live::Harm& harm) { return known_.contains({harm, family}); };
  std::erase_if(open, is_settled);
  for (int tries = 0; tries < most_tries && !open.empty(); ++tries) {
    request_.plan.say("Playing this alone and with no shortcut: " + faults);
    if (!(planned.needs_new_instances ? player_.start_afresh() : player_.clear_after_effects()))
      break;
    const live::PlayedCase played = session_.play(player_.full_case(planned, settle));
    const live::CaseSummary summary = live::summary_of(planned, played, Duration::max());
    played_cases.push_back({planned, summary.harms, played.first_order});
    const std::size_t steps = played.played.scenario.script.size();
    const bool is_its_own_harm = steps == 0 || played.state.result.unfired.size() < steps;
    // A case that was cut short can show a repeat, but cannot show that there is no harm.
    for (const live::Harm& harm : summary.harms) {
      if (is_settled(harm)) continue;
      if (is_its_own_harm) {
        add_finding(planned, harm, played, settle + played.played.patience.if_unfired);
      } else {
        player_.harms_between_cases.insert(harm);
      }
    }
    if (session_.real().is_interrupted()) break;
    on_played(planned, summary);
    // A second try would only wait as long again.
    if (!summary.unjudged.empty() || played.state.result.find(Violation::stall) != nullptr) break;
    std::erase_if(open, [&](const live::Harm& harm) {
      return is_settled(harm) || (summary.has_struck() && was_only_slow(suspicion, harm));
    });
  }
  for (const live::Harm& harm : open) {
    note_unconfirmed(planned, harm,
                     session_.real().is_interrupted() ? stopped_first : not_shown_again);
  }
  return session_.make_ready();
}

void Confirmer::leave_open(const Suspicion& suspicion) {
  for (const live::Harm& harm : suspicion.harms)
    note_unconfirmed(suspicion.planned, harm, stopped_first);
}

void Confirmer::note_unconfirmed(const live::PlannedCase& planned, const live::Harm& harm,
                                 std::string_view why) {
  unconfirmed_.emplace_back(Signature(harm, family_of(planned)),
                            fmt::format("an order {} in a quick case, but {}: {}", harm_text(harm),
                                        why, faults_text(world_, planned)));
}

// A quick case may end before a slow retry. Its harm is then no harm, if the full case has none.
bool Confirmer::was_only_slow(const Suspicion& suspicion, const live::Harm& harm) const {
  if (harm.violation == Violation::stall) return true;
  const bool is_a_lack =
      harm.violation == Violation::lost_order || harm.violation == Violation::missing_effect;
  if (!is_a_lack || !suspicion.first_order) return false;
  for (std::uint32_t order = 0; order < suspicion.planned.orders(); ++order) {
    const PaymentId payment{*suspicion.first_order + order};
    const Ledger::Account& account = session_.real().world.ledger[payment];
    const bool needs_its_effects =
        session_.real().scenario.is_valid(payment) && !account.parked && account.dead_letters == 0;
    if (needs_its_effects &&
        !live::wrong_effects_of(session_.real(), payment, /*only_missing=*/true).empty())
      return false;
  }
  return true;
}

void Confirmer::add_finding(const live::PlannedCase& planned, const live::Harm& harm,
                            live::PlayedCase played, Duration settle) {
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
  std::vector<harness::Override> settings = session_.real().observer.group.session_timeout
                                                ? request_.settings
                                                : settings_for_either_protocol(request_);
  settings.push_back(harness::parse_override("deadline=" + format_duration(scenario.deadline)));

  request_.plan.say(fmt::format("FOUND {}. {}", harness::name_of(harm.violation), summary));
  known_[{harm, family_of(planned)}] = {result_.findings.size()};
  ServiceFinding& finding = result_.findings.emplace_back();
  finding.violation = harm.violation;
  finding.summary = summary;
  finding.kind = fmt::format("{}: {}", family_of(planned), harm_text(harm));
  finding.world = planned.world->name();
  finding.order = played.state.result.find(harm.violation)->first.value_or(PaymentId{0});
  finding.scenario_text = harness::write_scenario(world_file(), settings, scenario, nullptr);
  if (settle != live::Plan().settle) finding.settle = settle;
  finding.confirmation = std::move(played);
}

void Confirmer::finish() {
  for (const auto& [signature, known] : known_) {
    if (known.other_cases == 0) continue;
    result_.findings[known.finding].summary += fmt::format(
        " {} of this kind ended in the same way.", counted(known.other_cases, "other case"));
  }
  for (const auto& [signature, sentence] : unconfirmed_) {
    if (!known_.contains(signature)) result_.coverage.not_covered.push_back(sentence);
  }
}

}  // namespace idemsim::studies
