#include "studies/service/fault_menu.hpp"

#include <algorithm>
#include <functional>
#include <map>

#include "harness/format/json/value.hpp"
#include "harness/search/fault_set.hpp"
#include "harness/spec/operation_errors.hpp"
#include "live/executor/playable.hpp"
#include "live/traffic/call.hpp"

namespace idemsim::studies {
namespace {

using harness::Action;
using harness::Step;
using sim::Phase;

harness::Alphabet alphabet_of(const harness::FaultSet& kinds, const FaultLengths& lengths) {
  harness::Alphabet alphabet;
  std::vector<harness::Fault>& faults = alphabet.faults;
  for (std::size_t kind = 0; kind < harness::fault_kind_count; ++kind) {
    if (!kinds[kind]) continue;
    const Action action = harness::fault_kinds()[kind].action;
    if (action == Action::pause) {
      faults.push_back({kind, *lengths.pauses.begin()});
    } else if (action == Action::outage) {
      for (const sim::Outage mode :
           {sim::Outage::refuse, sim::Outage::hang, sim::Outage::read_only})
        faults.push_back({kind, *lengths.outages.begin(), mode});
    } else {
      faults.push_back({kind});
      if (action == Action::delay) faults.back().duration = *lengths.delays.begin();
      if (action == Action::crash) faults.back().duration = std::chrono::milliseconds(100);
      if (action == Action::resend) faults.push_back({.kind = kind, .new_event_id = true});
    }
  }
  return alphabet;
}

// A call that the service's own code makes for the order, as opposed to its Kafka consumer or a
// job.
bool is_the_services_own(const live::SeenPoint& point) {
  return !point.call.empty() && !point.is_a_jobs;
}

bool may_have_an_effect(Operation operation) {
  return live::is_a_write(operation) || operation == Operation::db_commit ||
         operation == Operation::publish || operation == Operation::dead_letter;
}

// Most bugs show when an effect has happened and the service does not know it, or gets the order
// again. After that, the cases that cost least come first.
int rank_of(const live::PlannedCase& planned) {
  const Step& step = planned.script.back();
  const bool follows_an_effect =
      step.when->phase == Phase::after && may_have_an_effect(step.when->operation);
  if (step.action == Action::resend) return 0;
  if (step.action == Action::reset && follows_an_effect) return 1;
  if (step.action == Action::fail && !planned.must_be_alone()) return 2;
  if (step.action == Action::crash && follows_an_effect) return 3;
  if (!planned.must_be_alone()) return 4;
  if (step.action == Action::crash || step.action == Action::stop || step.action == Action::rewind)
    return 8;
  if (step.action == Action::pause) return 5;
  return step.action == Action::outage ? 7 : 6;
}

// One error, one lost reply and one crash stand for the rest, where cases would be too many.
bool is_typical(const Step& step) {
  if (step.when->phase == Phase::before)
    return step.action == Action::fail &&
           step.error == harness::default_error(step.when->operation);
  return step.action == Action::reset || (step.action == Action::crash && !step.consumer);
}

}  // namespace

harness::FaultSet searched_faults() {
  return harness::default_faults() & harness::fault_kinds_where([](harness::FaultKind kind) {
           return live::fits_shared_servers(kind.action) && kind.action != Action::start;
         });
}

live::CallKey last_lasting_write(std::span<const live::SeenPoint> points) {
  live::CallKey last = 0;
  for (const live::SeenPoint& point : points) {
    if (!point.follows_a_fault && point.trigger.phase == Phase::after && !point.is_uncommitted &&
        may_have_an_effect(point.trigger.operation))
      last = point.key;
  }
  return last;
}

FaultMenu::FaultMenu(const harness::Scenario& world, const harness::FaultSet& kinds,
                     const FaultLengths& lengths)
    : lengths_(lengths),
      alphabet_(alphabet_of(kinds & searched_faults(), lengths)),
      placer_(world, alphabet_, /*spares=*/0) {}

std::vector<Step> FaultMenu::steps_at(const live::SeenPoint& point) const {
  harness::FaultPoint general{
      .trigger = point.trigger, .caller_waits = true, .order = point.trigger.order};
  general.consumers.assign(placer_.world().members, {.alive = true, .staying = true});
  std::vector<harness::Placement> placements;
  placer_.place(general, placements);
  std::vector<Step> steps;
  for (const harness::Placement& placement : placements) {
    if (Step step = placer_.step_for(placement); live::is_playable(step))
      steps.push_back(std::move(step));
  }
  return steps;
}

bool FaultMenu::is_worth_playing(const Step& step, const live::SeenPoint& point,
                                 std::span<const live::SeenPoint> points) const {
  const ChargeKind charge = placer_.world().charge;
  const Operation operation = point.trigger.operation;
  const Service called = service_of(operation, charge);
  const bool is_before = point.trigger.phase == Phase::before;
  const auto is_the_first = [&](auto fits) {
    return std::ranges::find_if(points, fits) - points.begin() == &point - points.data();
  };
  const bool is_the_last_own_call =
      is_the_services_own(point) &&
      std::none_of(&point + 1, points.data() + points.size(), is_the_services_own);

  switch (step.action) {
    case Action::resend:
    case Action::rewind:
      return !point.is_a_jobs && std::all_of(&point + 1, points.data() + points.size(),
                                             std::mem_fn(&live::SeenPoint::is_a_jobs));
    // The servers hold the same before a call as after the one before it, and they roll back an
    // open transaction.
    case Action::crash:
      if (step.consumer) return false;
      if (is_before) return live::commits_offsets(operation);
      if (point.is_uncommitted && !point.is_a_jobs) return false;
      return !live::commits_offsets(operation) || &point != &points.back();
    // A consumer that wakes up goes on with the call that it was about to make.
    case Action::pause:
      return !step.consumer && is_before;
    case Action::stop:
      return is_the_last_own_call || (!step.consumer && is_the_first(is_the_services_own));
    // A late reply is like a lost one, but a late request can overtake its own retry.
    case Action::delay:
      return is_before && is_handler_operation(operation) && may_have_an_effect(operation);
    case Action::lose_data:
      return !is_before && called == Service::redis && live::is_a_write(operation);
    case Action::outage:
      if (step.service != called || operation == Operation::fetch) return false;
      if (step.mode == sim::Outage::refuse)
        return is_before || called == Service::redis || called == Service::database;
      if (step.mode == sim::Outage::hang) return is_before && called != Service::kafka;
      return called != Service::gateway && is_the_first([&](const live::SeenPoint& each) {
               return live::is_a_write(each.trigger.operation) &&
                      service_of(each.trigger.operation, charge) == called;
             });
    default:
      return true;
  }
}

std::vector<live::PlannedCase> FaultMenu::single_faults(
    std::span<const live::SeenPoint> points) const {
  std::multimap<int, live::PlannedCase> by_rank;
  for (const live::SeenPoint& point : points) {
    for (const Step& step : steps_at(point)) {
      const live::PlannedCase planned{{step}, {point}};
      if (is_worth_playing(step, point, points)) by_rank.emplace(rank_of(planned), planned);
    }
  }
  std::vector<live::PlannedCase> cases;
  cases.reserve(by_rank.size());
  for (auto& [rank, planned] : by_rank) cases.push_back(std::move(planned));
  return cases;
}

// Orders that come together may be one batch in one case and two in the next, so only an
// operation's first call is named.
std::vector<live::PlannedCase> FaultMenu::faults_among_orders(
    const harness::SearchWorld& world, std::span<const live::SeenPoint> points) const {
  std::vector<live::PlannedCase> cases;
  std::optional<live::PlannedCase> last_crash;
  for (const live::SeenPoint& point : points) {
    if (!is_the_services_own(point) || point.trigger.nth > 1 || point.trigger.order != PaymentId{1})
      continue;
    for (const Step& step : steps_at(point)) {
      if (!is_typical(step)) continue;
      const live::PlannedCase planned{.script = {step}, .targets = {point}, .world = &world};
      if (step.action == Action::fail) cases.push_back(planned);
      if (step.action == Action::crash) last_crash = planned;
    }
  }
  if (last_crash) cases.push_back(*last_crash);
  return cases;
}

std::vector<live::PlannedCase> FaultMenu::typical_faults(const live::PlannedCase& first,
                                                         const live::SeenPoint& point) const {
  std::vector<live::PlannedCase> cases;
  for (const Step& step : steps_at(point)) {
    if (!is_typical(step)) continue;
    live::PlannedCase& pair = cases.emplace_back(first);
    pair.script.push_back(step);
    pair.targets.push_back(point);
  }
  return cases;
}

// A crash costs the start of an instance, and a reset leaves the servers as a crash would.
std::vector<live::PlannedCase> FaultMenu::faults_in_the_recovery(
    const live::PlannedCase& first, const live::SeenPoint& point) const {
  std::vector<live::PlannedCase> cases = typical_faults(first, point);
  std::erase_if(cases, [](const live::PlannedCase& pair) {
    const Step& step = pair.script.back();
    return step.action == Action::crash ||
           (step.action == Action::reset && !may_have_an_effect(step.when->operation));
  });
  return cases;
}

std::vector<live::PlannedCase> FaultMenu::faults_across_midnight(
    const harness::SearchWorld& world, std::span<const live::SeenPoint> points) const {
  std::vector<live::PlannedCase> cases = single_faults(points);
  std::erase_if(cases, [](const live::PlannedCase& planned) {
    const Step& step = planned.script.front();
    const bool loses_a_reply = step.action == Action::drop && step.when->phase == Phase::after &&
                               may_have_an_effect(step.when->operation);
    return !loses_a_reply && step.action != Action::resend;
  });
  for (live::PlannedCase& planned : cases) {
    planned.world = &world;
    planned.is_a_follow_up = true;
    Step& step = planned.script.front();
    if (step.action == Action::resend) step.wait = std::chrono::seconds(10);
  }
  return cases;
}

std::vector<live::PlannedCase> FaultMenu::other_lengths(const live::PlannedCase& harmless,
                                                        Timeout timeout,
                                                        bool like_an_earlier_one) const {
  using namespace std::chrono_literals;
  const Step& step = harmless.script.front();
  const auto length = harness::info_of(step.action).redelivers ? &Step::wait : &Step::duration;
  const std::set<Duration>& ladder = lengths_.of(step.action);
  auto rung = ladder.find(step.*length);
  std::vector<live::PlannedCase> cases;
  if (rung == ladder.end() || harmless.steps_for_retries > 0) return cases;
  const auto add = [&](Duration other) {
    cases.emplace_back(harmless).script.front().*length = other;
  };

  const bool hangs = step.action == Action::delay || step.mode == sim::Outage::hang;
  if (timeout && hangs && rung == ladder.begin()) {
    const Duration just_past = std::chrono::ceil<std::chrono::seconds>(*timeout) + 1s;
    if (just_past < *rung) add(just_past);
  }
  if (++rung != ladder.end()) add(like_an_earlier_one ? *ladder.rbegin() : *rung);
  return cases;
}

// A refused connection costs a pool its timeout in each attempt, whereas a store that is read-only
// uses the attempts up at once. These cases cost the most, so they wait until the outage has done
// no harm in any length. Most budgets are small, so a shorter outage comes first, and gives a
// shorter story.
std::optional<live::PlannedCase> FaultMenu::with_more_retries(
    const live::PlannedCase& harmless) const {
  const std::int64_t most_steps = live::Pace::fine().steps_for_retries;
  live::PlannedCase planned = harmless;
  Step& step = planned.script.front();
  if (step.action != Action::outage || step.mode == sim::Outage::hang ||
      step.when->phase != Phase::before || planned.targets.front().call.empty() ||
      harmless.steps_for_retries == most_steps)
    return std::nullopt;
  constexpr Duration shorter = std::chrono::hours(3);
  const Duration longest = *lengths_.outages.rbegin();
  if (harmless.steps_for_retries == 0 && step.duration < longest) return std::nullopt;
  const bool is_the_last = harmless.steps_for_retries > 0 || longest <= shorter;
  step.duration = is_the_last ? longest : shorter;
  const std::int64_t steps_for_shorter = shorter / lengths_.longest_step + 1;
  planned.steps_for_retries =
      is_the_last ? most_steps : std::clamp(steps_for_shorter, most_steps / 6, most_steps - 1);
  return planned;
}

std::vector<live::PlannedCase> FaultMenu::outages_at_its_step(
    const harness::SearchWorld& world, std::span<const live::SeenPoint> points) const {
  const harness::Trigger& own = *world.scenario.script.front().when;
  const auto struck = std::ranges::find_if(points, [&own](const live::SeenPoint& point) {
    return point.trigger.phase == own.phase && point.trigger.operation == own.operation;
  });
  std::vector<live::PlannedCase> cases;
  if (struck == points.end() || !lengths_.past_the_gateways_keys) return cases;
  for (Step step : steps_at(*struck)) {
    const auto is_a_call_to_it = [&](const live::SeenPoint& point) {
      return is_the_services_own(point) &&
             service_of(point.trigger.operation, placer_.world().charge) == step.service;
    };
    if (step.action != Action::outage || step.mode != sim::Outage::refuse ||
        std::ranges::none_of(points, is_a_call_to_it))
      continue;
    step.duration = *lengths_.past_the_gateways_keys;
    cases.push_back(
        {.script = {step}, .targets = {*struck}, .world = &world, .is_a_follow_up = true});
  }
  return cases;
}

}  // namespace idemsim::studies
