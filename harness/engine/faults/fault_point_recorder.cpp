#include "harness/engine/faults/fault_point_recorder.hpp"

#include <algorithm>
#include <functional>
#include <utility>

namespace idemsim::harness {

FaultPointRecorder::FaultPointRecorder(const World& world, const ProcessManager& processes,
                                       const FaultInjector& injector, TriggerMatcher& triggers,
                                       std::vector<Step>& script, const PlayOptions& options)
    : world_(world),
      processes_(processes),
      injector_(injector),
      script_(script),
      options_(options),
      by_order_(world.scenario.workload.size()),
      by_consumer_(world.scenario.consumers.size()) {
  point_.consumers.resize(world.scenario.consumers.size());
  triggers.set_observer(std::bind_front(&FaultPointRecorder::observe, this));
}

void FaultPointRecorder::finish(Playback& playback) {
  playback.too_many_points = list_.has_overflowed();
  if (!playback.too_many_points) playback.points = std::move(list_).in_order();
  playback.added_steps.assign(script_.begin() + std::ssize(world_.scenario.script), script_.end());
}

std::uint32_t FaultPointRecorder::count(CallCounts& counts, sim::Phase phase, Operation operation) {
  for (CallCount& each : counts) {
    if (each.phase == phase && each.operation == operation) return ++each.calls;
  }
  return counts.emplace_back(CallCount{phase, operation, 1}).calls;
}

// A trigger that names the order is preferred to one that names the consumer, since it still fits
// when the shrinker takes other orders or consumers away.
std::optional<Trigger> FaultPointRecorder::trigger_for(sim::Phase phase, const sim::CallSite& site,
                                                       ConsumerId caller) {
  const auto operation = static_cast<Operation>(site.operation);
  std::optional<Trigger> trigger;
  // The simulator skips empty fetches and unchanged auto-commits, so those cannot be counted.
  const bool has_idle_calls =
      operation == Operation::fetch ||
      (operation == Operation::offset_commit &&
       std::ranges::any_of(world_.pipeline.listeners, [](const kafka::Settings& listener) {
         return listener.consumer.auto_commit;
       }));
  if (!has_idle_calls) {
    trigger = Trigger{.phase = phase,
                      .operation = operation,
                      .consumer = caller,
                      .nth = count(by_consumer_[index(caller)], phase, operation)};
  }
  if (site.subjects.empty()) return trigger;

  // A batch may hold an order twice, and still matches a step only once.
  std::vector<std::uint32_t> orders = site.subjects;
  std::ranges::sort(orders);
  orders.erase(std::ranges::unique(orders).begin(), orders.end());
  last_order_ = PaymentId{site.subjects.front()};
  for (const std::uint32_t order : orders) {
    const std::uint32_t nth = count(by_order_[order], phase, operation);
    if (PaymentId{order} == last_order_)
      trigger = Trigger{.phase = phase, .operation = operation, .order = last_order_, .nth = nth};
  }
  return trigger;
}

std::uint64_t FaultPointRecorder::situation_at(sim::Phase phase, const sim::CallSite& site) const {
  const Behaviour* behaviour = world_.environment.behaviour;
  if (behaviour == nullptr) return 0;
  std::uint64_t situation =
      sim::key_of(site.operation, phase, site.thread != 0 ? site.history : behaviour->last_ended,
                  behaviour->in_progress, world_.now() < world_.environment.faults_end);
  if (!last_order_) return situation;
  const PaymentId payment = world_.scenario.workload.payment_of(*last_order_);
  const Ledger& ledger = world_.ledger;
  const Ledger::Account& account = ledger.accounts()[index(payment)];
  for (std::size_t effect = 0; effect < ledger.effects().size(); ++effect)
    situation = sim::key_of(situation, ledger.count_of(static_cast<EffectId>(effect), payment) > 0);
  return sim::key_of(situation, behaviour->stored_for(*last_order_), behaviour->stored_for(payment),
                     ledger.accounts()[index(*last_order_)].deliveries > 1, account.charges,
                     account.refunds, account.cancelled, account.parked, account.dead_letters > 0);
}

void FaultPointRecorder::observe(sim::Phase phase, const sim::CallSite& site,
                                 const sim::Process& caller) {
  const ConsumerId consumer = *consumer_on(caller.host().id());
  const std::optional<Trigger> trigger = trigger_for(phase, site, consumer);
  if (!trigger) return;
  point_.number = points_passed_++;
  const bool recorded =
      options_.record_points_from && point_.number >= *options_.record_points_from;
  if (!recorded && !options_.hook) return;

  point_.trigger = *trigger;
  point_.at = world_.now();
  point_.after_a_skip = world_.scheduler.skipped() > Duration::zero();
  point_.caller = consumer;
  point_.thread = site.thread;
  point_.caller_waits = caller.alive();
  point_.ordinal = site.ordinal;
  point_.order = last_order_;
  // The sum changes with a rebalance of any group.
  std::int32_t generations = 0;
  for (const auto& subscription : world_.kafka.subscriptions())
    generations += static_cast<std::int32_t>(subscription->group().generation());
  point_.generation = kafka::Generation{generations};
  point_.steps_fired = injector_.steps_fired();
  point_.transaction_open = world_.database.has_open_transaction();
  point_.continues_a_transaction =
      site.on_a_held_connection && !world_.environment.handler_read_the_clock;
  point_.situation = situation_at(phase, site);
  processes_.report_statuses(point_.consumers);
  if (recorded && read_state_) point_.state = read_state_(point_);
  if (recorded) list_.add(point_);
  if (!options_.hook) return;
  if (std::optional<Step> step = options_.hook(point_)) script_.push_back(std::move(*step));
}

}  // namespace idemsim::harness
