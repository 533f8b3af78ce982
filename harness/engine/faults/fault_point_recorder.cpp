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
  processes_.report_statuses(point_.consumers);
  if (recorded && read_state_) point_.state = read_state_(point_);
  if (recorded) list_.add(point_);
  if (!options_.hook) return;
  if (std::optional<Step> step = options_.hook(point_)) script_.push_back(std::move(*step));
}

}  // namespace idemsim::harness
