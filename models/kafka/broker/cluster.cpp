#include "models/kafka/broker/cluster.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "models/kafka/common/placement.hpp"
#include "sim/connection.hpp"

namespace idemsim::kafka {

Cluster::Cluster(Environment& environment, sim::Host& host, std::span<const TopicSettings> topics,
                 std::span<const Settings> listeners)
    : environment_(environment),
      settings_(listeners.front().broker),
      topics_(environment, topics),
      brokers_(index(settings_.count)),
      never_frozen_(environment.network.scheduler, host),
      transactions_(environment, settings_, topics_,
                    [this] {
                      for (const auto& broker : brokers_) broker->answer_waiting_fetches();
                    }),
      served_by_(brokers_.size()),
      down_until_(brokers_.size()),
      coordinator_crashes_(brokers_.size()) {
  for (auto& broker : brokers_) {
    broker = std::make_unique<Broker>(environment, host, settings_, topics_, transactions_);
    sim::Server& server = broker->endpoint();
    if (!settings_.runs_during_outages)
      server.on_availability([this, &server](bool up) { set_groups_loaded(server, up); });
  }
  for (const Settings& listener : listeners) {
    sim::Server& coordinator =
        brokers_[index(coordinator_for(listener.group, settings_.count))]->endpoint();
    sim::Process& timers = settings_.runs_during_outages ? never_frozen_ : coordinator.process();
    subscriptions_.push_back(std::make_unique<Subscription>(*this, listener, coordinator, timers));
  }
  std::iota(served_by_.begin(), served_by_.end(), 0);
}

// A follower that is waiting for records gets them in one round trip.
void Cluster::append_before_replication(Broker& leader, const ProduceRequest& request) {
  for (const AddressedEntry& record : request.records)
    environment_.ledger.note_arrival(record.entry.payment, never_frozen_.now());
  unreplicated_.push_back({&leader, request});
  const Duration round_trip = 2 * leader.endpoint().typical_one_way();
  const Duration delay = std::max({round_trip, settings_.replication_delay, wait_for_replicas()});
  never_frozen_.after(delay, [this] {
    const UnreplicatedWrite write = std::move(unreplicated_.front());
    unreplicated_.pop_front();
    if (!write.truncated) write.leader->append(write.request);
  });
}

void Cluster::truncate(const Broker& leader, Time elected, sim::Process& clock) {
  for (UnreplicatedWrite& write : unreplicated_) {
    if (write.leader != &leader || std::exchange(write.truncated, true)) continue;
    for (const AddressedEntry& record : write.request.records) {
      clock.at(elected, [this, record] {
        environment_.trace.emit(event::RecordTruncated{record.entry.payment},
                                topics_[record.topic].name);
      });
    }
  }
}

bool Cluster::crash_broker(std::size_t broker, Duration duration, sim::Process& clock) {
  const Time now = clock.now();
  const bool was_in_sync =
      brokers_.size() > 1 && down_until_[broker] <= now && holds_a_replica(broker);
  down_until_[broker] = std::max(down_until_[broker], now + duration);
  if (was_in_sync) {
    replicas_answer_at_ = std::max(replicas_answer_at_,
                                   std::min(now + settings_.election_delay, down_until_[broker]));
  }
  // The successor is the broker that can serve soonest. That may be the crashed broker itself,
  // which needs no election when it is back.
  std::size_t successor = broker;
  Time served_from = down_until_[broker];
  for (std::size_t step = 1; step < brokers_.size(); ++step) {
    const std::size_t other = (broker + step) % brokers_.size();
    const Time elected = std::max(now + settings_.election_delay, down_until_[other]);
    if (elected >= served_from) continue;
    successor = other;
    served_from = elected;
  }

  bool served = false;
  for (std::size_t original = 0; original < brokers_.size(); ++original) {
    if (served_by_[original] != broker) continue;
    served_by_[original] = successor;
    served = served || has_work(original);
    brokers_[original]->endpoint().start_outage(sim::Outage::refuse, served_from - now, clock);
    if (settings_.runs_during_outages) unload_groups_until(original, served_from, clock);
    if (successor != broker) truncate(*brokers_[original], served_from, clock);
  }
  if (successor == broker || !served) return served || was_in_sync;
  const event::LeadersMoved moved{static_cast<std::uint32_t>(broker),
                                  static_cast<std::uint32_t>(successor)};
  clock.at(served_from, [this, moved] { environment_.trace.emit(moved); });
  return true;
}

bool Cluster::has_work(std::size_t broker) const {
  const auto leads = [broker](const TopicSettings& topic) {
    return broker < index(topic.partitions);
  };
  const auto coordinates = [&](const auto& subscription) {
    return &subscription->coordinator() == &brokers_[broker]->endpoint();
  };
  return std::ranges::any_of(topics_.all(), leads) ||
         std::ranges::any_of(subscriptions_, coordinates);
}

// A partition is on its first leader and on the two brokers after that one.
bool Cluster::holds_a_replica(std::size_t broker) const {
  constexpr std::size_t replication_factor = 3;
  const std::size_t count = brokers_.size();
  for (std::size_t behind = 0; behind < std::min(replication_factor, count); ++behind) {
    const std::size_t leader = (broker + count - behind) % count;
    if (has_work(leader)) return true;
  }
  return false;
}

void Cluster::set_groups_loaded(const sim::Server& coordinator, bool loaded) {
  for (const auto& subscription : subscriptions_) {
    if (&subscription->coordinator() != &coordinator) continue;
    loaded ? subscription->group().load() : subscription->group().unload();
  }
}

void Cluster::unload_groups_until(std::size_t broker, Time back, sim::Process& clock) {
  const sim::Server& server = brokers_[broker]->endpoint();
  if (coordinator_crashes_[broker]++ == 0) set_groups_loaded(server, false);
  clock.at(back, [this, broker, &server] {
    if (--coordinator_crashes_[broker] == 0) set_groups_loaded(server, true);
  });
}

void Cluster::add_a_partition(TopicId topic) {
  topics_.add_a_partition(topic);
  for (const auto& subscription : subscriptions_) {
    if (subscription->topic() == topic) subscription->note_a_new_partition();
  }
}

bool Cluster::settled() const {
  return std::ranges::all_of(subscriptions_, [](const auto& each) { return each->settled(); });
}

Time Cluster::last_commit_advance() const {
  Time last;
  for (const auto& subscription : subscriptions_)
    last = std::max(last, subscription->group().last_commit_advance());
  return last;
}

// What happens in one group can lead to a record for another, so all of them must be idle.
std::int64_t Cluster::skippable_cycles(Duration period, Duration busy) const {
  const sim::Scheduler& scheduler = environment_.network.scheduler;
  Time next_activity = std::min(scheduler.next_foreground(), skip_limit_);
  if (next_activity - scheduler.now() <= busy) return 0;
  for (const auto& subscription : subscriptions_) {
    if (!subscription->steady()) return 0;
    next_activity = std::min(next_activity, subscription->first_eviction());
  }
  const Duration quiet = next_activity - scheduler.now();
  return quiet <= busy ? 0 : (quiet - busy - 1us) / period + 1;
}

void Cluster::add_to(sim::StateDigest& digest) const {
  // StateReader adds the brokers' endpoints and the groups.
  digest.leave_out(brokers_, subscriptions_);
  // The scheduler adds the timers, a producer's id is only compared, and idle time changes nothing.
  digest.leave_out(never_frozen_, producers_, skip_limit_);

  if (!unreplicated_.empty()) return digest.refuse();
  topics_.add_to(digest, settings_.log_retention);
  transactions_.add_to(digest);
  digest.add(served_by_, coordinator_crashes_);
  digest.add_wait(replicas_answer_at_);
  for (const Time back : down_until_) digest.add_wait(back);
}

}  // namespace idemsim::kafka
