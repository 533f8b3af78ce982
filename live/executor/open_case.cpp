#include "live/executor/open_case.hpp"

#include <ctime>
#include <ranges>

#include "live/executor/case_verdict.hpp"
#include "live/executor/planned_case.hpp"
#include "live/stacks/instance_stacks.hpp"

namespace idemsim::live {

using namespace std::chrono_literals;
using harness::Action;
using harness::ConsumerId;
using harness::Ending;

namespace {

// A scenario whose orders come just before midnight begins on the last day of a month, so that its
// first midnight also ends that month.
Time start_for(const harness::Scenario& scenario, const RealWorld& real) {
  if (!begins_before_midnight(scenario) ||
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

// A retry budget is used up only while some server cannot be reached. At one that is silent, each
// attempt lasts until a timeout, so far fewer of them fit.
Pace pace_for(const Case& spec) {
  std::int64_t steps = 0;
  for (const harness::Step& step : spec.scenario.script) {
    const bool is_an_outage = step.action == Action::outage;
    if (is_an_outage && step.mode != sim::Outage::hang) return spec.pace;
    if (is_an_outage || step.action == Action::isolate || step.action == Action::slow)
      steps = spec.pace.steps_for_retries / 6;
  }
  Pace pace = spec.pace;
  pace.steps_for_retries = steps;
  return pace;
}

}  // namespace

OpenCase::OpenCase(RealWorld& real, Case to_play)
    : real_(real),
      result_{.played = std::move(to_play), .first_order = real.orders_added()},
      start_(start_for(spec().scenario, real)),
      first_step_(static_cast<std::uint32_t>(real.script.size())),
      rebalances_before_(real.observer.group.rebalances),
      progress_(real, spec(), start_) {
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
  real.observer.trial_change = spec().trial_change;
  if (spec().reads_the_log) log_.emplace(real.consumers.logs, observer.finder);
  if (spec().call_to_hold) {
    for (const sim::HostId host : real.consumers.running())
      prepare_to_take_a_stack(real.consumers.process_ids_on(host),
                              real.workspace.folder("scripts"));
  }
  real.timekeeper.pace = pace_for(spec());
  real.timekeeper.note_the_script();

  for (std::uint32_t place = 0; place < scenario.workload.size(); ++place) {
    const Payment payment = scenario.workload[PaymentId{place}];
    const Time at = start_ + payment.at.time_since_epoch();
    progress_.add_order(real.add_order(payment, at), at);
  }
  real.watched_orders.insert(orders().begin(), orders().end());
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
  if (holds_alternative<event::TopicRecreated>(entry.event)) first_offsets_.clear();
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
  // The proxy learns of a delivery only at the first call, and the service may log before that.
  if (!holds_alternative<event::Delivered>(own.event)) read_the_log();
  add_to_the_trace(std::move(own));
  progress_.on_event(entry);
}

void OpenCase::read_the_log() {
  if (!log_) return;
  for (ServiceLog::Line& line : log_->new_lines(orders())) {
    result_.trace.push_back({Time(real_.world.now() - start_),
                             event::Logged{swapped(line.host), own_id(line.order)},
                             std::move(line.message)});
  }
}

void OpenCase::on_leap(Leap leap) {
  const Duration start = start_.time_since_epoch();
  leap = {std::max(leap.from - start, 0us), leap.to - start};
  std::vector<Leap>& leaps = result_.leaps;
  if (leaps.empty() || leap.from - leaps.back().to > 20s) leaps.push_back(leap);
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

void OpenCase::on_call(sim::Phase phase, const Call& call, sim::HostId caller) {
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
                              .follows_a_fault = progress_.has_had_a_fault(),
                              .key = call.key,
                              .is_a_jobs = call.is_a_jobs,
                              .is_uncommitted = call.is_uncommitted,
                              .details = call.details,
                              .at = Time(real_.world.now() - start_)});
    take_the_stack_if_asked(result_.points.back(), caller);
  }
}

void OpenCase::take_the_stack_if_asked(const SeenPoint& point, sim::HostId caller) {
  const std::optional<CallToHold>& held = spec().call_to_hold;
  if (!held || !held->is_like(point) || ++calls_like_the_held_one_ != held->nth) return;
  result_.stack = take_the_callers_stack(
      real_.consumers.process_ids_on(caller), real_.consumers.logs.at(caller),
      service_of(point.trigger.operation, real_.scenario.charge));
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
  if (ending != Ending::drained) real_.count_effects(orders());
  for (std::uint32_t step = 0; step < script.size(); ++step)
    real_.triggers.stop_watching(first_step_ + step);
  progress_.close();
  result_.state.unjudged = progress_.why_unjudged();
  for (const PaymentId order : orders()) {
    real_.watched_orders.erase(order);
    real_.observer.close(order);
    if (result_.state.unjudged.empty()) result_.state.unjudged = real_.effects.doubt_about(order);
  }
  if (const auto& unclear = real_.observer.last_unclear_effect; unclear && unclear->first >= start_)
    result_.state.unjudged = unclear->second;

  // An added partition starts at offset 0, and so does each one of a recreated topic.
  first_offsets_.resize(index(real_.observer.topic.partitions()));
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
