#include "live/executor/open_case.hpp"

#include <ctime>
#include <ranges>

#include <fmt/format.h>

#include "base/duration.hpp"
#include "base/input_error.hpp"
#include "live/executor/case_verdict.hpp"
#include "live/service/order_ids.hpp"

namespace idemsim::live {

using namespace std::chrono_literals;
using harness::Action;
using harness::ConsumerId;
using harness::Ending;

namespace {

// A scenario's time 0 is midnight. If its orders come so late that this can matter, it begins on
// the last day of a month, so that its first midnight also ends that month.
Time start_for(const harness::Scenario& scenario, const RealWorld& real) {
  if (scenario.workload.time_of(PaymentId{0}) < Time(23h) ||
      real.timekeeper.mode != Timekeeper::Mode::steps_and_leaps)
    return real.world.now();
  using std::chrono::system_clock;
  const system_clock::time_point now = real.clock.time_of_day();
  const std::time_t soon = system_clock::to_time_t(now + 26h);
  std::tm day{};
  localtime_r(&soon, &day);
  std::tm next_month{
      .tm_mday = 1, .tm_mon = day.tm_mon + 1, .tm_year = day.tm_year, .tm_isdst = -1};
  const system_clock::time_point end = system_clock::from_time_t(std::mktime(&next_month));
  return real.world.now() + std::chrono::floor<Duration>(end - 24h - now);
}

Duration longest_wait_in_a_topic(const RealWorld& real) {
  return std::min<Duration>(real.plan.longest_wait,
                            real.timekeeper.moves() ? Duration::max() : 15min);
}

// A retry budget is used up only while some server cannot be reached.
Pace pace_for(const Case& spec) {
  Pace pace = spec.pace;
  const bool can_be_afforded = pace.most_steps >= Pace::fine().most_steps;
  pace.uses_up_retries =
      can_be_afforded && std::ranges::any_of(spec.scenario.script, [](const harness::Step& step) {
        return step.action == Action::outage || step.action == Action::isolate ||
               step.action == Action::slow;
      });
  return pace;
}

}  // namespace

OpenCase::OpenCase(RealWorld& real, Case to_play)
    : real_(real),
      result_{.played = std::move(to_play), .first_order = real.orders_added()},
      start_(start_for(spec().scenario, real)),
      first_step_(static_cast<std::uint32_t>(real.script.size())),
      rebalances_before_(real.observer.group.rebalances),
      exits_before_(real.exits),
      last_busy_(start_),
      last_progress_(start_) {
  const harness::Scenario& scenario = spec().scenario;
  const TrafficObserver& observer = real.observer;
  const Payment first = scenario.workload[PaymentId{0}];
  const auto owner = observer.group.owner_of(first.partition.value_or(Partition{0}));
  if (spec().first_owner && owner)
    swap_.emplace(*spec().first_owner, *harness::consumer_on(*owner));

  for (int number = 0; number < scenario.kafka.partitions; ++number) {
    const Partition partition{number};
    const auto host = observer.group.owner_of(partition);
    first_offsets_.push_back(observer.topic.end(partition));
    result_.group_at_start.rows.push_back(
        {.partition = partition,
         .committed = observer.topic.committed[number],
         .end = first_offsets_.back(),
         .owner = host ? harness::consumer_on(swapped(*host)) : std::nullopt});
  }
  real.first_offsets = first_offsets_;
  real.timekeeper.pace = pace_for(spec());
  real.timekeeper.note_the_script();

  for (std::uint32_t place = 0; place < scenario.workload.size(); ++place) {
    const Payment payment = scenario.workload[PaymentId{place}];
    const Time at = start_ + payment.at.time_since_epoch();
    orders_.insert(real.add_order(payment, at));
    last_busy_ = last_progress_ = std::max(last_progress_, at);
  }
  real.watched_orders.insert(orders_.begin(), orders_.end());
  for (const harness::Step& step : scenario.script) real.add_step(step_in_world(step));
}

ConsumerId OpenCase::swapped(ConsumerId consumer) const {
  if (swap_ && consumer == swap_->first) return swap_->second;
  return swap_ && consumer == swap_->second ? swap_->first : consumer;
}

sim::HostId OpenCase::swapped(sim::HostId host) const {
  const std::optional<ConsumerId> consumer = harness::consumer_on(host);
  return consumer ? host_of(swapped(*consumer)) : host;
}

harness::Step OpenCase::step_in_world(harness::Step step) const {
  const auto move = [this](std::optional<ConsumerId>& consumer, std::optional<PaymentId>& order) {
    if (consumer) consumer = swapped(*consumer);
    if (order) order = PaymentId{static_cast<std::uint32_t>(*order) + result_.first_order};
  };
  move(step.consumer, step.order);
  if (step.when) move(step.when->consumer, step.when->order);
  step.at += start_.time_since_epoch();
  return step;
}

template <class Kind>
bool OpenCase::translate(Kind& event) const {
  if constexpr (requires { event.host; }) event.host = swapped(event.host);
  if constexpr (std::is_same_v<Kind, event::PartitionMoved>) {
    event.from = swapped(event.from);
    event.to = swapped(event.to);
  }
  if constexpr (requires { event.payment; }) {
    if (!owns(event.payment)) return false;
    event.payment = own_id(event.payment);
  }
  if constexpr (requires { event.step; }) {
    if (event.step < first_step_) return false;
    event.step -= first_step_;
    return event.step < spec().scenario.script.size();
  }
  return true;
}

void OpenCase::on_event(const Trace::Entry& entry) {
  if (entry.at < start_) return;
  Trace::Entry own = entry;
  own.at = Time(entry.at - start_);
  if (!visit([this](auto& event) { return translate(event); }, own.event)) return;
  const auto* charged = get_if<event::Charged>(&own.event);
  const Effect::Kind kind = real_.plan.service.charge().kind;
  if (charged != nullptr && (kind == Effect::Kind::topic || kind == Effect::Kind::mail)) {
    own.detail = "charge";
    own.event = event::EffectHappened{
        charged->host, charged->payment,
        kind == Effect::Kind::mail ? Operation::http : Operation::publish, charged->nth};
  }
  add_to_the_trace(std::move(own));

  if (holds_alternative<event::ProcessChanged>(entry.event))
    sessions_end_ = entry.at + spec().scenario.kafka.consumer.session_timeout;
  const auto* fired = get_if<event::StepFired>(&entry.event);
  if (fired == nullptr) return;
  fired_steps_.insert(fired->step);
  if (!std::exchange(has_had_a_fault_, true))
    last_progress_ = std::max(last_progress_, entry.at + real_.script[fired->step].duration);
}

void OpenCase::on_leap(Leap leap) {
  const Duration start = start_.time_since_epoch();
  leap = {std::max(leap.from - start, 0us), leap.to - start};
  std::vector<Leap>& leaps = result_.leaps;
  if (leaps.empty() || leap.from - leaps.back().to > 1min) leaps.push_back(leap);
  leaps.back().to = leap.to;
}

// idemsim reads a record some time after it was sent. With acks=0 the service has made further
// calls by then, so the effect is moved back to the line that sent it.
void OpenCase::add_to_the_trace(Trace::Entry entry) {
  std::vector<Trace::Entry>& trace = result_.trace;
  const auto* happened = get_if<event::EffectHappened>(&entry.event);
  auto place = trace.end();
  if (happened != nullptr && happened->operation == Operation::publish) {
    const Effect& effect = *std::ranges::find(real_.effects.all(), entry.detail, &Effect::name);
    const auto latest_first = std::views::reverse(trace);
    const auto sent = std::ranges::find_if(latest_first, [&](const Trace::Entry& each) {
      const auto* call = get_if<event::RealCallEnded>(&each.event);
      return call != nullptr && call->payment == happened->payment &&
             std::ranges::count(effect.topics, each.detail, unanswered_send_text) > 0;
    });
    if (sent != latest_first.end()) {
      entry.at = sent->at;
      place = sent.base();
      while (place != trace.end() && holds_alternative<event::EffectHappened>(place->event))
        ++place;
    }
  }
  trace.insert(place, std::move(entry));
}

void OpenCase::on_call(sim::Phase phase, const Call& call) {
  constexpr std::size_t most_points = 2'000;
  // A request may hold an order twice, and still matches a step only once.
  for (const PaymentId order : std::set(call.orders.begin(), call.orders.end())) {
    if (!owns(order) || result_.points.size() == most_points) continue;
    result_.points.push_back({.trigger = {.phase = phase,
                                          .operation = call.operation,
                                          .order = own_id(order),
                                          .nth = ++calls_[{order, phase, call.operation}]},
                              .place = call.place,
                              .call = call.text,
                              .follows_a_fault = has_had_a_fault_,
                              .key = call.key,
                              .is_a_jobs = call.is_a_jobs,
                              .is_uncommitted = call.is_uncommitted});
  }
}

// A consumer whose deserializer throws makes no call and does not fetch again. Only its position
// tells it from one that has skipped the record.
bool OpenCase::is_dealt_with(PaymentId order) const {
  const Ledger::Account& account = real_.world.ledger[order];
  return !real_.scenario.workload.is_a_payment(order) ||
         real_.effects.was_cancelled_in_time(order) || account.charges > 0 || account.parked ||
         account.dead_letters > 0 ||
         (!real_.scenario.is_valid(order) && account.attempts > 0 &&
          real_.observer.topic.was_read_past(order));
}

bool OpenCase::lacks_an_effect(PaymentId order) const {
  return !is_dealt_with(order) || (real_.world.ledger[order].charges > 0 &&
                                   !wrong_effects_of(real_, order, /*only_missing=*/true).empty());
}

bool OpenCase::has_uncommitted_record() const {
  return std::ranges::any_of(
      orders_, [this](PaymentId order) { return real_.observer.is_uncommitted(order); });
}

// With asyncAcks, a record that has had its effects and is never acknowledged pauses the consumer.
bool OpenCase::holds_up_its_consumer(PaymentId order) const {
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
void OpenCase::see_if_the_listener_hangs() {
  TrafficObserver& observer = real_.observer;
  const Duration longest_usual_timeout = real_.timekeeper.moves() ? 150s : 65s;
  if (further_order_) {
    // If the listener has lost its place in the group, it is another that has done the work.
    hangs_elsewhere_ = is_dealt_with(*further_order_) && real_.is_stable() &&
                       observer.group.members_of_all_groups() >= members_before_;
    return;
  }
  if (!spec().is_alone || !observer.activity.has_hanging_call() || has_uncommitted_record() ||
      real_.world.now() - last_activity() < longest_usual_timeout)
    return;
  constexpr std::uint32_t first_further_order = 20'000'000;
  Payment order = fresh_order(first_further_order + real_.orders_added());
  order.partition = spec().scenario.workload[PaymentId{0}].partition.value_or(Partition{0});
  further_order_ = real_.add_order(order, real_.world.now());
  real_.watched_orders.insert(*further_order_);
}

bool OpenCase::has_pending_call() const {
  if (hangs_elsewhere_) return false;
  if (spec().is_alone) return real_.observer.activity.has_pending_call();
  return std::ranges::any_of(orders_, [this](PaymentId order) {
    return real_.observer.activity_of[order].has_pending_call();
  });
}

Time OpenCase::last_activity() const {
  if (spec().is_alone) return real_.observer.activity.last;
  Time last;
  for (const PaymentId order : orders_)
    last = std::max(last, real_.observer.activity_of[order].last);
  return last;
}

bool OpenCase::occupies(Partition partition) const {
  if (spec().is_alone) return true;
  const GroupObserver& group = real_.observer.group;
  const Partition own = *spec().scenario.workload[PaymentId{0}].partition;
  const bool is_unsent = real_.observer.topic.positions_of(*orders_.begin()).empty();
  // A service that commits first, or resends, may be at work on an order that is committed.
  const bool is_at_work = is_unsent || has_uncommitted_record() || has_pending_call() ||
                          real_.world.now() - last_activity() < 100ms ||
                          !is_dealt_with(*orders_.begin());
  return is_at_work && group.owner_of(own) == group.owner_of(partition);
}

// The time that a broker takes to start is not a stall. Nor is a consumer's, unless it keeps
// exiting.
Time OpenCase::last_progress() {
  const Time now = real_.world.now();
  const bool is_one_starting = !real_.is_kafka_whole() || (real_.consumers.is_one_starting() &&
                                                           real_.exits - exits_before_ < 3);
  starting_since_ = is_one_starting ? starting_since_.value_or(now) : std::optional<Time>();
  if (is_one_starting && now - *starting_since_ < real_.plan.time_to_join)
    last_progress_ = std::max(last_progress_, now);
  if (!spec().is_alone) return last_progress_;
  return std::max(
      {last_progress_, real_.injector->last_disturbance(), real_.observer.last_commit_advance});
}

// While idemsim only waits, in case a job has more to do or to count the effects, the service is
// not stalled. That excuses no more than the patience, or a retry with a long back-off would never
// end.
Duration OpenCase::time_without_progress(bool is_at_rest, Duration patience) {
  const Time now = real_.world.now();
  const Time progress = last_progress();
  const Duration passed = now - std::max(std::exchange(last_look_, now), progress);
  if (passed < 0s) excused_ = 0s;
  if (std::exchange(was_at_rest_, is_at_rest && !has_uncommitted_record()) && passed > 0s) {
    const Duration most = uncounted_since_ ? Duration::max() : std::max(excused_, patience);
    excused_ = std::min(excused_ + passed, most);
  }
  return now - progress - excused_;
}

// A record in a retry topic may yet bring an effect that is missing, or repeat one after a fault. A
// bad record may block that topic for ever.
const TopicObserver* OpenCase::listener_waited_for() const {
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
bool OpenCase::is_waiting(bool is_held_up) {
  const Time now = real_.world.now();
  if (is_held_up && !waiting_since_) waiting_since_ = now;
  const bool may_wait = waiting_since_ && now - *waiting_since_ < longest_wait_in_a_topic(real_);
  if (std::exchange(was_held_up_, is_held_up) && !is_held_up && may_wait)
    last_progress_ = std::max(last_progress_, now);
  return is_held_up && may_wait;
}

Duration OpenCase::patience() const {
  const auto [always, if_uncommitted, if_lacking, if_unfired] = spec().patience;
  const bool lacks = std::ranges::any_of(orders_, [this](PaymentId order) {
    return lacks_an_effect(order) || real_.effects.was_cancelled_in_time(order);
  });
  const bool may_commit =
      has_uncommitted_record() || std::ranges::any_of(orders_, [this](PaymentId order) {
        return real_.observer.has_an_unanswered_commit(order);
      });
  const bool is_unfired = fired_steps_.size() < spec().scenario.script.size();
  // A relay may bring the missing effect at its next run, or charge an order that was cancelled.
  return always + (may_commit ? if_uncommitted : 0s) +
         (lacks ? if_lacking + real_.observer.jobs.longest_period() : 0s) +
         (is_unfired ? if_unfired : 0s);
}

std::optional<Ending> OpenCase::ending() {
  const Time now = real_.world.now();
  real_.timekeeper.horizon.reset();
  real_.timekeeper.is_at_rest = false;
  if (Clock::now() - really_began_ > real_.plan.time_limit) {
    if (real_.timekeeper.moves() && real_.clock.look() == Busy::waiting_in_real_time)
      result_.state.unjudged =
          "the service's clock could not be moved on, because " + real_.clock.real_wait();
    return Ending::interrupted;
  }
  see_if_the_listener_hangs();
  const auto is_unfinished = [this](PaymentId order) {
    // After a rollback, a record that is given up stays uncommitted until the next transaction.
    const bool may_be_given_up =
        spec().scenario.kafka.producer.transactional && real_.observer.topic.was_read_past(order);
    return (real_.observer.is_uncommitted(order) && !is_dealt_with(order) && !may_be_given_up) ||
           holds_up_its_consumer(order);
  };
  const TopicObserver* other_listener = listener_waited_for();
  if (is_waiting(other_listener != nullptr)) {
    last_busy_ = std::max(last_busy_, now);
    return std::nullopt;
  }
  if (other_listener != nullptr) {
    result_.state.unjudged = fmt::format(
        "after {}, an order still waited in the topic {}, which the service reads",
        format_duration(longest_wait_in_a_topic(real_)), other_listener->listener.topic);
    return Ending::interrupted;
  }
  const bool is_working = has_pending_call() || now - last_activity() < 1s ||
                          std::ranges::any_of(orders_, is_unfinished) ||
                          (further_order_ && is_unfinished(*further_order_));
  const bool is_at_rest = !is_working && real_.is_stable() && real_.is_kafka_whole();
  real_.timekeeper.is_at_rest = is_at_rest && !has_uncommitted_record();
  const bool has_timers = spec().is_alone && real_.world.scheduler.next_foreground() != sim::never;
  const bool a_step_may_yet_fire =
      fired_steps_.size() < spec().scenario.script.size() && now < sessions_end_;
  if (!is_at_rest || has_timers || a_step_may_yet_fire) last_busy_ = std::max(last_busy_, now);

  const Duration wait = patience();
  const Duration without_progress = time_without_progress(is_at_rest, wait);
  // A member that has dropped out for good stalls nothing if the others have done the work.
  const bool is_overdue = !is_at_rest && without_progress > spec().scenario.deadline;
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

std::vector<std::string> OpenCase::check_the_invariants() {
  const std::optional<std::vector<std::string>> broken = real_.effects.broken_invariants();
  if (!broken)
    result_.state.unjudged =
        "the invariants could not be checked, since a consumer kept a table locked";
  for (const std::string& name : broken.value_or(std::vector<std::string>()))
    real_.world.trace.emit(event::InvariantBroken{}, name);
  return broken.value_or(std::vector<std::string>());
}

// The verdict rests on what the servers hold, and not on what the proxies saw.
PlayedCase OpenCase::finish(Ending ending) {
  const std::vector<harness::Step>& script = spec().scenario.script;
  if (spec().is_alone) real_.observer.topic.committed = real_.kafka_client->committed();
  if (ending != Ending::drained) real_.count_effects(orders_);
  for (std::uint32_t step = 0; step < script.size(); ++step)
    real_.triggers.stop_watching(first_step_ + step);
  real_.timekeeper.horizon.reset();
  real_.timekeeper.is_at_rest = false;
  if (further_order_) {
    real_.watched_orders.erase(*further_order_);
    real_.observer.close(*further_order_);
  }
  for (const PaymentId order : orders_) {
    real_.watched_orders.erase(order);
    real_.observer.close(order);
    if (result_.state.unjudged.empty()) result_.state.unjudged = real_.effects.doubt_about(order);
  }
  if (const auto& unclear = real_.observer.last_unclear_effect; unclear && unclear->first >= start_)
    result_.state.unjudged = unclear->second;

  CaseEnd end{ending, first_step_, first_offsets_};
  if (ending == Ending::drained && spec().is_alone) end.broken_invariants = check_the_invariants();
  judge_case(real_, end, result_);
  result_.state.had_an_outdated_commit = real_.observer.last_outdated_commit >= start_;
  harness::RunResult& result = result_.state.result;
  result.rebalances = real_.observer.group.rebalances - rebalances_before_;
  if (!result_.trace.empty()) result.simulated = result_.trace.back().at.time_since_epoch();
  std::erase_if(result_.leaps,
                [&](Leap leap) { return leap.to <= 0s || leap.to > result.simulated; });
  if (const auto& timeout = real_.observer.last_timeout; timeout && timeout->first >= start_)
    result_.timeout = timeout->second;
  result_.has_left_a_call_hanging = real_.observer.activity.has_hanging_call();
  return std::move(result_);
}

}  // namespace idemsim::live
