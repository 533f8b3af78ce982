#include "live/executor/first_order.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/duration.hpp"
#include "live/executor/setup_error.hpp"

namespace idemsim::live {
namespace {

std::string effect_text(const RealWorld& real, const harness::Scenario& scenario,
                        const WrongEffect& wrong) {
  const ServiceFile& service = real.plan.service;
  const Effect& effect = *std::ranges::find(real.effects.all(), wrong.name, &Effect::name);
  std::string source = effect.source.text;
  if (effect.kind == Effect::Kind::topic) source = "a record in " + source;
  if (effect.from_contract && scenario.charge == ChargeKind::database) source = "a row in charges";
  if (effect.from_contract && service.is_a_file())
    source += R"(, since no effect in the file is named "charge")";
  return fmt::format(
      "the effect \"{}\" ({}) {}", wrong.name, source,
      wrong.count == 0 ? "did not happen" : fmt::format("happened {} times", wrong.count));
}

void learn_from(const PlayedCase& played, TrafficObserver& observer) {
  std::set<std::uint64_t> places;
  for (const SeenPoint& point : played.points) places.insert(point.place);
  for (const std::uint64_t place : places) observer.jobs.on_call_for_an_order(place);
  for (TopicObserver& topic : observer.topics) {
    if (topic.was_discovered && topic.is_uncommitted(PaymentId{played.first_order}))
      topic.never_commits = true;
  }
}

}  // namespace

Case case_without_faults(harness::Scenario settings, const Payment& order,
                         const ServiceFile& service) {
  using namespace std::chrono_literals;
  settings.workload = {.listed = {order}};
  settings.script.clear();
  // A JVM loads much of its code only at its first order.
  settings.deadline = std::max<Duration>(20s, service.start_timeout.value_or(0s)) +
                      settings.kafka.client.processing_time;
  return {.scenario = std::move(settings),
          .patience = {.always = 1s, .if_uncommitted = 10s, .if_lacking = 8s}};
}

void show_calls(const Plan& plan, const PlayedCase& played) {
  constexpr std::size_t most_lines = 100;
  std::vector<std::string> lines;
  for (const Trace::Entry& entry : played.trace) {
    if (holds_alternative<event::RealCallEnded>(entry.event)) lines.push_back(entry.detail);
    if (const auto* commit = get_if<event::OffsetCommitted>(&entry.event)) {
      lines.push_back(fmt::format("commits the offset {} of partition {}", index(commit->to),
                                  index(commit->partition)));
    }
  }
  plan.say(lines.empty() ? "For one order with no fault, the service made no call."
                         : "For one order with no fault, the service made these calls:");
  for (std::size_t line = 0; line < std::min(lines.size(), most_lines); ++line)
    plan.say("  " + lines[line]);
  if (lines.size() > most_lines) plan.say(fmt::format("  and {} more", lines.size() - most_lines));
}

void require_its_effects(Session& session, const PlayedCase& played) {
  RealWorld& real = session.real();
  if (real.is_interrupted()) return;
  learn_from(played, real.observer);
  const harness::RunResult& result = played.state.result;
  const bool has_stalled = result.ending == harness::Ending::deadline;
  const harness::Finding* broken = result.find(Violation::broken_invariant);
  if (played.wrong_effects.empty() && !has_stalled && broken == nullptr) return;

  std::vector<std::string> clauses;
  clauses.reserve(played.wrong_effects.size());
  for (const WrongEffect& wrong : played.wrong_effects)
    clauses.push_back(effect_text(real, played.played.scenario, wrong));
  if (broken != nullptr)
    clauses.push_back(
        fmt::format("the invariant \"{}\" did not return true", broken->subjects.front()));
  if (result.valid_orders_set_aside > 0)
    clauses.emplace_back("the order was parked or dead-lettered");
  if (has_stalled) {
    clauses.push_back(fmt::format(
        "the service did not finish with the record in {}, which a start timeout lengthens",
        format_duration(played.played.scenario.deadline)));
  }
  const bool is_out_of_time =
      result.ending == harness::Ending::interrupted && played.state.unjudged.empty();
  if (!played.state.unjudged.empty() && real.observer.unclear_effects.empty())
    clauses.push_back(played.state.unjudged);
  std::string problem =
      fmt::format("the service does not handle an order even with no fault{}: {}",
                  is_out_of_time ? ", within the --time-limit" : "", fmt::join(clauses, ", and "));
  const Ledger::Account& account = real.world.ledger[PaymentId{played.first_order}];
  if (account.attempts > 0 && account.deliveries == 0) {
    problem +=
        ". It fetched the record and made no call that idemsim saw, so it may be unable to read "
        "the "
        "record, or it may call an address of its own";
  }
  refuse_with_what_was_seen(real, problem);
}

}  // namespace idemsim::live
