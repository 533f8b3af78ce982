#include "live/executor/case_player.hpp"

#include <map>

#include <fmt/format.h>

#include "base/input_error.hpp"
#include "live/executor/first_order.hpp"
#include "live/executor/scenario_player.hpp"
#include "live/service/order_ids.hpp"
#include "live/stacks/instance_stacks.hpp"

namespace idemsim::live {
namespace {

using namespace std::chrono_literals;

Duration longest_gap_between_calls(const PlayedCase& played) {
  Duration longest{};
  Time last;
  for (const Trace::Entry& entry : played.trace) {
    if (holds_alternative<event::RealCallEnded>(entry.event))
      longest = std::max(longest, entry.at - std::exchange(last, entry.at));
  }
  return longest;
}

Duration wait_for_the_call(const PlannedCase& planned, const RealWorld& real) {
  const bool is_a_jobs = std::ranges::any_of(planned.targets, &SeenPoint::is_a_jobs);
  return std::chrono::ceil<std::chrono::seconds>(
      std::max(planned.wait, is_a_jobs ? real.observer.jobs.longest_period() + 1s : 0s));
}

// A job may have fallen due during an order before it was known to be a job. No later order gets
// that run, so the calls after it move up.
void leave_out_runs_of_jobs(std::vector<SeenPoint>& points, const JobObserver& jobs) {
  std::erase_if(points, [&jobs](const SeenPoint& point) { return jobs.is_a_job(point.place); });
  std::map<std::pair<sim::Phase, Operation>, std::uint32_t> calls;
  for (SeenPoint& point : points)
    point.trigger.nth = ++calls[{point.trigger.phase, point.trigger.operation}];
}

bool went_well(const PlayedCase& played) {
  return played.state.result.verdict == Verdict::safe &&
         std::ranges::none_of(played.trace, [](const Trace::Entry& entry) {
           const auto* ended = get_if<event::RealCallEnded>(&entry.event);
           return holds_alternative<event::DeadLettered>(entry.event) ||
                  (ended != nullptr && ended->failed && ended->operation == Operation::charge);
         });
}

}  // namespace

// The first order makes calls that later ones do not, to load a script or to fill a cache. So it
// only shows that the service works, and the second gives the points.
std::optional<Baseline> CasePlayer::play_baseline() {
  RealWorld& real = session_.real();
  Baseline baseline;
  // A lock may be gone when the order is done, so the keys are read after each write.
  session_.on_call = [&](sim::Phase phase, const Call& call) {
    if (phase == sim::Phase::before || !is_a_write(call.operation) ||
        info_of(call.operation).service != Service::redis)
      return;
    for (const auto& [key, left] : real.redis.times_to_live()) {
      Duration& known = baseline.times_to_live[excerpt_of(without_ids(key), 80)];
      known = std::max<Duration>(known, std::chrono::ceil<std::chrono::seconds>(left));
    }
  };
  PlayedCase played;
  for (int order = 0; order < 2 && !real.is_interrupted(); ++order) {
    baseline.points_of_the_first_order = std::move(played.points);
    played = session_.play(order_without_a_fault());
    orders_without_a_fault.insert(PaymentId{played.first_order});
    if (order == 1 || played.state.result.verdict != Verdict::safe) show_calls(real.plan, played);
    require_its_effects(session_, played);
  }
  session_.on_call = nullptr;
  if (real.is_interrupted()) return std::nullopt;

  baseline.points = played.points;
  baseline.platform = platform_of(real.consumers.process_ids_on(host_of(harness::ConsumerId{0})));
  for (auto* points : {&baseline.points, &baseline.points_of_the_first_order})
    leave_out_runs_of_jobs(*points, real.observer.jobs);
  baseline.session_timeout = real.observer.group.timeouts.session;
  baseline.poll_interval = real.observer.group.timeouts.rebalance;
  quiet_ = std::max(2 * longest_gap_between_calls(played) - 1s, 0us) +
           world_.kafka.client.processing_time;
  if (moves_the_clock()) quiet_ += 5s;
  baseline.quiet = 1s + quiet_;
  baseline.longest_step = real.timekeeper.longest_step();
  if (moves_the_clock()) {
    try_a_leap(baseline);
  } else {
    baseline.longest_fault = 2min;
    baseline.why_not_longer = real.plan.in_real_time
                                  ? "of --real-time"
                                  : "the service's clock cannot be moved: " + real.why_in_real_time;
  }
  return real.is_interrupted() ? std::nullopt : std::optional(baseline);
}

// A leap runs out every timeout at once, which an idle night does not. If the service cannot handle
// an order after that, each case with a leap would seem to have a bug.
void CasePlayer::try_a_leap(Baseline& baseline) {
  Timekeeper& timekeeper = session_.real().timekeeper;
  Case late = order_without_a_fault();
  late.scenario.workload.listed.front().at = Time(1h);
  late.scenario.deadline = 10min;
  const PlayedCase played = session_.play(std::move(late));
  baseline.has_a_fixed_rate_job = timekeeper.has_a_fixed_rate_job();
  if (played.state.result.verdict == Verdict::safe || session_.real().is_interrupted()) return;
  timekeeper.mode = Timekeeper::Mode::steps;
  baseline.longest_fault = 20min;
  baseline.why_not_longer =
      "the service did not handle an order after its clock had leapt by an hour";
  session_.restart_the_consumers();
  clear_after_effects();
}

Case CasePlayer::order_without_a_fault() {
  Case plain = case_without_faults(world_, fresh_order(take_ids(1)), session_.real().plan.service);
  plain.pace = Pace::quick();
  return plain;
}

void CasePlayer::note_order_without_a_fault(const PlayedCase& played) {
  orders_without_a_fault.insert(PaymentId{played.first_order});
  for (const Harm& harm : harms_in(played)) harms_between_cases.insert(harm);
}

PlayedCase CasePlayer::watch_an_order(Duration wait) {
  Case watched = order_without_a_fault();
  watched.patience.always += wait;
  PlayedCase played = session_.play(std::move(watched));
  note_order_without_a_fault(played);
  return played;
}

// Cases overlap only to share their waits in real time. An invariant need not hold while another
// order is under way.
bool CasePlayer::must_be_alone(const PlannedCase& planned) const {
  return moves_the_clock() || planned.must_be_alone() ||
         !session_.real().plan.service.invariants.empty();
}

// A case that has made no progress for its deadline is played again in full, to see if it has
// stalled.
Case CasePlayer::quick_case(const PlannedCase& planned, Partition partition) {
  Case quick{.scenario = planned.scenario_in(world_, partition, take_ids(planned.orders())),
             .patience = {.always = quiet_,
                          .if_uncommitted = moves_the_clock() ? 70s : 15s,
                          .if_lacking = moves_the_clock() ? 70s : 2s,
                          .if_unfired = wait_for_the_call(planned, session_.real())},
             .is_alone = must_be_alone(planned),
             .pace = Pace::quick(),
             .first_owner = harness::ConsumerId{0}};
  quick.pace.steps_for_retries = planned.steps_for_retries;
  quick.scenario.deadline = std::min<Duration>(world_.deadline, moves_the_clock() ? 16min : 90s);
  return quick;
}

Case CasePlayer::full_case(const PlannedCase& planned, Duration settle) {
  // A replay first tries an order in partition 0, so the owner of the last one is still new.
  const Partition partition{planned.needs_new_instances ? world_.kafka.partitions - 1 : 0};
  Case full{.scenario = planned.scenario_in(world_, partition, take_ids(planned.orders())),
            .patience =
                patience_for(session_.real(), world_, {Service::redis, Service::database}, settle),
            .first_owner = harness::ConsumerId{0}};
  full.patience.if_unfired = wait_for_the_call(planned, session_.real());
  if (!moves_the_clock()) full.scenario.deadline = std::min<Duration>(world_.deadline, 3min);
  return full;
}

bool CasePlayer::start_afresh() {
  session_.real().redis.flush_all();
  session_.restart_the_consumers();
  return session_.make_ready();
}

bool CasePlayer::clear_after_effects() {
  constexpr int most_rounds = 5;
  // A listener that has left its group while a call hung comes back when that call is released.
  if (!session_.make_ready()) return false;
  // An order with no fault would not show that the listener of a retry topic has died.
  if (session_.real().observer.group.has_lost_a_listener()) session_.restart_the_consumers();
  for (int round = 0; round < 2 * most_rounds; ++round) {
    if (round == most_rounds) session_.restart_the_consumers();
    if (!session_.make_ready()) return false;
    bool is_clear = true;
    for (int partition = 0; partition < world_.kafka.partitions; ++partition) {
      session_.begin(quick_case({}, Partition{partition}));
      const bool is_the_last = partition + 1 == world_.kafka.partitions;
      while (session_.has_open_cases() && (is_the_last || must_be_alone({}))) {
        for (const PlayedCase& played : session_.wait()) {
          is_clear = is_clear && went_well(played);
          note_order_without_a_fault(played);
        }
      }
    }
    if (is_clear) return session_.make_ready();
  }
  if (session_.real().is_interrupted()) return false;
  // Every later case would seem to lose its order.
  throw InputError(fmt::format(
      "the service no longer handles an order with no fault, even after a restart. Its clock has "
      "been moved on by {}, so a date in \"record\" or in the set-up may have expired",
      format_duration(
          std::chrono::floor<std::chrono::hours>(session_.real().clock.now() - Clock::now()))));
}

}  // namespace idemsim::live
