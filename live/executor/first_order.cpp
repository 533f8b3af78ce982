#include "live/executor/first_order.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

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

}  // namespace

Case case_without_faults(harness::Scenario settings, const Payment& order) {
  using namespace std::chrono_literals;
  settings.workload = {.listed = {order}};
  settings.script.clear();
  settings.deadline = 20s + settings.kafka.client.processing_time;
  return {.scenario = std::move(settings),
          .patience = {.always = 1s, .if_uncommitted = 10s, .if_lacking = 8s}};
}

void show_calls(const Plan& plan, const PlayedCase& played) {
  constexpr std::size_t most_lines = 40;
  std::vector<std::string> lines;
  for (const Trace::Entry& entry : played.trace) {
    const bool is_new = std::ranges::count(lines, entry.detail) == 0;
    if (std::holds_alternative<event::RealCallEnded>(entry.event) && is_new &&
        lines.size() < most_lines)
      lines.push_back(entry.detail);
  }
  plan.say(lines.empty() ? "For one order with no fault, the service made no call."
                         : "For one order with no fault, the service made these calls:");
  for (const std::string& line : lines) plan.say("  " + line);
}

void require_its_effects(Session& session, const PlayedCase& played) {
  RealWorld& real = session.real();
  for (const SeenPoint& point : played.points) real.observer.expect_orders_at(point.place);
  const harness::RunResult& result = played.state.result;
  const bool has_stalled = result.ending == harness::Ending::deadline;
  if (real.was_signalled() || (played.wrong_effects.empty() && !has_stalled)) return;

  std::vector<std::string> clauses;
  clauses.reserve(played.wrong_effects.size());
  for (const WrongEffect& wrong : played.wrong_effects)
    clauses.push_back(effect_text(real, played.played.scenario, wrong));
  if (result.valid_orders_set_aside > 0)
    clauses.emplace_back("the order was parked or dead-lettered");
  if (has_stalled) clauses.emplace_back("the service did not finish with the record");
  std::string problem =
      fmt::format("the service does not handle an order even with no fault{}: {}",
                  result.ending == harness::Ending::interrupted ? ", within the --time-limit" : "",
                  fmt::join(clauses, ", and "));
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
