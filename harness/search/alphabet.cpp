#include "harness/search/alphabet.hpp"

#include <algorithm>
#include <set>

#include "harness/limits.hpp"
#include "harness/names.hpp"

namespace idemsim::harness {
namespace {

using namespace std::chrono_literals;

std::vector<TimeLimit> limits_in(const Scenario& world, const Usage& usage) {
  std::vector<TimeLimit> all;
  const auto add = [&all](std::string_view name, Timeout length, std::optional<Service> service) {
    if (length) all.push_back({name, *length, service});
  };
  const kafka::ConsumerSettings& consumer = world.kafka.consumer;
  add("request.timeout.ms", consumer.request_timeout, Service::kafka);
  add("session.timeout.ms", consumer.session_timeout, Service::kafka);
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
    add("the statement timeout", database.statement_timeout, {});
    add("the lock timeout", database.lock_timeout, {});
    add("the idle timeout", database.idle_timeout, {});
  }
  if (uses(world, usage, Service::gateway)) {
    add("the gateway timeout", world.gateway.timeout, Service::gateway);
  }
  constexpr auto chosen = spellings("the Redis timeout", "a Redis TTL", "the lock timeout",
                                    "the idle timeout", "the gateway's key retention");
  for (const auto& [length, limit] : usage.limits) {
    add(chosen.at(index(limit)), length,
        limit == Limit::redis_timeout ? std::optional(Service::redis) : std::nullopt);
  }
  std::ranges::stable_sort(all, {}, &TimeLimit::length);
  return all;
}

std::set<Duration> lengths_for(FaultKind kind, const std::vector<TimeLimit>& all,
                               std::optional<Duration> longest) {
  const Duration most = longest.value_or(limits::duration);
  std::set<Duration> lengths;
  Duration shortest = 2s;
  Duration sum{};
  for (const TimeLimit& limit : all) {
    if (kind.service && limit.service && limit.service != kind.service) continue;
    lengths.insert(just_past(limit.length));
    shortest = std::min(shortest, limit.length);
    sum += limit.length;
  }
  lengths.insert(std::min(shortest / 2, most));
  if (sum > 0s) lengths.insert(std::min(just_past(sum), most));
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

Duration just_past(Duration limit) {
  return std::min(limit + (limit < 1s ? limit / 10 + 1ms : 1s), limits::duration);
}

Alphabet alphabet_for(const Scenario& world, const Usage& usage, const FaultSet& kinds,
                      std::optional<Duration> longest) {
  Alphabet alphabet;
  for (const TimeLimit& limit : limits_in(world, usage)) {
    const bool reached = !longest || just_past(limit.length) <= *longest;
    (reached ? alphabet.limits : alphabet.out_of_reach).push_back(limit);
  }

  for (std::size_t place = 0; place < fault_kind_count; ++place) {
    const FaultKind kind = fault_kinds()[place];
    if (!kinds[place] || (kind.service && !uses(world, usage, *kind.service))) continue;
    const Action action = kind.action;
    const bool timed = action == Action::delay || action == Action::pause ||
                       (action >= Action::isolate && action <= Action::slow);
    for (const Duration length :
         timed ? lengths_for(kind, alphabet.limits, longest) : std::set{Duration::zero()}) {
      alphabet.faults.push_back({place, length});
      if (action == Action::resend)
        alphabet.faults.push_back({.kind = place, .new_event_id = true});
      if (action != Action::outage) continue;
      alphabet.faults.push_back({place, length, sim::Outage::hang});
      alphabet.faults.push_back({place, length, sim::Outage::read_only});
    }
  }
  return alphabet;
}

}  // namespace idemsim::harness
