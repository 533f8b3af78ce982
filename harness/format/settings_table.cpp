#include <algorithm>
#include <limits>

#include <fmt/core.h>

#include "harness/format/readers.hpp"
#include "harness/format/settings.hpp"
#include "harness/limits.hpp"

namespace idemsim::harness {
namespace {

using namespace std::chrono_literals;
using S = Scenario&;
using V = const Value&;

void read_members(S scenario, V value) {
  const std::vector<Value> members = read_list(value);
  if (members.size() > limits::consumers) {
    value.refuse(fmt::format("more than the limit of {} consumers", limits::consumers));
  }
  scenario.consumers.clear();
  for (const Value& member : members) {
    std::string name = read_name(member);
    if (std::ranges::count(scenario.consumers, name) > 0) {
      member.refuse(fmt::format("the member \"{}\" is listed twice", name));
    }
    scenario.consumers.push_back(std::move(name));
  }
  scenario.members = members.size();
}

// Every member has the same list, so the vote goes to its first entry. The protocol is eager as
// long as one listed assignor is.
void read_assignors(S scenario, V value) {
  const std::vector<Value> list = read_list(value);
  if (list.empty()) value.refuse("expected at least one assignor");
  constexpr auto known = spellings("range", "roundrobin", "sticky", "cooperative-sticky");
  constexpr auto aliases = spellings("RangeAssignor", "RoundRobinAssignor", "StickyAssignor",
                                     "CooperativeStickyAssignor", "range", "round-robin");
  constexpr std::string_view package = "org.apache.kafka.clients.consumer.";
  for (const Value& item : list) {
    Value name = item;
    if (name.text.starts_with(package)) name.text.erase(0, package.size());
    for (std::size_t alias = 0; alias < aliases.size(); ++alias) {
      if (is_word(name, aliases.at(alias))) name.text = known.at(alias % known.size());
    }
    const std::size_t choice = read_choice(name, "assignor", known);
    if (&item != &list.front()) continue;
    refuse_unmodelled(name, Words(known).subspan(2));
    scenario.kafka.consumer.assignor = static_cast<kafka::Assignor>(choice);
  }
}

// clang-format off
constexpr auto table = std::to_array<Setting>({
  {"format", "1", "The version of the file format", nullptr},
  {"name", "the file's name", "Shown in results",
   [](S s, V v) { s.name = read_name(v); }},
  {"description", "empty", "Shown by `run` and `list`",
   [](S s, V v) { s.description = read_text(v); }},
  {"seed", "1", "Decides every latency and id",
   [](S s, V v) { s.seed = read_integer(v, 0, std::numeric_limits<std::int64_t>::max()); }},
  {"strategy", "none", "A name, or an object with `name` and options", nullptr},
  {"charge", "gateway", "`gateway` is an external call; `database` is a row in the consumer's own database",
   [](S s, V v) { s.charge = read_enum<ChargeKind>(v, "kind of charge"); }},
  {"deadline", "1h", "How long the run may go without progress before it is a stall",
   [](S s, V v) { s.deadline = read_duration(v, 1ms); }},
  {"max_events", "5,000,000 and up", "The run's budget of events. The default adds 200 per order, and 500 per second of timed faults up to 50,000,000",
   [](S s, V v) { s.max_events = read_integer(v, 1, limits::events); }},
  {"script", "empty", "The faults and other steps", nullptr},
  {"expect", "empty", "The results that `check` requires", nullptr},

  {"workload.orders", "none", "The payments, one by one", nullptr},
  {"workload.count", "none", "That many numbered payments, in place of `orders`",
   [](S s, V v) { s.workload.count = static_cast<std::uint32_t>(read_integer(v, 1, limits::orders)); }},
  {"workload.rate", "100", "Numbered payments per second",
   [](S s, V v) { s.workload.rate = read_real(v, 1e-6, 1e9); }},
  {"workload.amount", "1000", "Cents, for each payment that gives none",
   [](S s, V v) { s.workload.amount = Cents{read_count(v)}; }},

  {"topic.name", "payment-events", "The topic",
   [](S s, V v) { s.kafka.topic = read_name(v); }},
  {"topic.partitions", "3", "Its partitions",
   [](S s, V v) { s.kafka.partitions = static_cast<int>(read_integer(v, 1, limits::partitions)); }},
  {"group.name", "payment-consumer-group", "The consumer group",
   [](S s, V v) { s.kafka.group = read_name(v); }},
  {"group.members", "A", "The consumers in the stable group at time 0", read_members},
  {"group.offsets", "start", "`start` has offset 0 committed everywhere; `none` has nothing committed",
   [](S s, V v) { s.kafka.offsets_committed = read_choice(v, "value", spellings("start", "none")) == 0; }},

  {"client.kind", "spring", "`spring` or `java`",
   [](S s, V v) { refuse_unmodelled(v, spellings("librdkafka"));
                  s.kafka.client.kind = read_enum<kafka::ClientKind>(v, "client"); }},
  {"client.ack_mode", "batch", "Spring: `batch`, `record`, `manual`, `manual-immediate`, `count`, `time` or `count-time`",
   [](S s, V v) { s.kafka.client.ack_mode = read_enum<kafka::AckMode>(v, "ack mode"); }},
  {"client.ack_count", "1", "Spring: records between commits in the count modes",
   [](S s, V v) { s.kafka.client.ack_count = read_count(v); }},
  {"client.ack_time", "5s", "Spring: time between commits in the time modes",
   [](S s, V v) { s.kafka.client.ack_time = read_duration(v, 1ms); }},
  {"client.commit", "auto", "Java: `auto`, `sync-record`, `sync-batch`, `async-record`, `async-batch`, `interval` or `before-processing`",
   [](S s, V v) { s.kafka.client.commit = read_enum<kafka::CommitMode>(v, "commit mode"); }},
  {"client.commit_interval", "5s", "Java: time between commits in the `interval` mode",
   [](S s, V v) { s.kafka.client.commit_interval = read_duration(v, 1ms); }},
  {"client.commit_on_revoke", "false", "Java: commit what was handled in `onPartitionsRevoked`",
   [](S s, V v) { s.kafka.client.commit_on_revoke = read_bool(v); }},
  {"client.poll_timeout", "5s", "The argument of `poll()`",
   [](S s, V v) { s.kafka.client.poll_timeout = read_duration(v, 1ms); }},
  {"client.workers", "1", "Threads that handle records; only 1 is modelled",
   [](S /*s*/, V v) { if (read_count(v) != 1) v.refuse("worker pools are not modelled; use 1"); }},
  {"client.processing_time", "0s", "Spent on each record before the handler",
   [](S s, V v) { s.kafka.client.processing_time = read_duration(v); }},
  {"client.rebalance_timeout", "the poll interval", "How long the coordinator waits for a member to rejoin",
   [](S s, V v) { s.kafka.consumer.rebalance_timeout = read_duration(v, 1ms); }},
  {"client.max_attempts", "10", "Attempts at a record that fails, or `unlimited`",
   [](S s, V v) { s.kafka.client.max_attempts = read_count_or(v, "unlimited"); }},
  {"client.backoff", "0s", "The wait between attempts",
   [](S s, V v) { s.kafka.client.backoff = is_word(v, "none") ? 0s : read_duration(v); }},
  {"client.retry", "seek", "`seek` polls between attempts; `in-line` does not",
   [](S s, V v) { s.kafka.client.retry = read_enum<kafka::Retry>(v, "value"); }},
  {"client.on_exhausted", "skip", "After the last attempt: `skip`, `dead-letter` or `stop`",
   [](S s, V v) { s.kafka.client.on_exhausted = read_enum<kafka::OnExhausted>(v, "value"); }},

  {"consumer.session.timeout.ms", "45000", "Silence after which the coordinator evicts a member",
   [](S s, V v) { s.kafka.consumer.session_timeout = read_milliseconds(v, 1ms); }},
  {"consumer.heartbeat.interval.ms", "3000", "Time between heartbeats",
   [](S s, V v) { s.kafka.consumer.heartbeat_interval = read_milliseconds(v, 1ms); }},
  {"consumer.max.poll.interval.ms", "300000", "Time between polls after which a member leaves",
   [](S s, V v) { s.kafka.consumer.max_poll_interval = read_milliseconds(v, 1ms); }},
  {"consumer.max.poll.records", "500", "The most records in one poll",
   [](S s, V v) { s.kafka.consumer.max_poll_records = read_count(v); }},
  {"consumer.enable.auto.commit", "follows the client", "False under Spring; under Java, true for `commit: auto` alone",
   [](S s, V v) { s.kafka.consumer.auto_commit = read_bool(v); }},
  {"consumer.auto.commit.interval.ms", "5000", "Time between auto-commits",
   [](S s, V v) { s.kafka.consumer.auto_commit_interval = read_milliseconds(v, 1ms); }},
  {"consumer.auto.offset.reset", "latest", "Where to start with no committed offset: `latest` or `earliest`",
   [](S s, V v) { refuse_unmodelled(v, spellings("none"));
                  s.kafka.consumer.offset_reset = read_enum<kafka::OffsetReset>(v, "value"); }},
  {"consumer.partition.assignment.strategy", "range", "`range` or `roundrobin`, or their Java class names", read_assignors},
  {"consumer.group.protocol", "classic", "Only `classic` is modelled",
   [](S /*s*/, V v) { refuse_unmodelled(v, spellings("consumer"));
                      read_choice(v, "protocol", spellings("classic")); }},
  {"consumer.fetch.max.wait.ms", "500", "How long the broker holds an empty fetch",
   [](S s, V v) { s.kafka.consumer.fetch_max_wait = read_milliseconds(v, 1ms); }},
  {"consumer.request.timeout.ms", "30000", "The wait for one reply",
   [](S s, V v) { s.kafka.consumer.request_timeout = read_milliseconds(v, 1ms); }},
  {"consumer.default.api.timeout.ms", "60000", "How long `commitSync` keeps trying",
   [](S s, V v) { s.kafka.consumer.api_timeout = read_milliseconds(v, 1ms); }},
  {"consumer.retry.backoff.ms", "100", "The first wait before a retry",
   [](S s, V v) { s.kafka.consumer.retry_backoff = read_milliseconds(v, 1ms); }},
  {"consumer.retry.backoff.max.ms", "1000", "The longest wait before a retry",
   [](S s, V v) { s.kafka.consumer.retry_backoff_max = read_milliseconds(v, 1ms); }},

  {"producer.enable.idempotence", "true", "Whether the broker drops a batch that it has seen",
   [](S s, V v) { s.kafka.producer.idempotent = read_bool(v); }},
  {"producer.retries", "2147483647", "Retries of one batch",
   [](S s, V v) { s.kafka.producer.retries = read_count(v, 0); }},
  {"producer.request.timeout.ms", "30000", "The wait for one reply",
   [](S s, V v) { s.kafka.producer.request_timeout = read_milliseconds(v, 1ms); }},
  {"producer.delivery.timeout.ms", "120000", "Time after which a record is given up",
   [](S s, V v) { s.kafka.producer.delivery_timeout = read_milliseconds(v, 1ms); }},
  {"producer.retry.backoff.ms", "100", "The first wait before a retry",
   [](S s, V v) { s.kafka.producer.retry_backoff = read_milliseconds(v, 1ms); }},
  {"producer.retry.backoff.max.ms", "1000", "The longest wait before a retry",
   [](S s, V v) { s.kafka.producer.retry_backoff_max = read_milliseconds(v, 1ms); }},

  {"broker.count", "1", "Brokers, which lead the partitions in turn",
   [](S s, V v) { s.kafka.broker.count = static_cast<int>(read_integer(v, 1, limits::brokers)); }},
  {"broker.latency", "within 20% of 2ms", "One request and its reply",
   [](S s, V v) { s.kafka.broker.latency = read_latency(v); }},
  {"broker.group.initial.rebalance.delay.ms", "3000", "How long an empty group waits for more members",
   [](S s, V v) { s.kafka.broker.initial_rebalance_delay = read_milliseconds(v); }},
  {"broker.group.min.session.timeout.ms", "6000", "The shortest session timeout that it accepts",
   [](S s, V v) { s.kafka.broker.min_session_timeout = read_milliseconds(v); }},
  {"broker.group.max.session.timeout.ms", "1800000", "The longest session timeout that it accepts",
   [](S s, V v) { s.kafka.broker.max_session_timeout = read_milliseconds(v); }},

  {"redis.latency", "within 20% of 1ms", "One command and its reply",
   [](S s, V v) { s.redis.latency = read_latency(v); }},
  {"redis.timeout", "60s", "The caller's timeout, or `none`",
   [](S s, V v) { s.redis.timeout = read_timeout(v); }},

  {"database.latency", "within 20% of 2ms", "One statement and its reply",
   [](S s, V v) { s.database.latency = read_latency(v); }},
  {"database.timeout", "none", "The caller's socket timeout",
   [](S s, V v) { s.database.timeout = read_timeout(v); }},
  {"database.lock_timeout", "none", "PostgreSQL's `lock_timeout`",
   [](S s, V v) { s.database.lock_timeout = read_timeout(v); }},
  {"database.statement_timeout", "none", "PostgreSQL's `statement_timeout`, which here only a lock wait can reach",
   [](S s, V v) { s.database.statement_timeout = read_timeout(v); }},
  {"database.idle_timeout", "none", "PostgreSQL's `idle_in_transaction_session_timeout`",
   [](S s, V v) { s.database.idle_timeout = read_timeout(v); }},
  {"database.deadlock_timeout", "1s", "PostgreSQL's `deadlock_timeout`",
   [](S s, V v) { s.database.deadlock_timeout = read_duration(v, 1ms); }},
  {"database.pool_size", "10", "Connections for each consumer process",
   [](S s, V v) { s.database.pool_size = read_count(v); }},
  {"database.pool_timeout", "30s", "How long a borrower waits for a connection",
   [](S s, V v) { s.database.pool_timeout = read_duration(v, 1ms); }},

  {"gateway.latency", "within 20% of 200ms", "One charge and its reply",
   [](S s, V v) { s.gateway.latency = read_latency(v); }},
  {"gateway.timeout", "80s", "The caller's timeout, or `none`",
   [](S s, V v) { s.gateway.timeout = read_timeout(v); }},
  {"gateway.key_retention", "24h", "How long it remembers an idempotency key",
   [](S s, V v) { s.gateway.key_retention = read_duration(v, 1ms); }},
});
// clang-format on

}  // namespace

std::span<const Setting> settings() { return table; }

}  // namespace idemsim::harness
