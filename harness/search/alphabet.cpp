#include "harness/search/alphabet.hpp"

#include <algorithm>
#include <set>

#include "harness/spec/actions.hpp"
#include "harness/spec/limits.hpp"
#include "harness/spec/names.hpp"

namespace idemsim::harness {
namespace {

using namespace std::chrono_literals;

Duration just_past(Duration limit) {
  return std::min(limit + (limit < 1s ? limit / 10 + 1ms : 1s), limits::duration);
}

// Adds the limits that one application meets.
void add_limits(const Scenario& world, const kafka::Settings& listener, const Usage& usage,
                std::vector<TimeLimit>& all) {
  const auto add = [&all](std::string_view name, Timeout length, std::optional<Service> service,
                          bool outlives_a_crash = false) {
    const auto is_the_same = [&](const TimeLimit& known) {
      return known.name == name && known.length == length;
    };
    if (length > 0s && std::ranges::none_of(all, is_the_same))
      all.push_back({name, *length, service, outlives_a_crash});
  };
  // The error policy gives up after this long, if each attempt waits for the timeout.
  const kafka::ClientSettings& client = listener.client;
  const auto attempts_at = [&client](Duration timeout) -> Timeout {
    if (!client.max_attempts) return std::nullopt;
    const Duration each =
        timeout + client.backoff_after(*client.max_attempts) + client.processing_time;
    return each > limits::duration / *client.max_attempts ? limits::duration
                                                          : each * *client.max_attempts;
  };
  add("the attempts at a record", attempts_at(0s), {});
  const kafka::ConsumerSettings& consumer = listener.consumer;
  add("request.timeout.ms", consumer.request_timeout, Service::kafka);
  add("session.timeout.ms", consumer.session_timeout, Service::kafka, true);
  if (listener.client.kind != kafka::ClientKind::librdkafka)
    add("default.api.timeout.ms", consumer.api_timeout, Service::kafka);
  add("max.poll.interval.ms", consumer.max_poll_interval, {});
  add("the rebalance timeout", consumer.rebalance_timeout, {});
  if (listener.producer.transactional) {
    add("transaction.timeout.ms",
        listener.producer.transaction_timeout + world.kafka.broker.transaction_check, {});
    add("max.block.ms", listener.producer.max_block, Service::kafka);
  }
  if (usage.operations[index(Operation::dead_letter)] ||
      usage.operations[index(Operation::publish)]) {
    add("the producer's request.timeout.ms", listener.producer.request_timeout, Service::kafka);
    add("delivery.timeout.ms", listener.producer.delivery_timeout, Service::kafka);
  }
  if (uses(world, usage, Service::database)) {
    const database::Settings& database = world.database;
    add("the database timeout", database.timeout, Service::database);
    add("the pool timeout", database.pool_timeout, Service::database);
    add("the attempts at the database",
        attempts_at(std::max(database.timeout.value_or(0s), database.pool_timeout)),
        Service::database);
    add("the retention of rows", database.retention, {}, true);
    add("the statement timeout", database.statement_timeout, {});
    add("the lock timeout", database.lock_timeout, {});
    add("the idle timeout", database.idle_timeout, {});
  }
  if (uses(world, usage, Service::gateway)) {
    add("the gateway timeout", world.gateway.timeout, Service::gateway);
    if (world.gateway.timeout)
      add("the attempts at the gateway", attempts_at(*world.gateway.timeout), Service::gateway);
  }
  constexpr auto chosen =
      spellings("the Redis timeout", "a Redis TTL", "the lock timeout", "the idle timeout",
                "the gateway's key retention", "a time limit of the handler");
  for (const auto& [length, limit] : usage.limits) {
    const bool callers = limit == Limit::redis_timeout;
    add(chosen.at(index(limit)), length, callers ? std::optional(Service::redis) : std::nullopt,
        limit == Limit::redis_ttl || limit == Limit::key_retention ||
            limit == Limit::set_by_handler);
    if (callers) add("the attempts at Redis", attempts_at(length), Service::redis);
  }
}

std::vector<TimeLimit> limits_in(const Scenario& world, const Usage& usage) {
  std::vector<TimeLimit> all;
  for (std::uint32_t application = 0; application <= world.applications.size(); ++application)
    add_limits(world, world.kafka_of(application), usage, all);
  std::ranges::sort(all, {},
                    [](const TimeLimit& each) { return std::pair(each.length, each.name); });
  return all;
}

std::set<Duration> lengths_for(FaultKind kind, const std::vector<TimeLimit>& all,
                               Duration longest) {
  const bool crash = kills(kind.action);
  std::set<Duration> lengths;
  Duration shortest = 2s;
  Duration sum{};
  for (const TimeLimit& limit : all) {
    if (crash ? !limit.outlives_a_crash
              : kind.service && limit.service && limit.service != kind.service)
      continue;
    lengths.insert(std::min(just_past(limit.length), longest));
    shortest = std::min(shortest, limit.length);
    sum += limit.length;
  }
  lengths.insert(std::min(just_past(sum), longest));
  lengths.insert(crash ? *Step().restart_after : std::min(shortest / 2, longest));
  // Shorter than the usual restart, a crash is no different.
  if (crash) lengths.erase(lengths.begin(), lengths.find(*Step().restart_after));
  return lengths;
}

// Of the timeouts of the handler's calls.
Duration shortest_timeout(const Scenario& world, const Usage& usage) {
  Duration shortest = Duration::max();
  const auto add = [&](Service service, Timeout timeout) {
    if (timeout && uses(world, usage, service)) shortest = std::min(shortest, *timeout);
  };
  add(Service::database, world.database.timeout);
  add(Service::gateway, world.gateway.timeout);
  for (const auto& [length, limit] : usage.limits) {
    if (limit == Limit::redis_timeout) add(Service::redis, length);
  }
  return shortest;
}

// Adds the fault once for each value of its other arguments.
void add_with_each_argument(const Fault& fault, const Scenario& world, const Usage& usage,
                            std::vector<Fault>& faults) {
  const ActionInfo& action = info_of(fault.action());
  faults.push_back(fault);
  if (action.takes(StepKey::new_event_id)) faults.emplace_back(fault).new_event_id = true;
  if (action.takes(StepKey::timeout_wins) && fault.duration > shortest_timeout(world, usage))
    faults.emplace_back(fault).timeout_wins = true;
  for (int broker = 1; action.takes(StepKey::broker) && broker < world.kafka.broker.count; ++broker)
    faults.emplace_back(fault).broker = static_cast<std::uint32_t>(broker);
  if (action.required_keys.contains(StepKey::last)) faults.emplace_back(fault).lag = 1min;
  if (!action.takes(StepKey::mode)) return;
  faults.emplace_back(fault).mode = sim::Outage::hang;
  const bool too_costly = fault.from_ladder && fault.service() == Service::kafka &&
                          fault.duration > longest_read_only_kafka;
  if (!too_costly) faults.emplace_back(fault).mode = sim::Outage::read_only;
}

}  // namespace

// The rung below 24 hours finds what goes wrong before the gateway forgets its keys.
std::set<Duration> rungs_up_to(Duration top) {
  top = std::min(top, top_of_ladder);
  std::set<Duration> rungs{top};
  for (const Duration rung : std::initializer_list<Duration>{2min, 20min, 3h, 23h, 50h}) {
    if (rung < top) rungs.insert(rung);
  }
  return rungs;
}

bool uses(const Scenario& world, const Usage& usage, Service service) {
  for (std::size_t operation = 0; operation < operation_count; ++operation) {
    if (usage.operations[operation] &&
        service_of(static_cast<Operation>(operation), world.charge) == service) {
      return true;
    }
  }
  return service == Service::kafka;
}

Duration longest_default_fault(const Scenario& world) {
  const kafka::BrokerSettings& broker = world.kafka.broker;
  return std::min(broker.log_retention, broker.offsets_retention) / 10 * 9;
}

Alphabet alphabet_for(const Scenario& world, const Usage& usage, const FaultSet& kinds,
                      std::optional<Duration> longest, Ladder ladder) {
  Alphabet alphabet;
  const std::vector<TimeLimit> all = limits_in(world, usage);
  // Kafka's own retentions defeat every strategy, so they are outlasted only on request.
  const FaultSet expiry =
      fault_kinds_where([](FaultKind kind) { return kind.action == Action::expire_offsets; });
  if ((kinds & expiry).none())
    longest = std::min(longest.value_or(limits::duration), longest_default_fault(world));
  std::ranges::copy_if(
      all, std::back_inserter(alphabet.out_of_reach),
      [longest](const TimeLimit& limit) { return longest && limit.length >= *longest; });

  const Duration most = longest.value_or(limits::duration);
  const std::set<Duration> rungs = ladder == Ladder::none
                                       ? std::set<Duration>()
                                       : rungs_up_to(std::min(most, longest_default_fault(world)));
  const auto add = [&](Fault fault) {
    if (ladder == Ladder::long_faults_only) {
      if (fault.length() <= short_fault) return;
      fault.from_ladder = true;
    }
    add_with_each_argument(fault, world, usage, alphabet.faults);
  };
  for (std::size_t number = 0; number < fault_kind_count; ++number) {
    const FaultKind kind = fault_kinds()[number];
    if (!kinds[number] || (kind.service && !uses(world, usage, *kind.service))) continue;
    const ActionInfo& action = info_of(kind.action);
    if (action.only_with && !usage.operations[index(*action.only_with)]) continue;
    if (action.timing == Timing::instant) {
      add({.kind = number});
      if (ladder == Ladder::none || !action.redelivers) continue;
      // A late redelivery outlasts the same limits as a process that is down for that long.
      std::set<Duration> waits = lengths_for({Action::crash, std::nullopt}, all, most);
      waits.insert(rungs.begin(), rungs.end());
      for (const Duration wait : waits) add({.kind = number, .wait = wait, .from_ladder = true});
      continue;
    }
    // An exhaustive search works out the length of each race from the calls of the other threads.
    if (kind.action == Action::race) {
      add({.kind = number, .duration = std::min(longest_race, most)});
      continue;
    }
    const std::set<Duration> known = lengths_for(kind, all, most);
    // What is special about a failover is what it loses. An outage tries the other lengths.
    const FaultSet its_outage = fault_kinds_where(
        [kind](FaultKind other) { return other == FaultKind{Action::outage, kind.service}; });
    if (kind.action == Action::failover && (kinds & its_outage).any()) {
      add({.kind = number, .duration = *known.begin()});
      continue;
    }
    std::set<Duration> lengths = known;
    lengths.insert(rungs.upper_bound(*known.begin()), rungs.end());
    for (const Duration length : lengths)
      add({.kind = number, .duration = length, .from_ladder = !known.contains(length)});
  }
  return alphabet;
}

}  // namespace idemsim::harness
