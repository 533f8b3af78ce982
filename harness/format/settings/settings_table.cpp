#include <algorithm>
#include <limits>

#include <fmt/core.h>

#include "harness/format/json/readers.hpp"
#include "harness/format/settings/settings.hpp"
#include "harness/spec/limits.hpp"

namespace idemsim::harness {
namespace settings_table {
namespace {

using namespace std::chrono_literals;
using S = Scenario&;
using V = const Value&;

using Type = Shape::Type;

constexpr auto first_offsets = spellings("start", "none");
constexpr auto remote_assignors = spellings("uniform", "range");
// With librdkafka's other names, in the same order.
constexpr auto offset_resets =
    spellings("latest", "earliest", "none", "largest", "smallest", "error", "end", "beginning");
constexpr auto none = spellings("none");
constexpr auto unlimited = spellings("unlimited");

template <class Enum>
constexpr Shape one_of{Type::words, names<Enum>};
constexpr Shape structured{Type::structured};
constexpr Shape text{Type::text};
constexpr Shape flag{Type::flag};
constexpr Shape count{Type::count};
constexpr Shape count_or_unlimited{Type::count, unlimited};
constexpr Shape count_or_text{Type::count_or_text};
constexpr Shape real{Type::real};
constexpr Shape duration{Type::duration};
constexpr Shape timeout{Type::duration, none};
constexpr Shape milliseconds{Type::milliseconds};
constexpr Shape latency{Type::latency};
constexpr Shape list{Type::list};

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
  const std::vector<Value> listed = read_list(value);
  if (listed.empty()) value.refuse("expected at least one assignor");
  constexpr auto known = spellings("range", "roundrobin", "sticky", "cooperative-sticky");
  constexpr auto aliases = spellings("RangeAssignor", "RoundRobinAssignor", "StickyAssignor",
                                     "CooperativeStickyAssignor", "range", "round-robin");
  constexpr std::string_view package = "org.apache.kafka.clients.consumer.";
  kafka::Assignor& chosen = scenario.kafka.consumer.assignor;
  for (const Value& item : listed) {
    Value name = item;
    if (name.text.starts_with(package)) name.text.erase(0, package.size());
    for (std::size_t alias = 0; alias < aliases.size(); ++alias) {
      if (is_word(name, aliases.at(alias))) name.text = known.at(alias % known.size());
    }
    const auto assignor = static_cast<kafka::Assignor>(read_choice(name, "assignor", known));
    if (&item == &listed.front()) chosen = assignor;
    if (chosen == kafka::Assignor::cooperative_sticky && assignor != chosen)
      chosen = kafka::Assignor::sticky;
  }
}

void read_offset_reset(S scenario, V value) {
  scenario.kafka.consumer.offset_reset =
      static_cast<kafka::OffsetReset>(read_choice(value, "value", offset_resets) % 3);
}

// As redis.conf has it: 1k is 1000 bytes, and 1kb is 1024.
void read_maxmemory(S scenario, V value) {
  constexpr auto suffixes = spellings("", "b", "k", "kb", "m", "mb", "g", "gb");
  constexpr std::array<std::int64_t, 8> bytes{1,         1,       1'000,         1 << 10,
                                              1'000'000, 1 << 20, 1'000'000'000, 1 << 30};
  Value number = value;
  number.text = value.text.substr(0, value.text.find_first_not_of("0123456789"));
  const Value unit = flag_value(value.text.substr(number.text.size()), "");
  const auto found = std::ranges::find_if(
      suffixes, [&unit](std::string_view each) { return is_word(unit, each); });
  if (number.text.empty() || found == suffixes.end())
    value.refuse(R"(expected a whole number of bytes, such as "100mb" or "2gb")");
  const std::int64_t each = bytes.at(static_cast<std::size_t>(found - suffixes.begin()));
  scenario.redis.maxmemory = read_integer(number, 0, (std::int64_t{1} << 50) / each) * each;
}

// clang-format off
constexpr auto table = std::to_array<Setting>({
  {"format", count, "1", "The version of the file format", nullptr},
  {"$schema", text, "none", "Where an editor finds the schema", nullptr},
  {"name", count_or_text, "the file's name", "Shown in results",
   [](S s, V v) { s.name = read_name(v); }},
  {"description", text, "empty", "Shown by `run` and `list`",
   [](S s, V v) { s.description = read_text(v); }},
  {"seed", count, "1", "Decides every latency and id",
   [](S s, V v) { s.seed = read_integer(v, 0, std::numeric_limits<std::int64_t>::max()); }},
  {"strategy", structured, "none", "A name, a Lua file, or an object with `name` and options or `lua`", nullptr},
  {"charge", one_of<ChargeKind>, "gateway", "`gateway` is an external call; `database` is a row in the consumer's own database",
   [](S s, V v) { s.charge = read_enum<ChargeKind>(v, "kind of charge"); }},
  {"deadline", duration, "1h", "How long the run may go without progress before it is a stall",
   [](S s, V v) { s.deadline = read_duration(v, 1ms); }},
  {"max_events", count, "5,000,000 and up", "The run's budget of events. The default adds 200 per order, and 500 per second of timed faults up to 50,000,000",
   [](S s, V v) { s.max_events = read_integer(v, 1, limits::events); }},
  {"tolerance", real, "0", "The share of orders, from 0 to 1, that may be charged more than once without a violation",
   [](S s, V v) { s.tolerance = read_real(v, 0, 1); }},
  {"script", structured, "empty", "The faults and other steps", nullptr},
  {"expect", structured, "empty", "The results that `check` requires", nullptr},

  {"workload.orders", structured, "none", "The payments, one by one", nullptr},
  {"workload.count", count, "none", "That many numbered payments, in place of `orders`",
   [](S s, V v) { s.workload.count = static_cast<std::uint32_t>(read_integer(v, 1, limits::orders)); }},
  {"workload.rate", real, "100", "Numbered payments per second",
   [](S s, V v) { s.workload.rate = read_real(v, 1e-6, 1e9); }},
  {"workload.amount", count, "1000", "Cents, for each payment that gives none",
   [](S s, V v) { s.workload.amount = Cents{read_count(v)}; }},
  {"workload.surges", structured, "none", "Stretches with another rate: a list of `at`, `for` and `rate`", nullptr},
  {"workload.hot_key_share", real, "0", "The share of numbered payments that have one key, and so one partition",
   [](S s, V v) { s.workload.hot_key_share = read_real(v, 0, 1); }},
  {"workload.malformed_share", real, "0", "The share that are poison records",
   [](S s, V v) { s.workload.malformed_share = read_real(v, 0, 1); }},
  {"workload.declined_share", real, "0", "The share that the gateway declines",
   [](S s, V v) { s.workload.declined_share = read_real(v, 0, 1); }},
  {"workload.duplicated_share", real, "0", "The share that the producer sends twice",
   [](S s, V v) { s.workload.duplicated_share = read_real(v, 0, 1); }},
  {"workload.second_payment_share", real, "0", "The share, up to 0.5, that are a second payment for the order before them",
   [](S s, V v) { s.workload.second_payment_share = read_real(v, 0, 0.5); }},

  {"topic.name", count_or_text, "payment-events", "The topic",
   [](S s, V v) { s.kafka.topic = read_name(v); }},
  {"topic.partitions", count, "3", "Its partitions",
   [](S s, V v) { s.kafka.partitions = static_cast<int>(read_integer(v, 1, limits::partitions)); }},
  {"group.name", count_or_text, "payment-consumer-group", "The consumer group",
   [](S s, V v) { s.kafka.group = read_name(v); }},
  {"group.members", list, "A", "The consumers in the stable group at time 0", read_members},
  {"group.offsets", {Type::words, first_offsets}, "start", "`start` has offset 0 committed everywhere; `none` has nothing committed",
   [](S s, V v) { s.kafka.offsets_committed = read_choice(v, "value", first_offsets) == 0; }},

  {"client.kind", one_of<kafka::ClientKind>, "spring", "`spring`, `java` or `librdkafka`",
   [](S s, V v) { s.kafka.client.kind = read_enum<kafka::ClientKind>(v, "client"); }},
  {"client.ack_mode", one_of<kafka::AckMode>, "batch", "Spring: `batch`, `record`, `manual`, `manual-immediate`, `count`, `time` or `count-time`",
   [](S s, V v) { s.kafka.client.ack_mode = read_enum<kafka::AckMode>(v, "ack mode"); }},
  {"client.ack_count", count, "1", "Spring: records between commits in the count modes",
   [](S s, V v) { s.kafka.client.ack_count = read_count(v); }},
  {"client.ack_time", duration, "5s", "Spring: time between commits in the time modes",
   [](S s, V v) { s.kafka.client.ack_time = read_duration(v, 1ms); }},
  {"client.async_acks", flag, "false", "Spring: workers acknowledge in any order, and the gap-free prefix is committed",
   [](S s, V v) { s.kafka.client.async_acks = read_bool(v); }},
  {"client.listener", one_of<kafka::ListenerKind>, "record", "Spring: `record`, or `batch` for a listener that is retried as a whole",
   [](S s, V v) { s.kafka.client.listener = read_enum<kafka::ListenerKind>(v, "listener"); }},
  {"client.commit", one_of<kafka::CommitMode>, "auto", "Not Spring: `auto`, `sync-record`, `sync-batch`, `async-record`, `async-batch`, `interval`, `before-processing`, or `on-read` as in kafka-go",
   [](S s, V v) { s.kafka.client.commit = read_enum<kafka::CommitMode>(v, "commit mode"); }},
  {"client.commit_interval", duration, "5s", "Not Spring: time between commits in the `interval` mode",
   [](S s, V v) { s.kafka.client.commit_interval = read_duration(v, 1ms); }},
  {"client.commit_on_revoke", flag, "false", "Not Spring: commit what was handled in `onPartitionsRevoked`",
   [](S s, V v) { s.kafka.client.commit_on_revoke = read_bool(v); }},
  {"client.rebalance_callback", flag, "false", "librdkafka: with one, a rebalance waits for the next poll",
   [](S s, V v) { s.kafka.client.rebalance_callback = read_bool(v); }},
  {"client.heartbeats", one_of<kafka::Heartbeats>, "background", "Java: `background`, or `between-records` as in KafkaJS",
   [](S s, V v) { s.kafka.client.heartbeats = read_enum<kafka::Heartbeats>(v, "value"); }},
  {"client.poll_timeout", duration, "5s", "The argument of `poll()`",
   [](S s, V v) { s.kafka.client.poll_timeout = read_duration(v, 1ms); }},
  {"client.concurrency", count, "1", "Consumers in each process, which share its database pool",
   [](S s, V v) { s.kafka.client.concurrency = static_cast<int>(read_integer(v, 1, limits::threads)); }},
  {"client.workers", count, "1", "Above 1, each consumer hands its records to that many threads",
   [](S s, V v) { s.kafka.client.workers = static_cast<int>(read_integer(v, 1, limits::threads)); }},
  {"client.drain_on_revoke", flag, "false", "Wait for the workers before giving partitions up",
   [](S s, V v) { s.kafka.client.drain_on_revoke = read_bool(v); }},
  {"client.processing_time", duration, "0s", "Spent on each record before the handler",
   [](S s, V v) { s.kafka.client.processing_time = read_duration(v); }},
  {"client.rebalance_timeout", duration, "the poll interval", "How long the coordinator waits for a member to rejoin",
   [](S s, V v) { s.kafka.consumer.rebalance_timeout = read_duration(v, 1ms); }},
  {"client.max_attempts", count_or_unlimited, "10", "Attempts at a record that fails, or `unlimited`",
   [](S s, V v) { s.kafka.client.max_attempts = read_count_or(v, "unlimited"); }},
  {"client.backoff", timeout, "0s", "The wait between attempts",
   [](S s, V v) { s.kafka.client.backoff = is_word(v, "none") ? 0s : read_duration(v); }},
  {"client.backoff_multiplier", real, "1", "Above 1, each wait is that many times the last",
   [](S s, V v) { s.kafka.client.backoff_multiplier = read_real(v, 1, 100); }},
  {"client.backoff_max", duration, "30s", "The longest such wait",
   [](S s, V v) { s.kafka.client.backoff_max = read_duration(v, 1ms); }},
  {"client.retry", one_of<kafka::Retry>, "seek", "`seek` polls between attempts; `in-line` does not",
   [](S s, V v) { s.kafka.client.retry = read_enum<kafka::Retry>(v, "value"); }},
  {"client.on_exhausted", one_of<kafka::OnExhausted>, "skip", "After the last attempt: `skip`, `dead-letter`, `stop`, or `move-on` with no ack and no seek",
   [](S s, V v) { s.kafka.client.on_exhausted = read_enum<kafka::OnExhausted>(v, "value"); }},

  {"consumer.session.timeout.ms", milliseconds, "45000", "Silence after which the coordinator evicts a member",
   [](S s, V v) { s.kafka.consumer.session_timeout = read_milliseconds(v, 1ms); }},
  {"consumer.heartbeat.interval.ms", milliseconds, "3000", "Time between heartbeats",
   [](S s, V v) { s.kafka.consumer.heartbeat_interval = read_milliseconds(v, 1ms); }},
  {"consumer.max.poll.interval.ms", milliseconds, "300000", "Time between polls after which a member leaves",
   [](S s, V v) { s.kafka.consumer.max_poll_interval = read_milliseconds(v, 1ms); }},
  {"consumer.max.poll.records", count, "500", "The most records in one poll",
   [](S s, V v) { s.kafka.consumer.max_poll_records = read_count(v); }},
  {"consumer.enable.auto.commit", flag, "follows the client", "False under Spring; otherwise true for `commit: auto` alone",
   [](S s, V v) { s.kafka.consumer.auto_commit = read_bool(v); }},
  {"consumer.auto.commit.interval.ms", milliseconds, "5000", "Time between auto-commits",
   [](S s, V v) { s.kafka.consumer.auto_commit_interval = read_milliseconds(v, 1ms); }},
  {"consumer.enable.auto.offset.store", flag, "true", "librdkafka: store an offset on delivery; false stores it after the handler",
   [](S s, V v) { s.kafka.consumer.auto_offset_store = read_bool(v); }},
  {"consumer.auto.offset.reset", {Type::words, offset_resets}, "latest", "With no valid offset: `latest`, `earliest`, or `none` to stop",
   read_offset_reset},
  {"consumer.partition.assignment.strategy", list, "range", "`range`, `roundrobin`, `sticky` or `cooperative-sticky`, or their Java class names", read_assignors},
  {"consumer.group.protocol", one_of<kafka::GroupProtocol>, "classic", "`classic`, or `consumer` for KIP-848",
   [](S s, V v) { s.kafka.consumer.protocol = read_enum<kafka::GroupProtocol>(v, "protocol"); }},
  {"consumer.group.remote.assignor", {Type::words, remote_assignors}, "uniform", "KIP-848: `uniform` or `range`",
   [](S s, V v) { s.kafka.consumer.assignor = read_choice(v, "assignor", remote_assignors) == 0 ? kafka::Assignor::uniform : kafka::Assignor::range; }},
  {"consumer.group.instance.id", count_or_text, "none", "Any text makes members static, each under its own name",
   [](S s, V v) { s.kafka.consumer.is_static = !read_name(v).empty() && !is_word(v, "none"); }},
  {"consumer.fetch.max.wait.ms", milliseconds, "500", "How long the broker holds an empty fetch",
   [](S s, V v) { s.kafka.consumer.fetch_max_wait = read_milliseconds(v, 1ms); }},
  {"consumer.request.timeout.ms", milliseconds, "30000", "The wait for one reply",
   [](S s, V v) { s.kafka.consumer.request_timeout = read_milliseconds(v, 1ms); }},
  {"consumer.default.api.timeout.ms", milliseconds, "60000", "How long `commitSync` keeps trying",
   [](S s, V v) { s.kafka.consumer.api_timeout = read_milliseconds(v, 1ms); }},
  {"consumer.retry.backoff.ms", milliseconds, "100", "The first wait before a retry",
   [](S s, V v) { s.kafka.consumer.retry_backoff = read_milliseconds(v, 1ms); }},
  {"consumer.retry.backoff.max.ms", milliseconds, "1000", "The longest wait before a retry",
   [](S s, V v) { s.kafka.consumer.retry_backoff_max = read_milliseconds(v, 1ms); }},

  {"producer.enable.idempotence", flag, "true", "Whether the broker drops a batch that it has seen",
   [](S s, V v) { s.kafka.producer.idempotent = read_bool(v); }},
  {"producer.acks", count_or_text, "all", "Only `all` is modelled",
   [](S /*s*/, V v) { if (!is_word(v, "all") && v.text != "-1") v.refuse("only acks=all is modelled"); }},
  {"producer.retries", count, "2147483647", "Retries of one batch",
   [](S s, V v) { s.kafka.producer.retries = read_count(v, 0); }},
  {"producer.request.timeout.ms", milliseconds, "30000", "The wait for one reply",
   [](S s, V v) { s.kafka.producer.request_timeout = read_milliseconds(v, 1ms); }},
  {"producer.delivery.timeout.ms", milliseconds, "120000", "Time after which a record is given up",
   [](S s, V v) { s.kafka.producer.delivery_timeout = read_milliseconds(v, 1ms); }},
  {"producer.retry.backoff.ms", milliseconds, "100", "The first wait before a retry",
   [](S s, V v) { s.kafka.producer.retry_backoff = read_milliseconds(v, 1ms); }},
  {"producer.retry.backoff.max.ms", milliseconds, "1000", "The longest wait before a retry",
   [](S s, V v) { s.kafka.producer.retry_backoff_max = read_milliseconds(v, 1ms); }},

  {"broker.count", count, "1", "Brokers, which lead the partitions in turn",
   [](S s, V v) { s.kafka.broker.count = static_cast<int>(read_integer(v, 1, limits::brokers)); }},
  {"broker.latency", latency, "within 20% of 2ms", "One request and its reply",
   [](S s, V v) { s.kafka.broker.latency = read_latency(v); }},
  {"broker.group.initial.rebalance.delay.ms", milliseconds, "3000", "How long an empty group waits for more members",
   [](S s, V v) { s.kafka.broker.initial_rebalance_delay = read_milliseconds(v); }},
  {"broker.group.min.session.timeout.ms", milliseconds, "6000", "The shortest session timeout that it accepts",
   [](S s, V v) { s.kafka.broker.min_session_timeout = read_milliseconds(v); }},
  {"broker.group.max.session.timeout.ms", milliseconds, "1800000", "The longest session timeout that it accepts",
   [](S s, V v) { s.kafka.broker.max_session_timeout = read_milliseconds(v); }},
  {"broker.group.consumer.session.timeout.ms", milliseconds, "45000", "KIP-848: every member's session timeout",
   [](S s, V v) { s.kafka.broker.consumer_session_timeout = read_milliseconds(v, 1ms); }},
  {"broker.group.consumer.heartbeat.interval.ms", milliseconds, "5000", "KIP-848: time between heartbeats",
   [](S s, V v) { s.kafka.broker.consumer_heartbeat_interval = read_milliseconds(v, 1ms); }},
  {"broker.log.retention.ms", milliseconds, "604800000", "The age at which a record is deleted",
   [](S s, V v) { s.kafka.broker.log_retention = read_milliseconds(v, 1ms); }},
  {"broker.log.retention.check.interval.ms", milliseconds, "300000", "How often that is looked at",
   [](S s, V v) { s.kafka.broker.log_retention_check = read_milliseconds(v, 1ms); }},
  {"broker.offsets.retention.check.interval.ms", milliseconds, "600000", "How often offsets are looked at for expiry",
   [](S s, V v) { s.kafka.broker.offsets_retention_check = read_milliseconds(v, 1ms); }},
  {"broker.broker.session.timeout.ms", milliseconds, "9000", "From the crash of a broker to the election of another",
   [](S s, V v) { s.kafka.broker.election_delay = read_milliseconds(v, 1ms); }},
  {"broker.offsets.retention.minutes", count, "10080", "How long an empty group's offsets are kept",
   [](S s, V v) { s.kafka.broker.offsets_retention = std::chrono::minutes(read_integer(v, 1, limits::duration / 1min)); }},
  {"broker.replication_delay", duration, "0s", "From an append to its acknowledgement",
   [](S s, V v) { s.kafka.broker.replication_delay = read_duration(v); }},

  {"redis.latency", latency, "within 20% of 1ms", "One command and its reply",
   [](S s, V v) { s.redis.latency = read_latency(v); }},
  {"redis.client", one_of<redis::ClientKind>, "lettuce", "`lettuce` or `jedis`",
   [](S s, V v) { s.redis.client = read_enum<redis::ClientKind>(v, "client"); }},
  {"redis.timeout", timeout, "60s; 2s for Jedis", "The caller's timeout, or `none`",
   [](S s, V v) { s.redis.timeout = read_timeout(v); }},
  {"redis.maxmemory", count_or_text, "0", "The memory limit, such as `100mb`; 0 is none",
   read_maxmemory},
  {"redis.maxmemory_policy", one_of<redis::Eviction>, "noeviction", "`noeviction`, `allkeys-lru`, `volatile-lru`, `allkeys-random`, `volatile-random` or `volatile-ttl`",
   [](S s, V v) { refuse_unmodelled(v, spellings("allkeys-lfu", "volatile-lfu"));
                  s.redis.eviction = read_enum<redis::Eviction>(v, "policy"); }},
  {"redis.persistence", one_of<redis::Persistence>, "snapshots", "What a `restart` finds: `none`, `snapshots` or `aof`",
   [](S s, V v) { s.redis.persistence = read_enum<redis::Persistence>(v, "value"); }},

  {"database.latency", latency, "within 20% of 2ms", "One statement and its reply",
   [](S s, V v) { s.database.latency = read_latency(v); }},
  {"database.timeout", timeout, "none", "The caller's socket timeout",
   [](S s, V v) { s.database.timeout = read_timeout(v); }},
  {"database.lock_timeout", timeout, "none", "PostgreSQL's `lock_timeout`",
   [](S s, V v) { s.database.lock_timeout = read_timeout(v); }},
  {"database.statement_timeout", timeout, "none", "PostgreSQL's `statement_timeout`, which a wait for a lock or the disk can reach",
   [](S s, V v) { s.database.statement_timeout = read_timeout(v); }},
  {"database.idle_timeout", timeout, "none", "PostgreSQL's `idle_in_transaction_session_timeout`",
   [](S s, V v) { s.database.idle_timeout = read_timeout(v); }},
  {"database.deadlock_timeout", duration, "1s", "PostgreSQL's `deadlock_timeout`",
   [](S s, V v) { s.database.deadlock_timeout = read_duration(v, 1ms); }},
  {"database.iops", count_or_unlimited, "unlimited", "Statements per second, beyond which they queue",
   [](S s, V v) { s.database.iops = read_count_or(v, "unlimited"); }},
  {"database.retention", timeout, "none", "The age at which deduplication rows are purged",
   [](S s, V v) { s.database.retention = read_timeout(v); }},
  {"database.keepalive", duration, "7875s", "How long a vanished host's locks last",
   [](S s, V v) { s.database.keepalive = read_duration(v, 1ms); }},
  {"database.pool_size", count, "10", "Connections for each consumer process",
   [](S s, V v) { s.database.pool_size = read_count(v); }},
  {"database.pool_timeout", duration, "30s", "How long a borrower waits for a connection",
   [](S s, V v) { s.database.pool_timeout = read_duration(v, 1ms); }},

  {"gateway.latency", latency, "within 20% of 200ms", "One charge and its reply",
   [](S s, V v) { s.gateway.latency = read_latency(v); }},
  {"gateway.timeout", timeout, "80s", "The caller's timeout, or `none`",
   [](S s, V v) { s.gateway.timeout = read_timeout(v); }},
  {"gateway.key_retention", duration, "24h", "How long it remembers an idempotency key",
   [](S s, V v) { s.gateway.key_retention = read_duration(v, 1ms); }},
  {"gateway.stores_errors", flag, "true", "Whether a key that met a `server-error` always gets it again",
   [](S s, V v) { s.gateway.stores_errors = read_bool(v); }},
  {"gateway.compares_payloads", flag, "true", "Whether a key that comes back with another order or amount is refused",
   [](S s, V v) { s.gateway.compares_payloads = read_bool(v); }},
});
// clang-format on

}  // namespace
}  // namespace settings_table

std::span<const Setting> settings() { return settings_table::table; }

}  // namespace idemsim::harness
