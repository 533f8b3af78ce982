#include "harness/engine/executor/repeat_skipper.hpp"

#include <algorithm>
#include <utility>

namespace idemsim::harness {

void RepeatSkipper::look(Time limit, bool only_jobs_run) {
  const sim::ActivityLog& activity = world_.scheduler.activity();
  if (activity.changes() != changes_) return start_again(only_jobs_run);
  if (waits_for_a_redis_key_to_go()) return;
  if (activity.recording()) {
    if (redis_is_as_it_was()) {
      jump_if_repeating(limit, only_jobs_run);
    } else {
      // The key may be there to stay, so the next two windows are compared with this state.
      world_.scheduler.activity().stop_recording();
      unchanged_since_ = world_.now();
    }
    // Longer windows find a loop around the one that was just skipped, or a slower one.
    window_events_ += window_events_ / 2;
  }
  open_window();
}

void RepeatSkipper::start_again(bool only_jobs_run) {
  world_.scheduler.activity().stop_recording();
  changes_ = world_.scheduler.activity().changes();
  unchanged_since_ = world_.now();
  window_events_ = only_jobs_run ? first_window_of_jobs : first_window_events;
  next_look_ =
      world_.scheduler.events(sim::Lane::foreground) + (only_jobs_run ? 0 : lead_in_events);
}

void RepeatSkipper::open_window() {
  sim::Scheduler& scheduler = world_.scheduler;
  if (!scheduler.activity().recording())
    redis_keys_ = world_.redis.keyspace.keys_written_before(unchanged_since_, world_.now());
  scheduler.activity().open_window();
  window_.at = scheduler.now();
  scheduler.list_due_times(window_.timers);
  window_.accounts = world_.ledger.accounts();
  window_.redis_writes = world_.redis.writes();
  next_look_ = scheduler.events(sim::Lane::foreground) + window_events_;
}

// A loop that takes a lock in each cycle is looked at while it does not hold the lock.
bool RepeatSkipper::waits_for_a_redis_key_to_go() const {
  const redis::Keyspace& keyspace = world_.redis.keyspace;
  return world_.redis.writes() != window_.redis_writes &&
         world_.scheduler.events(sim::Lane::foreground) < next_look_ + longest_lock_events &&
         keyspace.keys_written_before(sim::never, world_.now()) !=
             keyspace.keys_written_before(unchanged_since_, world_.now());
}

// A Redis write is not reported as a change, because a handler that takes a lock and releases it
// again leaves nothing behind.
bool RepeatSkipper::redis_is_as_it_was() const {
  const redis::Keyspace& keyspace = world_.redis.keyspace;
  return keyspace.keys_written_before(unchanged_since_, world_.now()) == redis_keys_ &&
         keyspace.keys_written_before(sim::never, world_.now()) == redis_keys_;
}

void RepeatSkipper::jump_if_repeating(Time limit, bool only_jobs_run) {
  sim::Scheduler& scheduler = world_.scheduler;
  const auto repetition = scheduler.activity().repetition();
  if (!repetition) return;
  // No job can tell whether Kafka has deleted a record that every group has read.
  const Time expiry =
      only_jobs_run ? world_.next_expiry_outside_kafka(window_.at) : world_.next_expiry(window_.at);
  // A timer that is due when it was due a window ago is not part of the loop. The end of each fault
  // is such a timer.
  const Time horizon = std::min(
      {limit, repetition->first_deadline, expiry, scheduler.first_still_due(window_.timers)});
  const Duration window = scheduler.now() - window_.at;
  // Nothing happens at the end of the jobs' time that a last window would have to lead up to.
  const Duration lead_up = only_jobs_run && horizon == limit ? Duration(1) : window;
  const Duration room = horizon - scheduler.now() - lead_up;
  if (room < window) return;
  const Duration skipped = room / repetition->period * repetition->period;
  repeating_since_ = window_.at;
  add_estimated_counts(skipped, window);
  world_.environment.last_jump = {window_.at, scheduler.now(), skipped};
  scheduler.jump(skipped, horizon);
  world_.kafka.note_jump(skipped, window_.at);
}

void RepeatSkipper::add_estimated_counts(Duration skipped, Duration window) {
  const auto estimate = [&](std::uint64_t in_the_window) {
    // A window holds only a few cycles and parts of two more, so its own rate is rough.
    const auto period = world_.scheduler.activity().period_of_an_action_seen(in_the_window);
    const bool is_evenly_spaced = period && std::cmp_less_equal(window / *period, in_the_window);
    const double count = is_evenly_spaced ? static_cast<double>(skipped / *period)
                                          : static_cast<double>(in_the_window) *
                                                static_cast<double>(skipped.count()) /
                                                static_cast<double>(window.count());
    return static_cast<std::uint32_t>(std::min(count, double{1U << 24U}));
  };
  for (std::uint32_t payment = 0; payment < window_.accounts.size(); ++payment) {
    Ledger::Account& account = world_.ledger[PaymentId{payment}];
    account.deliveries += estimate(account.deliveries - window_.accounts[payment].deliveries);
    account.attempts += estimate(account.attempts - window_.accounts[payment].attempts);
  }
  world_.redis.note_skipped_writes(estimate(world_.redis.writes() - window_.redis_writes));
}

}  // namespace idemsim::harness
