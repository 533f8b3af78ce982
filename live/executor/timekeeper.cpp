#include "live/executor/timekeeper.hpp"

#include <algorithm>

#include <boost/asio/redirect_error.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <fmt/format.h>

#include "base/input_error.hpp"

namespace idemsim::live {

using namespace std::chrono_literals;

Awaitable<> Timekeeper::next_turn() {
  boost::system::error_code is_cancelled;
  co_await turns_.async_wait(boost::asio::redirect_error(boost::asio::use_awaitable, is_cancelled));
}

// A retry loop repeats its calls, its delivery and its commit for as long as the fault lasts.
void Timekeeper::on_event(const Trace::Entry& entry) {
  const Event& event = entry.event;
  if (holds_alternative<event::StepFired>(event) || holds_alternative<event::FaultEnded>(event) ||
      holds_alternative<event::Appended>(event))
    return note_the_script();
  if (holds_alternative<event::ProcessChanged>(event) || holds_alternative<event::Charged>(event) ||
      holds_alternative<event::OffsetCommitted>(event))
    last_change_ = clock_.now();
  // What follows these goes at the pace of the heartbeats.
  if (holds_alternative<event::RebalanceBegan>(event) || holds_alternative<event::Assigned>(event))
    last_change_ = std::max(last_change_, clock_.now() - 2s);
}

// A broker must renew its own lease with the controller, and several brokers their leadership.
Duration Timekeeper::longest_step() const {
  const kafka::BrokerSettings& broker = world_.scenario.kafka.broker;
  const Duration session = observer_.group.timeouts.session;
  const Duration for_the_cluster = broker.count > 1 ? 500ms : broker.election_delay * 5 / 9;
  return std::clamp<Duration>(std::min(session / 3, for_the_cluster), 20ms, 15s);
}

bool Timekeeper::take_a_turn(const std::function<bool()>& holds, bool is_the_first) {
  clock_.wake_those_due();
  turns_.cancel();
  nap_.cancel();
  io_.poll();
  // While messages go to and fro, somebody is mostly running, and a look would only slow them down.
  const bool is_worth_a_look = std::exchange(was_quiet_, true) || Clock::now() - last_look_ > 5ms;
  const bool is_ready = !is_the_first && is_worth_a_look && may_jump();

  const Clock::time_point now = Clock::now();
  const bool was_settled = has_settled_;
  has_settled_ = was_settled || is_ready || now - last_jump_ > 1s;
  if (has_settled_ && (is_the_first || !was_settled || now - last_check_ > 5ms)) {
    if (holds()) return true;
    last_check_ = Clock::now();
    // It has asked a server something, and the service may have begun to run meanwhile.
    if (last_check_ - now > 500us) return false;
  }
  is_ready ? jump() : nap();
  return false;
}

bool Timekeeper::may_jump() {
  if (!moves() || is_held || holds_.use_count() > 1) return false;
  const Busy busy = clock_.look();
  last_look_ = Clock::now();
  if (busy == Busy::no) is_known_to_spin_ = false;
  if (busy == Busy::waiting_in_real_time && Clock::now() - last_jump_ > 1min) refuse_a_long_wait();
  return (busy == Busy::no || (busy == Busy::running && is_spinning())) && io_.poll() == 0;
}

// The service has passed the trial of the clock, and has only now begun a wait that it cannot
// follow.
void Timekeeper::refuse_a_long_wait() const {
  const Time next = world_.scheduler.next_foreground();
  if (next == sim::never || next - world_.now() < 15min) return;
  throw InputError(
      fmt::format("the service's clock can no longer be moved, because {}. Add --real-time to do "
                  "without faults of hours",
                  clock_.real_wait()));
}

// A listener that retries with no back-off, or whose deserializer throws in every poll, is never
// idle. After some seconds of CPU time, the clock steps between its calls all the same.
bool Timekeeper::is_spinning() {
  if (Clock::now() - last_jump_ < 10ms) return false;
  const std::chrono::nanoseconds used = clock_.cpu_time_of_the_service();
  if (!cpu_time_when_busy_ || observer_.is_an_instance_starting()) cpu_time_when_busy_ = used;
  if (used - *cpu_time_when_busy_ < (is_known_to_spin_ ? 10ms : 3s)) return false;
  const Activity& activity = observer_.activity;
  if (activity.has_pending_call() && !activity.has_hanging_call()) return false;
  is_known_to_spin_ = true;
  return clock_.look(/*ignores_running=*/true) == Busy::no;
}

void Timekeeper::jump() {
  if (const auto before = std::exchange(runs_before_the_trial_, {})) {
    constexpr std::uint64_t too_many_runs = 8;
    has_a_fixed_rate_job_ = observer_.jobs.most_runs_since(*before) >= too_many_runs;
  }
  const Clock::time_point now = clock_.now();
  Situation situation{.since_a_change = std::chrono::floor<Duration>(now - last_change_),
                      .since_the_script = std::chrono::floor<Duration>(now - last_of_the_script_),
                      .since_a_leap = std::chrono::floor<Duration>(now - last_leap_),
                      .longest_step = longest_step(),
                      .is_at_rest = is_at_rest,
                      .is_in_a_fault = world_.now() < world_.environment.faults_end};
  Time next = world_.scheduler.next_foreground();
  if (horizon > world_.now()) next = std::min(next, *horizon);
  if (next != sim::never) situation.until_next_event = std::max(next - world_.now(), 0us);

  if (const Duration length = mode == Mode::steps_and_leaps ? next_leap(pace, situation) : 0s;
      length > 0s) {
    leap(length);
  } else {
    clock_.jump(Jump::step, next_step(pace, situation));
  }
  last_jump_ = Clock::now();
  has_settled_ = false;
  cpu_time_when_busy_.reset();
}

// The service's timers are all overdue after a leap, so the steps need not be as short as after
// a change.
void Timekeeper::leap(Duration length) {
  const bool is_the_trial = !std::exchange(has_leapt_, true);
  if (is_the_trial) {
    runs_before_the_trial_ = observer_.jobs.runs();
    length = std::min<Duration>(length, 10min);
  }
  const std::chrono::system_clock::time_point end_of_32_bits(std::chrono::seconds(INT32_MAX) -
                                                             24h * 30);
  if (clock_.time_of_day() < end_of_32_bits && clock_.time_of_day() + length >= end_of_32_bits) {
    throw InputError(
        "the long faults have taken the service's clock to the year 2038, where MySQL's timestamps "
        "end. Give a shorter --max-duration, or share the search out with --shard");
  }
  clock_.jump(has_a_fixed_rate_job_ ? Jump::leap_of_the_calendar : Jump::leap, length);
  last_leap_ = clock_.now();
  last_change_ = last_leap_ - 4s;
  const Duration from = world_.now().time_since_epoch();
  on_leap({from, from + length});
}

// Threads that a jump has woken are mostly asleep again within a millisecond.
void Timekeeper::nap() {
  const Clock::duration busy_for = Clock::now() - last_jump_;
  nap_.expires_after(moves() ? std::clamp<Clock::duration>(busy_for / 32, 100us, 2ms) : 2ms);
  nap_.async_wait([](boost::system::error_code /*error*/) {});
  io_.run_one();
  was_quiet_ = nap_.expiry() <= Clock::now();
}

}  // namespace idemsim::live
