#include "live/executor/case_progress.hpp"

#include <fmt/format.h>

#include "base/duration.hpp"
#include "base/input_error.hpp"
#include "live/executor/case_verdict.hpp"
#include "live/service/order_ids.hpp"

namespace idemsim::live {

using namespace std::chrono_literals;
using harness::Ending;

namespace {

Duration longest_wait_in_a_topic(const RealWorld& real) {
  return std::min<Duration>(real.plan.longest_wait,
                            real.timekeeper.moves() ? Duration::max() : 15min);
}

}  // namespace

void CaseProgress::add_order(PaymentId order, Time at) {
  orders_.insert(order);
  last_busy_ = last_progress_ = std::max(last_progress_, at);
}

void CaseProgress::on_event(const Trace::Entry& entry) {
  if (holds_alternative<event::ProcessChanged>(entry.event))
    sessions_end_ = entry.at + case_.scenario.kafka.consumer.session_timeout;
  const auto* fired = get_if<event::StepFired>(&entry.event);
  if (fired == nullptr) return;
  fired_steps_.insert(fired->step);
  if (!std::exchange(has_had_a_fault_, true))
    last_progress_ = std::max(last_progress_, entry.at + real_.script[fired->step].duration);
}

// A consumer whose deserializer throws makes no call and does not fetch again. Only its position
// tells it from one that has skipped the record.
bool CaseProgress::is_dealt_with(PaymentId order) const {
  const Ledger::Account& account = real_.world.ledger[order];
  return !real_.scenario.workload.is_a_payment(order) ||
         real_.effects.was_cancelled_in_time(order) || account.charges > 0 || account.parked ||
         account.dead_letters > 0 ||
         (!real_.scenario.is_valid(order) && account.attempts > 0 &&
          real_.observer.topic.was_read_past(order));
}

bool CaseProgress::lacks_an_effect(PaymentId order) const {
  return !is_dealt_with(order) || (real_.world.ledger[order].charges > 0 &&
                                   !wrong_effects_of(real_, order, /*only_missing=*/true).empty());
}

bool CaseProgress::has_uncommitted_record() const {
  return std::ranges::any_of(
      orders_, [this](PaymentId order) { return real_.observer.is_uncommitted(order); });
}

// With asyncAcks, a record that has had its effects and is never acknowledged pauses the consumer.
bool CaseProgress::holds_up_its_consumer(PaymentId order) const {
  const TrafficObserver& observer = real_.observer;
  return std::ranges::any_of(observer.topic.positions_of(order), [&](kafka::Position position) {
    const auto owner = observer.group.owner_of(position.partition);
    return position.offset >= observer.topic.committed_or_zero(position.partition) && owner &&
           observer.topic.has_stopped_fetching(*owner, real_.world.now());
  });
}

// A dropped call may hang though its order is done and committed. If the client commits in the
// background, the listener may still be waiting for it. Or it was left to another thread, or
// Lettuce has given up on it and kept the connection. Only a further order in the same partition
// tells.
void CaseProgress::see_if_the_listener_hangs() {
  TrafficObserver& observer = real_.observer;
  const Duration longest_usual_timeout = real_.timekeeper.moves() ? 150s : 65s;
  if (further_order_) {
    // If the listener has lost its place in the group, it is another that has done the work.
    hangs_elsewhere_ = is_dealt_with(*further_order_) && real_.is_stable() &&
                       observer.group.members_of_all_groups() >= members_before_;
    return;
  }
  if (!case_.is_alone || !observer.activity.has_hanging_call() || has_uncommitted_record() ||
      real_.world.now() - last_activity() < longest_usual_timeout)
    return;
  constexpr std::uint32_t first_further_order = 20'000'000;
  Payment order = fresh_order(first_further_order + real_.orders_added());
  order.partition = case_.scenario.workload[PaymentId{0}].partition.value_or(Partition{0});
  further_order_ = real_.add_order(order, real_.world.now());
  real_.watched_orders.insert(*further_order_);
}

bool CaseProgress::has_pending_call() const {
  if (hangs_elsewhere_) return false;
  if (case_.is_alone) return real_.observer.activity.has_pending_call();
  return std::ranges::any_of(orders_, [this](PaymentId order) {
    return real_.observer.activity_of[order].has_pending_call();
  });
}

Time CaseProgress::last_activity() const {
  if (case_.is_alone) return real_.observer.activity.last;
  Time last;
  for (const PaymentId order : orders_)
    last = std::max(last, real_.observer.activity_of[order].last);
  return last;
}

bool CaseProgress::occupies(Partition partition) const {
  if (case_.is_alone) return true;
  const GroupObserver& group = real_.observer.group;
  const Partition own = *case_.scenario.workload[PaymentId{0}].partition;
  const bool is_unsent = real_.observer.topic.positions_of(*orders_.begin()).empty();
  // A service that commits first, or resends, may be at work on an order that is committed.
  const bool is_at_work = is_unsent || has_uncommitted_record() || has_pending_call() ||
                          real_.world.now() - last_activity() < 100ms ||
                          !is_dealt_with(*orders_.begin());
  return is_at_work && group.owner_of(own) == group.owner_of(partition);
}

// The time that a broker takes to start is not a stall. Nor is a consumer's, unless it keeps
// exiting.
Time CaseProgress::last_progress() {
  const Time now = real_.world.now();
  const bool is_one_starting = !real_.is_kafka_whole() || (real_.consumers.is_one_starting() &&
                                                           real_.exits - exits_before_ < 3);
  starting_since_ = is_one_starting ? starting_since_.value_or(now) : std::optional<Time>();
  if (is_one_starting && now - *starting_since_ < real_.plan.time_to_join)
    last_progress_ = std::max(last_progress_, now);
  if (!case_.is_alone) return last_progress_;
  return std::max(
      {last_progress_, real_.injector->last_disturbance(), real_.observer.last_commit_advance});
}

// While idemsim only waits, in case a job has more to do or to count the effects, the service is
// not stalled. No more than the patience is deducted, or a retry with a long back-off would never
// end.
Duration CaseProgress::time_without_progress(bool is_at_rest, Duration patience) {
  const Time now = real_.world.now();
  const Time progress = last_progress();
  const Duration passed = now - std::max(std::exchange(last_look_, now), progress);
  if (passed < 0s) idle_waiting_ = 0s;
  if (std::exchange(was_at_rest_, is_at_rest && !has_uncommitted_record()) && passed > 0s) {
    const Duration most = uncounted_since_ ? Duration::max() : std::max(idle_waiting_, patience);
    idle_waiting_ = std::min(idle_waiting_ + passed, most);
  }
  return now - progress - idle_waiting_;
}

// A record in a retry topic may yet bring an effect that is missing, or repeat one after a fault. A
// bad record may block that topic for ever. A listener whose call hangs is not waiting for a retry.
const TopicObserver* CaseProgress::listener_waited_for() const {
  if (real_.observer.activity.has_hanging_call() && !hangs_elsewhere_) return nullptr;
  for (const PaymentId order : orders_) {
    const TopicObserver* listener = real_.observer.listener_behind_on(order);
    if (listener != nullptr &&
        (has_had_a_fault_ || lacks_an_effect(order) || !real_.scenario.is_valid(order)))
      return listener;
  }
  return nullptr;
}

// A retry that is not due yet is no stall. The time for progress begins again when such a wait
// ends.
bool CaseProgress::is_waiting(bool is_held_up) {
  const Time now = real_.world.now();
  if (is_held_up && !waiting_since_) waiting_since_ = now;
  const Time faults_end = real_.world.environment.faults_end;
  const bool may_wait = waiting_since_ && now - std::max(*waiting_since_, faults_end) <
                                              longest_wait_in_a_topic(real_);
  if (std::exchange(was_held_up_, is_held_up) && !is_held_up && may_wait)
    last_progress_ = std::max(last_progress_, now);
  return is_held_up && may_wait;
}

Duration CaseProgress::patience() const {
  const auto [always, if_uncommitted, if_lacking, if_unfired] = case_.patience;
  const bool lacks = std::ranges::any_of(orders_, [this](PaymentId order) {
    return lacks_an_effect(order) || real_.effects.was_cancelled_in_time(order);
  });
  const bool may_commit =
      has_uncommitted_record() || std::ranges::any_of(orders_, [this](PaymentId order) {
        return real_.observer.has_an_unanswered_commit(order);
      });
  const bool is_unfired = fired_steps_.size() < case_.scenario.script.size();
  // A relay may bring the missing effect at its next run, or charge an order that was cancelled.
  return always + (may_commit ? if_uncommitted : 0s) +
         (lacks ? if_lacking + real_.observer.jobs.longest_period() : 0s) +
         (is_unfired ? if_unfired : 0s);
}

std::optional<Ending> CaseProgress::ending() {
  const Time now = real_.world.now();
  real_.timekeeper.horizon.reset();
  real_.timekeeper.is_at_rest = false;
  if (Clock::now() - really_began_ > real_.plan.time_limit) {
    if (real_.timekeeper.moves() && real_.clock.look() == Busy::waiting_in_real_time)
      why_unjudged_ =
          "the service's clock could not be moved on, because " + real_.clock.real_wait();
    return Ending::interrupted;
  }
  see_if_the_listener_hangs();
  const auto is_unfinished = [this](PaymentId order) {
    // After a rollback, a record that is given up stays uncommitted until the next transaction.
    // With auto.offset.reset=latest, a consumer may start past a record and commit nothing.
    const bool was_never_fetched = real_.world.ledger[order].attempts == 0;
    const bool may_be_given_up =
        (case_.scenario.kafka.producer.transactional || was_never_fetched) &&
        real_.observer.topic.was_read_past(order);
    return (real_.observer.is_uncommitted(order) && !is_dealt_with(order) && !may_be_given_up) ||
           holds_up_its_consumer(order);
  };
  const TopicObserver* other_listener = listener_waited_for();
  if (is_waiting(other_listener != nullptr)) {
    last_busy_ = std::max(last_busy_, now);
    return std::nullopt;
  }
  if (other_listener != nullptr) {
    why_unjudged_ = fmt::format(
        "after {}, an order still waited in the topic {}, which the service reads",
        format_duration(longest_wait_in_a_topic(real_)), other_listener->listener.topic);
    return Ending::interrupted;
  }
  const bool is_working = has_pending_call() || now - last_activity() < 1s ||
                          std::ranges::any_of(orders_, is_unfinished) ||
                          (further_order_ && is_unfinished(*further_order_));
  const bool is_at_rest = !is_working && real_.is_stable() && real_.is_kafka_whole();
  const bool is_left_to_a_job =
      !real_.observer.jobs.runs().empty() &&
      std::ranges::any_of(orders_, std::bind_front(&CaseProgress::lacks_an_effect, this));
  real_.timekeeper.is_at_rest = is_at_rest && !has_uncommitted_record() && !is_left_to_a_job;
  const bool has_timers = case_.is_alone && real_.world.scheduler.next_foreground() != sim::never;
  const bool a_step_may_yet_fire =
      fired_steps_.size() < case_.scenario.script.size() && now < sessions_end_;
  if (!is_at_rest || has_timers || a_step_may_yet_fire) last_busy_ = std::max(last_busy_, now);

  const Duration wait = patience();
  const Duration without_progress = time_without_progress(is_at_rest, wait);
  // A member that has dropped out for good stalls nothing if the others have done the work.
  const bool is_overdue = !is_at_rest && without_progress > case_.scenario.deadline;
  if (is_overdue && (is_working || has_uncommitted_record())) return Ending::deadline;
  if (is_at_rest && !has_timers && !a_step_may_yet_fire)
    real_.timekeeper.horizon = last_busy_ + wait;
  if (!is_overdue && now - last_busy_ < wait) return std::nullopt;
  if (real_.count_effects(orders_)) return Ending::drained;
  // Kafka aborts an open transaction after a minute, unless the producer has asked for longer.
  // idemsim's own client connects again in real time.
  uncounted_since_ = uncounted_since_.value_or(Clock::now());
  if (now - last_busy_ < wait + 90s || Clock::now() - *uncounted_since_ < 20s) return std::nullopt;
  throw InputError(
      "the effects cannot be counted, since a consumer keeps a table locked or a Kafka transaction "
      "open");
}

void CaseProgress::close() {
  real_.timekeeper.horizon.reset();
  real_.timekeeper.is_at_rest = false;
  if (!further_order_) return;
  real_.watched_orders.erase(*further_order_);
  real_.observer.close(*further_order_);
}

}  // namespace idemsim::live
