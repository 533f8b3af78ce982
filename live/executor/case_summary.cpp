#include "live/executor/case_summary.hpp"

#include <set>

#include "live/traffic/call.hpp"

namespace idemsim::live {
namespace {

// A pause is meant to let another consumer take over.
bool was_taken_over_while_paused(const PlayedCase& played) {
  for (const Trace::Entry& entry : played.trace) {
    if (holds_alternative<event::PartitionMoved>(entry.event)) return true;
    const auto* changed = get_if<event::ProcessChanged>(&entry.event);
    if (changed != nullptr && changed->to == event::ProcessChanged::To::woke) break;
  }
  return false;
}

std::string miss_in(const PlannedCase& planned, const PlayedCase& played,
                    Duration session_timeout) {
  const harness::RunResult& result = played.state.result;
  if (!result.unfired.empty()) return "the service did not make that call again";
  if (!result.without_effect.empty()) return "the instance was already stopped or paused";
  if (planned.script.empty()) return "";
  const harness::Step& first = planned.script.front();
  if (first.action == harness::Action::pause && first.duration > session_timeout &&
      played.played.scenario.members > 1 && !was_taken_over_while_paused(played))
    return "the other instance did not take the partition over during the pause";
  // Several orders may be handled with other statements each time.
  if (planned.orders() > 1 && !planned.is_a_follow_up && planned.script.size() == 1) return "";
  for (const SeenPoint& target : planned.targets) {
    const auto seen = std::ranges::find(played.points, target.trigger, &SeenPoint::trigger);
    if (seen == played.points.end())
      return "the order made too many calls to tell which was struck";
    if (seen->key == target.key) continue;
    return "the calls came in another order, so that it struck " +
           (seen->call.empty() ? "another of the Kafka client's" : excerpt_of(seen->call, 70));
  }
  return "";
}

std::vector<CallKey> calls_struck_in(const PlannedCase& planned, const PlayedCase& played) {
  std::vector<CallKey> keys;
  for (std::uint32_t step = 0; step < planned.script.size(); ++step) {
    const auto seen =
        std::ranges::find(played.points, planned.targets[step].trigger, &SeenPoint::trigger);
    if (seen != played.points.end() && !harness::info_of(planned.script[step].action).redelivers &&
        std::ranges::count(played.state.result.without_effect, step) == 0)
      keys.push_back(seen->key);
  }
  return keys;
}

std::uint64_t first_place_after_a_fault(const PlayedCase& played) {
  bool has_ended = false;
  for (const Trace::Entry& entry : played.trace) {
    has_ended = has_ended || holds_alternative<event::FaultEnded>(entry.event);
    const auto* call = get_if<event::RealCallEnded>(&entry.event);
    if (has_ended && call != nullptr && !call->failed) return call->place;
  }
  return 0;
}

}  // namespace

std::vector<Harm> harms_in(const PlayedCase& played) {
  std::vector<Harm> harms;
  for (const Violation violation : played.state.result.violations()) {
    if (violation == Violation::broken_invariant) {
      for (const std::string& name : played.state.result.find(violation)->subjects)
        harms.push_back({violation, name});
      continue;
    }
    if (violation == Violation::stall && played.has_left_a_call_hanging) {
      harms.push_back({violation, "a call with no timeout"});
      continue;
    }
    if (violation != Violation::repeated_effect && violation != Violation::missing_effect) {
      harms.push_back({violation});
      continue;
    }
    for (const WrongEffect& wrong : played.wrong_effects) {
      const Harm harm{violation, wrong.name};
      const bool fits = (wrong.count == 0) == (violation == Violation::missing_effect);
      if (fits && wrong.name != "charge" && std::ranges::count(harms, harm) == 0)
        harms.push_back(harm);
    }
  }
  return harms;
}

CaseSummary summary_of(const PlannedCase& planned, const PlayedCase& played,
                       Duration session_timeout) {
  CaseSummary summary{.miss = miss_in(planned, played, session_timeout),
                      .struck_calls = calls_struck_in(planned, played),
                      .harms = harms_in(played),
                      .unjudged = played.state.unjudged,
                      .set_an_order_aside = played.state.result.valid_orders_set_aside > 0,
                      .timeout = played.timeout,
                      .resumed_at = first_place_after_a_fault(played)};
  std::set<std::tuple<CallKey, sim::Phase, std::optional<PaymentId>, bool>> listed;
  for (const SeenPoint& point : played.points) {
    if (listed.emplace(point.key, point.trigger.phase, point.trigger.order, point.follows_a_fault)
            .second)
      summary.points.push_back(point);
  }
  return summary;
}

}  // namespace idemsim::live
