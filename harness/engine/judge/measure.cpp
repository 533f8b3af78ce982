#include "harness/engine/judge/measure.hpp"

#include <algorithm>

namespace idemsim::harness {
namespace {

// Each percentile is taken by the nearest-rank method.
Metrics::Latency percentiles_of(std::vector<Duration> waits) {
  const auto at = [&waits](std::size_t percent) {
    const auto nth =
        waits.begin() + static_cast<std::ptrdiff_t>((waits.size() * percent + 99) / 100 - 1);
    std::ranges::nth_element(waits, nth);
    return *nth;
  };
  return {at(50), at(95), at(99), at(100)};
}

}  // namespace

Sample sample_of(World& world, Time at) {
  const kafka::Subscription& first = world.kafka.first();
  std::uint32_t rebalances = 0;
  for (const auto& subscription : world.kafka.subscriptions())
    rebalances += subscription->group().rebalances();
  world.redis.keyspace.expire(at);
  Sample sample{at,
                world.environment.meter,
                {},
                world.ledger.charges(),
                rebalances,
                world.kafka.topics().dead_letters().size(),
                world.redis.keyspace.used_bytes(),
                world.redis.keyspace.evictions()};
  sample.lag.reserve(index(first.log().partitions()));
  for (int number = 0; number < first.log().partitions(); ++number) {
    const Partition partition{number};
    sample.lag.push_back(first.log().end(partition) -
                         first.group().committed(partition).value_or(Offset{0}));
  }
  return sample;
}

Metrics measure(World& world, Time end, std::optional<Time> faults_end) {
  Metrics metrics = measure_orders(world.scenario, world.ledger.accounts(), faults_end);
  metrics.at_end = sample_of(world, end);
  metrics.peak_redis_bytes = world.redis.keyspace.peak_bytes();
  return metrics;
}

Metrics measure_orders(const Scenario& scenario, std::span<const Ledger::Account> accounts,
                       std::optional<Time> faults_end) {
  Metrics metrics;
  std::int64_t overcharged = 0;
  std::int64_t uncollected = 0;
  std::vector<Duration> waits;
  Time first_arrival = sim::never;
  Time last_charge;
  Time recovered = faults_end.value_or(Time());

  for (std::uint32_t number = 0; number < scenario.workload.size(); ++number) {
    const Ledger::Account& account = accounts[number];
    if (account.arrived == sim::never) continue;
    first_arrival = std::min(first_arrival, account.arrived);
    const Workload& workload = scenario.workload;
    const auto amount = static_cast<std::int64_t>(
        workload.listed.empty() ? workload.amount : workload.listed[number].amount);
    if (account.charges == 0) {
      uncollected +=
          scenario.is_to_be_charged(PaymentId{number}) && !account.cancelled ? amount : 0;
      continue;
    }
    overcharged += amount * (account.charges - 1);
    waits.push_back(account.charged - account.arrived);
    last_charge = std::max(last_charge, account.charged);
    if (account.arrived <= faults_end) recovered = std::max(recovered, account.charged);
    metrics.dead_letters_charged += account.dead_letters > 0 ? 1 : 0;
    if (scenario.charge == ChargeKind::gateway)
      metrics.unrecorded_charges += account.charges - (account.recorded ? 1 : 0);
  }

  metrics.overcharged = Cents{overcharged};
  metrics.uncollected = Cents{uncollected};
  if (faults_end) metrics.time_to_recover = recovered - *faults_end;
  if (waits.empty()) return metrics;
  const Duration busy = std::max(last_charge - first_arrival, Duration(1));
  metrics.throughput = static_cast<double>(waits.size()) * 1e6 / static_cast<double>(busy.count());
  metrics.latency = percentiles_of(std::move(waits));
  return metrics;
}

}  // namespace idemsim::harness
