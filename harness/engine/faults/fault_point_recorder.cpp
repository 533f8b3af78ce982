#include "harness/engine/faults/fault_point_recorder.hpp"

#include <algorithm>

namespace idemsim::harness {

FaultPointRecorder::FaultPointRecorder(const World& world, const ProcessManager& processes,
                                       const FaultInjector& injector, const Lookout& lookout)
    : world_(world),
      injector_(injector),
      lookout_(lookout),
      presence_([&processes](ConsumerId consumer) { return processes.presence(consumer); }),
      by_order_(world.scenario.workload.size()),
      by_consumer_(world.scenario.consumers.size()) {}

std::uint32_t FaultPointRecorder::count(Counts& counts, sim::Phase phase, Operation operation) {
  for (Count& each : counts) {
    if (each.phase == phase && each.operation == operation) return ++each.matches;
  }
  return counts.emplace_back(Count{phase, operation, 1}).matches;
}

void FaultPointRecorder::see(sim::Phase phase, const sim::CallSite& site,
                             const sim::Process& caller) {
  const auto operation = static_cast<Operation>(site.operation);
  const ConsumerId consumer = *consumer_on(caller.host().id());
  Trigger trigger{phase, operation};

  // Idle calls are skipped at will, so they cannot be counted.
  const bool has_idle_calls =
      operation == Operation::fetch ||
      (operation == Operation::offset_commit && world_.scenario.kafka.consumer.auto_commit);
  if (!has_idle_calls) {
    trigger.consumer = consumer;
    trigger.nth = count(by_consumer_[index(consumer)], phase, operation);
  }
  if (!site.subjects.empty()) {
    // A batch may hold an order twice, and still matches a step only once.
    std::vector<std::uint32_t> orders = site.subjects;
    std::ranges::sort(orders);
    orders.erase(std::ranges::unique(orders).begin(), orders.end());
    last_order_ = PaymentId{site.subjects.front()};
    for (const std::uint32_t order : orders) {
      const std::uint32_t nth = count(by_order_[order], phase, operation);
      if (PaymentId{order} == last_order_) trigger = {phase, operation, {}, last_order_, nth};
    }
  } else if (has_idle_calls) {
    return;
  }

  lookout_({trigger, consumer, caller.alive(), site.ordinal, world_.now(), last_order_,
            world_.kafka.group().generation(), injector_.steps_fired(),
            world_.database.has_open_transaction(), presence_});
}

}  // namespace idemsim::harness
