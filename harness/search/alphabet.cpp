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

std::vector<TimeLimit> limits_in(const Scenario& world, const Usage& usage) {
  std::vector<TimeLimit> all;
  const auto add = [&all](std::string_view name, Timeout length, std::optional<Service> service,
                          bool outlives_a_crash = false) {
    if (length > 0s) all.push_back({name, *length, service, outlives_a_crash});
  };
  // The error policy gives up after this long, if each attempt waits for the timeout.
  const kafka::ClientSettings& client = world.kafka.client;
  const auto attempts_at = [&client](Duration timeout) -> Timeout {
    if (!client.max_attempts) return std::nullopt;
    const Duration each =
        timeout + client.backoff_after(*client.max_attempts) + client.processing_time;
    return each > limits::duration / *client.max_attempts ? limits::duration
                                                          : each * *client.max_attempts;
  };
  add("the attempts at a record", attempts_at(0s), {});
  const kafka::ConsumerSettings& consumer = world.kafka.consumer;
  add("request.timeout.ms", consumer.request_timeout, Service::kafka);
  add("session.timeout.ms", consumer.session_timeout, Service::kafka, true);
  add("default.api.timeout.ms", consumer.api_timeout, Service::kafka);
  add("max.poll.interval.ms", consumer.max_poll_interval, {});
  add("the rebalance timeout", consumer.rebalance_timeout, {});
  if (usage.operations[index(Operation::dead_letter)]) {
    add("the producer's request.timeout.ms", world.kafka.producer.request_timeout, Service::kafka);
    add("delivery.timeout.ms", world.kafka.producer.delivery_timeout, Service::kafka);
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
        limit == Limit::redis_ttl || limit >= Limit::key_retention);
    if (callers) add("the attempts at Redis", attempts_at(length), Service::redis);
  }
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

}  // namespace

bool uses(const Scenario& world, const Usage& usage, Service service) {
  for (std::size_t operation = 0; operation < operation_count; ++operation) {
    if (usage.operations[operation] &&
        service_of(static_cast<Operation>(operation), world.charge) == service) {
      return true;
    }
  }
  return service == Service::kafka;
}

Alphabet alphabet_for(const Scenario& world, const Usage& usage, const FaultSet& kinds,
                      std::optional<Duration> longest) {
  Alphabet alphabet;
  const std::vector<TimeLimit> all = limits_in(world, usage);
  // Kafka's own retentions defeat every strategy, so they are outlasted only on request.
  if ((kinds & read_faults(flag_value("expire-offsets", "search"))).none()) {
    const Duration retained =
        std::min(world.kafka.broker.log_retention, world.kafka.broker.offsets_retention);
    longest = std::min(longest.value_or(limits::duration), retained / 10 * 9);
  }
  std::ranges::copy_if(
      all, std::back_inserter(alphabet.out_of_reach),
      [longest](const TimeLimit& limit) { return longest && limit.length >= *longest; });

  for (std::size_t place = 0; place < fault_kind_count; ++place) {
    const FaultKind kind = fault_kinds()[place];
    if (!kinds[place] || (kind.service && !uses(world, usage, *kind.service))) continue;
    const ActionInfo& info = info_of(kind.action);
    const bool timed = info.timing != Timing::instant;
    for (const Duration length : timed ? lengths_for(kind, all, longest.value_or(limits::duration))
                                       : std::set{Duration::zero()}) {
      alphabet.faults.push_back({place, length});
      if (info.takes(StepKey::new_event_id))
        alphabet.faults.push_back({.kind = place, .new_event_id = true});
      for (int broker = 1; info.takes(StepKey::broker) && broker < world.kafka.broker.count;
           ++broker) {
        alphabet.faults.push_back(
            {.kind = place, .duration = length, .broker = static_cast<std::uint32_t>(broker)});
      }
      if (info.required_keys.contains(StepKey::last))
        alphabet.faults.push_back({.kind = place, .duration = length, .lag = 1min});
      if (!info.takes(StepKey::mode)) continue;
      alphabet.faults.push_back({place, length, sim::Outage::hang});
      alphabet.faults.push_back({place, length, sim::Outage::read_only});
    }
  }
  return alphabet;
}

}  // namespace idemsim::harness
