#include "models/kafka/cluster.hpp"

#include <algorithm>

#include "models/kafka/placement.hpp"
#include "sim/connection.hpp"

namespace idemsim::kafka {
namespace {

std::vector<std::unique_ptr<Broker>> make_brokers(Environment& environment, sim::Host& host,
                                                  const BrokerSettings& settings, Topics& topics) {
  std::vector<std::unique_ptr<Broker>> brokers(index(settings.count));
  for (auto& broker : brokers)
    broker = std::make_unique<Broker>(environment, host, settings, topics);
  return brokers;
}

}  // namespace

Cluster::Cluster(Environment& environment, sim::Host& host, const Settings& settings)
    : environment_(environment),
      settings_(settings),
      topics_{Log(settings.partitions), {}},
      brokers_(make_brokers(environment, host, settings.broker, topics_)),
      coordinator_(
          brokers_[index(coordinator_for(settings.group, settings.broker.count))]->endpoint()),
      group_(environment, coordinator_.process(), settings) {
  coordinator_.on_availability([this](bool up) { up ? group_.load() : group_.unload(); });
}

bool Cluster::settled() const {
  if (participants_.size() != group_.members().size()) return false;
  if (group_.state() == GroupState::stable) {
    return std::ranges::all_of(participants_, &Participant::settled);
  }
  for (int number = 0; number < settings_.partitions; ++number) {
    const Partition partition{number};
    if (group_.committed(partition).value_or(Offset{0}) < log().end(partition)) return false;
  }
  return group_.state() == GroupState::empty;
}

bool Cluster::steady() const {
  const auto watched = [this](Operation chore) {
    return environment_.network.faults.watches_background(static_cast<std::uint8_t>(chore));
  };
  const ConsumerSettings& consumer = settings_.consumer;
  if (watched(Operation::heartbeat) || watched(Operation::fetch) ||
      (consumer.auto_commit && watched(Operation::offset_commit))) {
    return false;
  }
  if (idle_round_trip() >= consumer.heartbeat_interval ||
      idle_round_trip() + consumer.fetch_max_wait >= consumer.request_timeout) {
    return false;
  }
  if (group_.state() != GroupState::stable && group_.state() != GroupState::empty) return false;

  std::size_t sessions = 0;
  for (const Participant* participant : participants_) {
    if (!participant->steady()) return false;
    sessions += participant->keeps_session() ? 1 : 0;
  }
  return sessions == group_.members().size();
}

std::int64_t Cluster::skippable_cycles(Duration period, Duration busy) const {
  const sim::Scheduler& scheduler = environment_.network.scheduler;
  const Duration quiet = std::min(scheduler.next_foreground(), skip_limit_) - scheduler.now();
  if (quiet <= busy || !steady()) return 0;
  return (quiet - busy - 1us) / period + 1;
}

}  // namespace idemsim::kafka
