// A world and a script, checked and ready to run.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "harness/spec/actions.hpp"
#include "models/common/workload.hpp"
#include "models/database/settings.hpp"
#include "models/gateway/settings.hpp"
#include "models/kafka/common/settings.hpp"
#include "models/ledger/effect.hpp"
#include "models/redis/server.hpp"
#include "strategies/catalogue/catalogue.hpp"

namespace idemsim::harness {

/// A position in `Scenario::consumers`.
enum class ConsumerId : std::uint32_t {};

/// Says on which call a step fires, as in "before the second charge of order 123".
struct Trigger {
  sim::Phase phase{};
  Operation operation{};
  std::optional<ConsumerId> consumer;
  std::optional<PaymentId> order;
  std::uint32_t nth = 1;
  /// How many matching calls it fires on, from the `nth`. If empty, it fires on all of them.
  std::optional<std::uint32_t> times = 1;

  friend bool operator==(const Trigger&, const Trigger&) = default;
};

/// One step of a script. An action reads only the fields that its row in actions.hpp has keys for.
struct Step {
  /// Without a trigger, the step fires at `at`.
  std::optional<Trigger> when;
  Time at;
  Action action{};
  Duration wait{};
  /// If empty, the consumer that made the triggering call.
  std::optional<ConsumerId> consumer;

  Duration duration{};
  /// An ErrorKind, or for Kafka's operations an ErrorCode.
  std::uint8_t error = 0;
  Timeout restart_after = std::chrono::seconds(10);
  Service service{};
  std::vector<Service> from;
  sim::Outage mode = sim::Outage::refuse;
  std::optional<sim::Latency> latency;
  /// The store loses the writes of this last stretch of time. If empty, it loses everything.
  std::optional<Duration> last;
  /// The offset to rewind to. One that is past a partition's end means that end.
  Offset to{};
  /// If empty, the order that the triggering call is about.
  std::optional<PaymentId> order;
  bool new_event_id = false;
  /// A call whose timeout falls due during the pause times out, even if its reply has arrived.
  bool timeout_wins = false;
  redis::Halt halt = redis::Halt::kill;
  std::uint32_t broker = 0;
  /// For a rolling deploy: the time from one consumer to the next, and from a stop to the kill.
  Duration every = std::chrono::minutes(1);
  Duration grace = std::chrono::seconds(30);

  /// The step's line in the scenario file. Zero for a step that a search added or changed.
  int line = 0;
};

struct Strategy {
  std::string name;
  std::shared_ptr<const strategies::Program> program;
  /// Null for a user's own handler.
  const strategies::BuiltIn* built_in = nullptr;
  strategies::Options options;
  /// Set for a handler in Lua: where it was written, for a message about one of its lines.
  std::optional<std::string> lua;

  /// Whether a scenario file can hold it.
  bool can_be_written() const { return built_in != nullptr || lua; }
  bool has_relay() const { return built_in != nullptr && built_in->has_relay; }
};

struct Topic {
  std::string name;
  /// If empty, it has as many partitions as the first topic.
  std::optional<int> partitions;
};

/// A service besides the one that the scenario's top-level keys describe.
struct Application {
  std::string name;
  Strategy strategy;
  /// Its `broker` and `partitions` are not used, since the scenario has those.
  kafka::Settings kafka;
  /// If this is not empty, it is a relay, which reads the new rows of this table and no topic.
  std::string table;
  /// The names of its consumers.
  std::vector<std::string> members;
};

struct Scenario {
  std::string name;
  std::string description;
  std::uint64_t seed = 1;
  Strategy strategy;
  ChargeKind charge = ChargeKind::gateway;
  Duration deadline = std::chrono::hours(1);
  /// The run's budget of events. If empty, it follows from the workload's size and the faults.
  std::optional<std::uint64_t> max_events;
  /// The share of orders that may be charged more than once without that being a violation.
  double tolerance = 0;

  /// The consumers' names. The first `members` start in the first application's group. The members
  /// of other applications start too, and the script starts the rest.
  std::vector<std::string> consumers{"A"};
  std::size_t members = 1;
  /// The consumer that is the outbox relay. It runs only if the strategy has a relay.
  std::optional<ConsumerId> relay;

  kafka::Settings kafka;
  redis::Settings redis;
  database::Settings database;
  gateway::Settings gateway;
  Workload workload;
  std::vector<Step> script;

  /// These two are besides the first topic and the first application, which `kafka` describes.
  std::vector<Topic> topics;
  std::vector<Application> applications;
  /// The effects that the scenario says something about. A handler may have others.
  std::vector<ExpectedEffect> effects;

  /// Applications are numbered from 0, which is the first. A strategy's own relay comes last.
  std::uint32_t application_of(ConsumerId consumer) const {
    for (std::uint32_t number = 0; number < applications.size(); ++number) {
      if (std::ranges::count(applications[number].members, consumers[index(consumer)]) > 0)
        return number + 1;
    }
    return consumer == relay ? static_cast<std::uint32_t>(applications.size()) + 1 : 0;
  }
  const Strategy& strategy_of(std::uint32_t application) const {
    return application == 0 || application > applications.size()
               ? strategy
               : applications[application - 1].strategy;
  }
  const kafka::Settings& kafka_of(std::uint32_t application) const {
    return application == 0 || application > applications.size()
               ? kafka
               : applications[application - 1].kafka;
  }

  bool is_to_be_charged(PaymentId payment) const {
    return charge != ChargeKind::none && workload.is_a_payment(payment) && is_valid(payment);
  }
  /// Whether the record ought to be acted on. A row in the database cannot be declined.
  bool is_valid(PaymentId payment) const {
    return !workload.malformed(payment) &&
           (charge != ChargeKind::gateway || !workload.declined(payment));
  }
};

/// The hosts of a run. The consumers follow the last of these.
enum class FixedHost : std::uint8_t { script, producer, kafka, redis, database, gateway };
inline constexpr std::uint32_t fixed_hosts = 6;

constexpr sim::HostId host_of(FixedHost host) { return static_cast<sim::HostId>(host); }
constexpr sim::HostId host_of(ConsumerId consumer) {
  return sim::HostId{fixed_hosts + static_cast<std::uint32_t>(consumer)};
}
constexpr std::optional<ConsumerId> consumer_on(sim::HostId host) {
  if (index(host) < fixed_hosts) return std::nullopt;
  return ConsumerId{static_cast<std::uint32_t>(host) - fixed_hosts};
}

}  // namespace idemsim::harness
