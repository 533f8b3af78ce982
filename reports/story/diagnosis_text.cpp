#include "reports/story/diagnosis_text.hpp"

// Puts a diagnosis into one sentence.
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/duration.hpp"
#include "base/require.hpp"
#include "base/text.hpp"
#include "harness/spec/names.hpp"
#include "reports/story/narrator.hpp"
#include "reports/story/step_text.hpp"

namespace idemsim::reports {

using harness::Diagnosis;

namespace {

using harness::name_of;

std::string at_line(int line) { return line > 0 ? fmt::format(" at line {}", line) : ""; }

std::string_view how_it_ended(const Diagnosis::Call& call) {
  using Found = event::CallEnded::Found;
  if (call.failed) return "fails";
  switch (call.found) {
    case Found::done:
      return call.operation == Operation::redis_get ? "finds the key" : "succeeds";
    case Found::nothing:
      return "finds nothing";
    case Found::existing:
      return call.operation == Operation::gateway_find ? "finds a charge" : "finds the key";
    case Found::rolled_back:
      return "rolls back";
    case Found::several:
      return "finds several rows";
    case Found::queued:
      return "leaves its record in the producer's buffer";
  }
  unknown_enumerator();
}

// Such as " at line 9 (after the db-select at line 5 finds the key)".
std::string place_in_handler(const Diagnosis& diagnosis) {
  const auto& call = diagnosis.after;
  if (!call) return at_line(diagnosis.line);
  return fmt::format("{} (after the {}{} {})", at_line(diagnosis.line), name_of(call->operation),
                     at_line(call->line), how_it_ended(*call));
}

// Such as `the gateway error "declined" at line 4`.
std::string raised_error(const Diagnosis& diagnosis) {
  if (!diagnosis.error) return "an error";
  const auto [service, kind] = *diagnosis.error;
  if (kind == ErrorKind::application) return "the handler's own error" + at_line(diagnosis.line);
  return fmt::format("the {}error \"{}\"{}",
                     service == Service::kafka ? "" : fmt::format("{} ", name_of(service)),
                     name_of(kind), at_line(diagnosis.line));
}

// Under an error policy that never skips a valid record, only a transaction's default processor
// does.
std::string who_skips(const kafka::Settings& settings) {
  const kafka::ClientSettings& client = settings.client;
  const bool policy_skips = client.max_attempts &&
                            client.on_exhausted != kafka::OnExhausted::stop &&
                            client.on_exhausted != kafka::OnExhausted::dead_letter;
  if (settings.producer.transactional && !policy_skips)
    return "Spring's default AfterRollbackProcessor after 10 transactions";
  return "the error handler after " + counted(client.max_attempts.value_or(1), "attempt");
}

std::string what_goes_wrong(const harness::Scenario& scenario, const Diagnosis& diagnosis,
                            const std::string& order, bool is_a_cancellation) {
  using Kind = Diagnosis::Kind;
  const std::string place = place_in_handler(diagnosis);
  const std::string effect = fmt::format("the effect \"{}\"", diagnosis.subject);
  const std::string_view paid = is_a_cancellation ? "refunded" : "charged";
  const bool lacks_an_effect = !diagnosis.subject.empty();
  const std::string lost = lacks_an_effect ? "never gets " + effect : "is lost";
  switch (diagnosis.kind) {
    case Kind::charged_again:
      return fmt::format("{} is charged a second time{}", order, place);
    case Kind::acknowledged_uncharged:
      return fmt::format("{} is acknowledged{} without {}", order, place,
                         lacks_an_effect ? effect : fmt::format("having been {}", paid));
    case Kind::skipped_by_error_handler:
      return fmt::format("{} is skipped by {} that end in {}", order,
                         who_skips(scenario.kafka_of(diagnosis.application)),
                         raised_error(diagnosis));
    case Kind::committed_unfinished:
      return fmt::format("{} {}, because the group moves past it before it is {}", order, lost,
                         lacks_an_effect ? "handled" : paid);
    case Kind::lost_by_database:
      return fmt::format("{} is lost together with the database's row for its charge", order);
    case Kind::keeps_failing:
      return fmt::format("{} blocks its partition, because it keeps failing with {}", order,
                         raised_error(diagnosis));
    case Kind::keeps_retrying_later:
      return fmt::format("{} blocks its partition, because it keeps being put off{}", order, place);
    case Kind::never_returns:
      return fmt::format("{} blocks its partition, because the handler does not return", order);
    case Kind::group_stuck:
      return "The consumer group stops making progress";
    case Kind::parked:
      return fmt::format("{} is parked{} although it is valid", order, place);
    case Kind::dead_lettered:
      return fmt::format("{} is dead-lettered after {} although it is valid", order,
                         raised_error(diagnosis));
    case Kind::refunded_wrongly:
      return fmt::format("{} is refunded more often than it has been charged", order);
    case Kind::charged_after_cancellation:
      return fmt::format("{} is charged{} after its cancellation, and is not refunded", order,
                         place);
    case Kind::dropped_after_a_fence:
      return fmt::format("{} {}, because {} and the container does not seek back", order, lost,
                         scenario.kafka_of(diagnosis.application).producer.shared_transactional_id
                             ? "its producer is fenced"
                             : "its transaction times out");
    case Kind::cut_off_by_an_election:
      return fmt::format("{} {}, because the new leader lacks a record that was sent with acks=1",
                         order, lost);
    case Kind::skipped_by_an_offset_reset:
      return fmt::format(
          "{} {}, because its partition has no valid offset and auto.offset.reset starts after it",
          order, lost);
    case Kind::effect_repeated:
      return fmt::format("{} gets {} a second time{}", order, effect, place);
    case Kind::invariant_broken:
      return fmt::format("The invariant \"{}\"{} does not hold", diagnosis.subject, place);
    case Kind::lua_error:
      return fmt::format("The handler stops with a Lua error{} ({})", place,
                         printable(diagnosis.subject));
  }
  unknown_enumerator();
}

std::string fault_phrase(const harness::Scenario& scenario, harness::Step step) {
  const harness::ActionInfo& action = info_of(step.action);
  const std::string target =
      step.consumer ? "consumer " + scenario.consumers[index(*step.consumer)] : "the consumer";
  const Duration wait = std::exchange(step.wait, {});
  std::string text = narrate_step(scenario, step, target);
  if (action.timing == harness::Timing::until_restart &&
      step.restart_after > harness::Step().restart_after) {
    text += fmt::format(" and keeps it down for {}", format_duration(*step.restart_after));
  }
  const bool names_its_moment = action.target == harness::Target::call ||
                                action.story.find("{moment}") != std::string_view::npos;
  if (!step.when) text += " at " + format_duration(step.at.time_since_epoch());
  if (step.when && !names_its_moment) {
    text += fmt::format(", {}{} {}", wait > Duration::zero() ? format_duration(wait) + " " : "",
                        name_of(step.when->phase), name_of(step.when->operation));
  }
  if (!step.when) return text;
  std::vector<std::string> which;
  if (step.when->order && scenario.workload.size() > 1)
    which.push_back("for order " + scenario.workload[*step.when->order].id);
  if (step.when->nth > 1) which.push_back(fmt::format("call number {}", step.when->nth));
  return which.empty() ? text : fmt::format("{} ({})", text, fmt::join(which, ", "));
}

}  // namespace

std::string faults_clause(const harness::Scenario& scenario) {
  std::vector<std::string> phrases;
  bool has_a_fault = false;
  for (const harness::Step& step : scenario.script) {
    std::string_view subject = "a race";
    if (step.action != harness::Action::race)
      subject = std::exchange(has_a_fault, true) ? "another" : "a fault";
    phrases.push_back(fmt::format("{} {}", subject, fault_phrase(scenario, step)));
  }
  return fmt::format("{}", fmt::join(phrases, ", and "));
}

std::string cause_sentence(const harness::Scenario& scenario, const Diagnosis& diagnosis,
                           PaymentId order, const std::string& redelivery) {
  using Kind = Diagnosis::Kind;
  std::string subject = record_name(scenario, order);
  const bool follows_from_it = diagnosis.kind == Kind::charged_again ||
                               diagnosis.kind == Kind::acknowledged_uncharged ||
                               diagnosis.kind == Kind::effect_repeated;
  if (follows_from_it && !redelivery.empty()) {
    subject = fmt::format("Because {}, {} is delivered again and", redelivery, subject);
  } else {
    subject.front() = static_cast<char>(subject.front() - 'a' + 'A');
  }
  return what_goes_wrong(scenario, diagnosis, subject, scenario.workload.is_a_cancellation(order)) +
         ".";
}

std::string diagnosis_sentence(const harness::Scenario& scenario, const Diagnosis& diagnosis,
                               std::optional<PaymentId> order, bool is_shortest) {
  std::string subject = order ? record_name(scenario, *order) : "an order";
  subject.front() = static_cast<char>(subject.front() - 'a' + 'A');
  std::string what = what_goes_wrong(scenario, diagnosis, subject,
                                     order && scenario.workload.is_a_cancellation(*order));
  if (!scenario.applications.empty() && diagnosis.line > 0)
    what += ", in " + file_name(scenario.strategy_of(diagnosis.application));
  if (scenario.script.empty()) return what + ", with no fault at all.";
  const bool must_be_long = std::ranges::any_of(scenario.script, [](const harness::Step& step) {
    return step.duration + step.wait > std::chrono::seconds(1) ||
           step.restart_after > harness::Step().restart_after;
  });
  return fmt::format("{}, when {}{}.", what, faults_clause(scenario),
                     must_be_long && is_shortest ? " (about the shortest time that does it)" : "");
}

}  // namespace idemsim::reports
