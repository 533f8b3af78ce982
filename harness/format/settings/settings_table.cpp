// One row for each setting: its name, its type, its default, its description and how to read it.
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
// Java's three names, followed by librdkafka's aliases for them in the same order.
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

// Every member has the same list, so the group chooses its first assignor. Rebalances are eager
// unless every listed assignor is cooperative.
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

void read_acks(S scenario, V value) {
  scenario.kafka.producer.waits_for_replicas = is_word(value, "all") || value.text == "-1";
  if (!scenario.kafka.producer.waits_for_replicas && value.text != "1")
    value.refuse("only acks=all and acks=1 are modelled");
}

void read_kept_tables(S scenario, V value) {
  scenario.database.kept_tables.clear();
  for (const Value& table : read_list(value))
    scenario.database.kept_tables.push_back(read_name(table));
}

// The units are those of redis.conf: 1k is 1000 bytes, and 1kb is 1024.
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
  {"$schema", text, "none", "The path or URL of the JSON schema, for editors", nullptr},
  {"name", count_or_text, "the file's name", "The scenario's name in results",
   [](S s, V v) { s.name = read_name(v); }},
  {"description", text, "empty", "One line about the scenario, which `run` and `list` show",
   [](S s, V v) { s.description = read_text(v); }},
  {"seed", count, "1", "The random seed, which decides every latency and generated id",
   [](S s, V v) { s.seed = read_integer(v, 0, std::numeric_limits<std::int64_t>::max()); }},
  {"strategy", structured, "none", "The handler: a built-in strategy's name, the path of a Lua file, or an object with `name` and either options or `lua`", nullptr},
  {"charge", one_of<ChargeKind>, "gateway", "`gateway` is an external call; `database` is a row in the consumer's own database; with `none`, only effects and invariants are judged",
   [](S s, V v) { s.charge = read_enum<ChargeKind>(v, "kind of charge"); }},
  {"deadline", duration, "1h", "A run that makes no progress for this long is reported as a stall",
   [](S s, V v) { s.deadline = read_duration(v, 1ms); }},
  {"max_events", count, "5,000,000 and up", "A run stops as inconclusive after this many simulated events. The default grows by 200 per order, and by 500 per second of timed faults up to 50,000,000",
   [](S s, V v) { s.max_events = read_integer(v, 1, limits::events); }},
  {"tolerance", real, "0", "The share of orders, from 0 to 1, that may be charged more than once without a violation",
   [](S s, V v) { s.tolerance = read_real(v, 0, 1); }},
  {"topics", structured, "none", "Further topics that handlers send to: a list of names, or of objects with `name` and `partitions`", nullptr},
  {"applications", structured, "none", "Further services by name, each with its `strategy`, and the `topic` or `table` that it reads", nullptr},
  {"effects", structured, "none", "How often each named effect or output topic may happen for an order: `exactly-once`, `at-least-once`, `at-most-once` or `any`", nullptr},
  {"script", structured, "empty", "The faults to inject, and other steps such as starting a consumer", nullptr},
  {"expect", structured, "empty", "The results that `check` requires", nullptr},

  {"service.file", text, "none", "In a finding from a real service, its service file. Such a finding is never simulated", nullptr},
  {"service.settle", duration, "2s", "How long that service must be idle before a replay of the finding ends", nullptr},
  {"service.cases", structured, "empty", "The cases of the search that the finding stands for, which `verify --accept` accepts", nullptr},

  {"workload.orders", structured, "none", "A list of the payments to produce", nullptr},
  {"workload.count", count, "none", "The number of payments to generate, as an alternative to `orders`",
   [](S s, V v) { s.workload.count = static_cast<std::uint32_t>(read_integer(v, 1, limits::orders)); }},
  {"workload.rate", real, "100", "How many generated payments are produced per second",
   [](S s, V v) { s.workload.rate = read_real(v, 1e-6, 1e9); }},
  {"workload.amount", count, "1000", "The amount in cents of each payment that has no `amount` of its own",
   [](S s, V v) { s.workload.amount = Cents{read_count(v)}; }},
  {"workload.surges", structured, "none", "Periods with a different rate: a list of objects with `at`, `for` and `rate`", nullptr},
  {"workload.hot_key_share", real, "0", "The share of generated payments that have the same record key, and so go to the same partition",
   [](S s, V v) { s.workload.hot_key_share = read_real(v, 0, 1); }},
  {"workload.malformed_share", real, "0", "The share of generated payments that cannot be deserialized (poison records)",
   [](S s, V v) { s.workload.malformed_share = read_real(v, 0, 1); }},
  {"workload.declined_share", real, "0", "The share of generated payments that the gateway declines",
   [](S s, V v) { s.workload.declined_share = read_real(v, 0, 1); }},
  {"workload.duplicated_share", real, "0", "The share of generated payments that the producer sends twice",
   [](S s, V v) { s.workload.duplicated_share = read_real(v, 0, 1); }},
  {"workload.second_payment_share", real, "0", "The share of generated payments, up to 0.5, that are a second valid payment for the previous order",
   [](S s, V v) { s.workload.second_payment_share = read_real(v, 0, 0.5); }},

  {"topic.name", count_or_text, "payment-events", "The name of the topic",
   [](S s, V v) { s.kafka.topic = read_name(v); }},
  {"topic.partitions", count, "3", "The number of partitions in the topic",
   [](S s, V v) { s.kafka.partitions = static_cast<int>(read_integer(v, 1, limits::partitions)); }},
  {"group.name", count_or_text, "payment-consumer-group", "The consumer group's `group.id`",
   [](S s, V v) { s.kafka.group = read_name(v); }},
  {"group.members", list, "A", "The names of the consumers that are already in the group when the run starts", read_members},
  {"group.offsets", {Type::words, first_offsets}, "start", "With `start`, the group has committed offset 0 for every partition. With `none`, it has no committed offsets",
   [](S s, V v) { s.kafka.offsets_committed = read_choice(v, "value", first_offsets) == 0; }},

  {"client.kind", one_of<kafka::ClientKind>, "spring", "The Kafka client to simulate: `spring`, `java` or `librdkafka`",
   [](S s, V v) { s.kafka.client.kind = read_enum<kafka::ClientKind>(v, "client"); }},
  {"client.ack_mode", one_of<kafka::AckMode>, "batch", "Spring only. The container's AckMode: `batch`, `record`, `manual`, `manual-immediate`, `count`, `time` or `count-time`",
   [](S s, V v) { s.kafka.client.ack_mode = read_enum<kafka::AckMode>(v, "ack mode"); }},
  {"client.ack_count", count, "1", "Spring only. The number of records between commits in the ack modes `count` and `count-time`",
   [](S s, V v) { s.kafka.client.ack_count = read_count(v); }},
  {"client.ack_time", duration, "5s", "Spring only. The time between commits in the ack modes `time` and `count-time`",
   [](S s, V v) { s.kafka.client.ack_time = read_duration(v, 1ms); }},
  {"client.async_acks", flag, "false", "Spring only. Workers may acknowledge in any order, and an offset is committed once all earlier records are acknowledged. The consumer is paused until its whole poll is acknowledged",
   [](S s, V v) { s.kafka.client.async_acks = read_bool(v); }},
  {"client.listener", one_of<kafka::ListenerKind>, "record", "Spring only. `record` for a record listener, or `batch` for a batch listener, whose whole batch is retried after an error",
   [](S s, V v) { s.kafka.client.listener = read_enum<kafka::ListenerKind>(v, "listener"); }},
  {"client.commit", one_of<kafka::CommitMode>, "auto", "Java and librdkafka only. When the poll loop commits: `auto`, `sync-record`, `sync-batch`, `async-record`, `async-batch`, `interval`, `before-processing`, or `on-read` as in kafka-go",
   [](S s, V v) { s.kafka.client.commit = read_enum<kafka::CommitMode>(v, "commit mode"); }},
  {"client.commit_interval", duration, "5s", "Java and librdkafka only. The time between commits when `client.commit` is `interval`",
   [](S s, V v) { s.kafka.client.commit_interval = read_duration(v, 1ms); }},
  {"client.commit_on_revoke", flag, "false", "Java and librdkafka only. Whether `onPartitionsRevoked` commits the records that were handled",
   [](S s, V v) { s.kafka.client.commit_on_revoke = read_bool(v); }},
  {"client.rebalance_callback", flag, "false", "librdkafka only. Whether the application has a rebalance callback, which makes a rebalance wait for the next poll",
   [](S s, V v) { s.kafka.client.rebalance_callback = read_bool(v); }},
  {"client.heartbeats", one_of<kafka::Heartbeats>, "background", "Java only. Heartbeats are sent from a `background` thread, or only `between-records` as in KafkaJS",
   [](S s, V v) { s.kafka.client.heartbeats = read_enum<kafka::Heartbeats>(v, "value"); }},
  {"client.poll_timeout", duration, "5s", "The timeout that is passed to `poll()`",
   [](S s, V v) { s.kafka.client.poll_timeout = read_duration(v, 1ms); }},
  {"client.concurrency", count, "1", "The number of Kafka consumers in each process. They share the process's database pool",
   [](S s, V v) { s.kafka.client.concurrency = static_cast<int>(read_integer(v, 1, limits::threads)); }},
  {"client.workers", count, "1", "If this is above 1, each consumer hands its records to this many worker threads",
   [](S s, V v) { s.kafka.client.workers = static_cast<int>(read_integer(v, 1, limits::threads)); }},
  {"client.drain_on_revoke", flag, "false", "Whether a consumer waits for its workers to finish before it gives up its partitions",
   [](S s, V v) { s.kafka.client.drain_on_revoke = read_bool(v); }},
  {"client.drain_workers", flag, "true", "Whether the application waits for its workers at shutdown. If it does not, the process exits with their records unfinished",
   [](S s, V v) { s.kafka.client.drain_workers = read_bool(v); }},
  {"client.shutdown_timeout", timeout, "30s", "Spring only. How long the application waits for its consumers after SIGTERM before it exits without committing (`spring.lifecycle.timeout-per-shutdown-phase`), or `none`",
   [](S s, V v) { s.kafka.client.shutdown_timeout = is_word(v, "none") ? Timeout() : Timeout(read_duration(v)); }},
  {"client.deserializer_throws", flag, "false", "Spring and Java only. Whether a malformed record makes every `poll()` throw, as with a JSON deserializer that is not wrapped in `ErrorHandlingDeserializer`. If false, the error policy applies to the record",
   [](S s, V v) { s.kafka.client.deserializer_throws = read_bool(v); }},
  {"client.start_up_time", latency, "0s", "The time from the start of a process until it creates its consumers. `live` ignores it, since a real process takes its own time",
   [](S s, V v) { s.kafka.client.start_up_time = read_latency(v); }},
  {"client.processing_time", duration, "0s", "The time spent on each record before the handler is called",
   [](S s, V v) { s.kafka.client.processing_time = read_duration(v); }},
  {"client.rebalance_timeout", duration, "the poll interval", "How long the coordinator waits for a member to rejoin",
   [](S s, V v) { s.kafka.consumer.rebalance_timeout = read_duration(v, 1ms); }},
  {"client.max_attempts", count_or_unlimited, "10", "How many times a failing record is tried, or `unlimited`",
   [](S s, V v) { s.kafka.client.max_attempts = read_count_or(v, "unlimited"); }},
  {"client.backoff", timeout, "0s", "The wait before a failed record is tried again",
   [](S s, V v) { s.kafka.client.backoff = is_word(v, "none") ? 0s : read_duration(v); }},
  {"client.backoff_multiplier", real, "1", "Each wait between attempts is this many times as long as the previous one",
   [](S s, V v) { s.kafka.client.backoff_multiplier = read_real(v, 1, 100); }},
  {"client.backoff_max", duration, "30s", "The longest wait that `backoff_multiplier` can lead to",
   [](S s, V v) { s.kafka.client.backoff_max = read_duration(v, 1ms); }},
  {"client.retry", one_of<kafka::Retry>, "seek", "`seek` seeks back to the failed record and polls again. `in-line` retries without polling. `topics` is Spring's retry topics, whose defaults are 3 attempts 1 s apart and then `dead-letter`",
   [](S s, V v) { s.kafka.client.retry = read_enum<kafka::Retry>(v, "value"); }},
  {"client.retry_topic_suffix", one_of<kafka::RetryTopicSuffix>, "delay", "What ends the names of retry topics whose delays differ: the `delay` in milliseconds, as with `@RetryableTopic`, or the `index`, as with `spring.kafka.retry.topic.enabled`",
   [](S s, V v) { s.kafka.client.retry_topic_suffix = read_enum<kafka::RetryTopicSuffix>(v, "value"); }},
  {"client.on_exhausted", one_of<kafka::OnExhausted>, "skip", "What happens after the last attempt fails: `skip` the record, send it to the `dead-letter` topic, `stop` the consumer, or `move-on` without acknowledging or seeking",
   [](S s, V v) { s.kafka.client.on_exhausted = read_enum<kafka::OnExhausted>(v, "value"); }},
  {"client.commits_first", one_of<kafka::FirstCommit>, "database", "In a Kafka transaction: whether the handler's `database` transaction commits first, as with `@Transactional` on the listener, or `kafka` does",
   [](S s, V v) { s.kafka.client.commits_first = read_enum<kafka::FirstCommit>(v, "value"); }},
  {"client.error_handler_in_transaction", flag, "the more dangerous", "In a Kafka transaction: true if the error policy is a `DefaultErrorHandler` bean, which runs inside the open transaction, and false if it is a `DefaultAfterRollbackProcessor`. The default is true if the policy is not Spring's default, and the listener takes batches or stops when fenced",
   [](S s, V v) { s.kafka.client.error_handler_in_transaction = read_bool(v); }},
  {"client.stop_when_fenced", flag, "false", "In a Kafka transaction: Spring's `stopContainerWhenFenced`",
   [](S s, V v) { s.kafka.client.stops_when_fenced = read_bool(v); }},

  {"consumer.session.timeout.ms", milliseconds, "45000", "The coordinator removes a member that sends no heartbeat for this long",
   [](S s, V v) { s.kafka.consumer.session_timeout = read_milliseconds(v, 1ms); }},
  {"consumer.heartbeat.interval.ms", milliseconds, "3000", "Time between heartbeats",
   [](S s, V v) { s.kafka.consumer.heartbeat_interval = read_milliseconds(v, 1ms); }},
  {"consumer.max.poll.interval.ms", milliseconds, "300000", "A member leaves the group if it does not call `poll()` for this long",
   [](S s, V v) { s.kafka.consumer.max_poll_interval = read_milliseconds(v, 1ms); }},
  {"consumer.max.poll.records", count, "500", "The maximum number of records that one `poll()` returns",
   [](S s, V v) { s.kafka.consumer.max_poll_records = read_count(v); }},
  {"consumer.enable.auto.commit", flag, "follows the client", "Whether the client commits on a timer. The default is false under Spring; for other clients it is true only when `client.commit` is `auto`",
   [](S s, V v) { s.kafka.consumer.auto_commit = read_bool(v); }},
  {"consumer.auto.commit.interval.ms", milliseconds, "5000", "Time between auto-commits",
   [](S s, V v) { s.kafka.consumer.auto_commit_interval = read_milliseconds(v, 1ms); }},
  {"consumer.enable.auto.offset.store", flag, "true", "librdkafka only. If true, an offset is stored for commit when its record is delivered. If false, it is stored after the handler",
   [](S s, V v) { s.kafka.consumer.auto_offset_store = read_bool(v); }},
  {"consumer.auto.offset.reset", {Type::words, offset_resets}, "latest", "Where to start when there is no valid committed offset: `latest`, `earliest`, or `none`, which stops the consumer",
   read_offset_reset},
  {"consumer.partition.assignment.strategy", list, "range", "`range`, `roundrobin`, `sticky` or `cooperative-sticky`, or their Java class names", read_assignors},
  {"consumer.group.protocol", one_of<kafka::GroupProtocol>, "classic", "`classic`, or `consumer` for KIP-848",
   [](S s, V v) { s.kafka.consumer.protocol = read_enum<kafka::GroupProtocol>(v, "protocol"); }},
  {"consumer.group.remote.assignor", {Type::words, remote_assignors}, "uniform", "The broker's assignor when `group.protocol` is `consumer`: `uniform` or `range`",
   [](S s, V v) { s.kafka.consumer.assignor = read_choice(v, "assignor", remote_assignors) == 0 ? kafka::Assignor::uniform : kafka::Assignor::range; }},
  {"consumer.group.instance.id", count_or_text, "none", "Any value turns on static membership. Each member then uses its own name as its instance id",
   [](S s, V v) { s.kafka.consumer.is_static = !read_name(v).empty() && !is_word(v, "none"); }},
  {"consumer.isolation.level", one_of<kafka::Isolation>, "read_uncommitted; read_committed for librdkafka", "With `read_committed`, the consumer waits for open transactions, and skips the records of aborted ones",
   [](S s, V v) { s.kafka.consumer.isolation = read_enum<kafka::Isolation>(v, "isolation level"); }},
  {"consumer.fetch.max.wait.ms", milliseconds, "500", "How long the broker waits for records before it answers a fetch with none",
   [](S s, V v) { s.kafka.consumer.fetch_max_wait = read_milliseconds(v, 1ms); }},
  {"consumer.request.timeout.ms", milliseconds, "30000", "How long the consumer waits for the reply to a request",
   [](S s, V v) { s.kafka.consumer.request_timeout = read_milliseconds(v, 1ms); }},
  {"consumer.default.api.timeout.ms", milliseconds, "60000", "How long Java's `commitSync` keeps trying",
   [](S s, V v) { s.kafka.consumer.api_timeout = read_milliseconds(v, 1ms); }},
  {"consumer.retry.backoff.ms", milliseconds, "100", "The first wait before a retry",
   [](S s, V v) { s.kafka.consumer.retry_backoff = read_milliseconds(v, 1ms); }},
  {"consumer.retry.backoff.max.ms", milliseconds, "1000", "The longest wait before a retry",
   [](S s, V v) { s.kafka.consumer.retry_backoff_max = read_milliseconds(v, 1ms); }},

  {"producer.enable.idempotence", flag, "true", "Whether the broker discards a retried batch that it has already written",
   [](S s, V v) { s.kafka.producer.idempotent = read_bool(v); }},
  {"producer.acks", count_or_text, "all", "`all`, or `1`, with which the leader acknowledges a record before its followers have it",
   read_acks},
  {"producer.transactional.id", count_or_text, "none", "Spring only. Any value, like a `transaction-id-prefix`, runs the listener in a Kafka transaction",
   [](S s, V v) { s.kafka.producer.transactional = !read_name(v).empty() && !is_word(v, "none"); }},
  {"producer.shared_transactional_id", flag, "false", "Whether every instance has the same `transaction-id-prefix`, as with a literal one in a configuration file. The instances then fence each other's producers",
   [](S s, V v) { s.kafka.producer.shared_transactional_id = read_bool(v); }},
  {"producer.transaction.timeout.ms", milliseconds, "60000", "The coordinator aborts a transaction this long after its first record or offset",
   [](S s, V v) { s.kafka.producer.transaction_timeout = read_milliseconds(v, 1ms); }},
  {"producer.max.block.ms", milliseconds, "60000", "How long a call such as `commitTransaction()` waits for the coordinator",
   [](S s, V v) { s.kafka.producer.max_block = read_milliseconds(v, 1ms); }},
  {"producer.retries", count, "2147483647", "How many times the producer retries a batch",
   [](S s, V v) { s.kafka.producer.retries = read_count(v, 0); }},
  {"producer.request.timeout.ms", milliseconds, "30000", "How long the producer waits for the reply to a request",
   [](S s, V v) { s.kafka.producer.request_timeout = read_milliseconds(v, 1ms); }},
  {"producer.delivery.timeout.ms", milliseconds, "120000", "How long the producer tries to deliver a record before it gives up",
   [](S s, V v) { s.kafka.producer.delivery_timeout = read_milliseconds(v, 1ms); }},
  {"producer.retry.backoff.ms", milliseconds, "100", "The first wait before a retry",
   [](S s, V v) { s.kafka.producer.retry_backoff = read_milliseconds(v, 1ms); }},
  {"producer.retry.backoff.max.ms", milliseconds, "1000", "The longest wait before a retry",
   [](S s, V v) { s.kafka.producer.retry_backoff_max = read_milliseconds(v, 1ms); }},

  {"broker.count", count, "1", "The number of brokers. Partition leaders are spread over them round-robin",
   [](S s, V v) { s.kafka.broker.count = static_cast<int>(read_integer(v, 1, limits::brokers)); }},
  {"broker.latency", latency, "within 20% of 2ms", "The round-trip time of a request to a broker",
   [](S s, V v) { s.kafka.broker.latency = read_latency(v); }},
  {"broker.group.initial.rebalance.delay.ms", milliseconds, "3000", "How long an empty group waits for more members",
   [](S s, V v) { s.kafka.broker.initial_rebalance_delay = read_milliseconds(v); }},
  {"broker.group.min.session.timeout.ms", milliseconds, "6000", "The shortest session timeout that the broker accepts",
   [](S s, V v) { s.kafka.broker.min_session_timeout = read_milliseconds(v); }},
  {"broker.group.max.session.timeout.ms", milliseconds, "1800000", "The longest session timeout that the broker accepts",
   [](S s, V v) { s.kafka.broker.max_session_timeout = read_milliseconds(v); }},
  {"broker.group.consumer.session.timeout.ms", milliseconds, "45000", "Every member's session timeout when `group.protocol` is `consumer`",
   [](S s, V v) { s.kafka.broker.consumer_session_timeout = read_milliseconds(v, 1ms); }},
  {"broker.group.consumer.heartbeat.interval.ms", milliseconds, "5000", "The time between heartbeats when `group.protocol` is `consumer`",
   [](S s, V v) { s.kafka.broker.consumer_heartbeat_interval = read_milliseconds(v, 1ms); }},
  {"broker.accepts_older_epochs", flag, "false", "When `group.protocol` is `consumer`, whether a commit with an older member epoch is accepted for a partition that the member still owns (KIP-1251). Kafka 4.2 and earlier refuse such a commit",
   [](S s, V v) { s.kafka.broker.accepts_older_epochs = read_bool(v); }},
  {"broker.log.retention.ms", milliseconds, "604800000", "The age at which a record is deleted",
   [](S s, V v) { s.kafka.broker.log_retention = read_milliseconds(v, 1ms); }},
  {"broker.log.retention.check.interval.ms", milliseconds, "300000", "How often the broker checks for records to delete",
   [](S s, V v) { s.kafka.broker.log_retention_check = read_milliseconds(v, 1ms); }},
  {"broker.offsets.retention.check.interval.ms", milliseconds, "600000", "How often the broker checks for expired offsets",
   [](S s, V v) { s.kafka.broker.offsets_retention_check = read_milliseconds(v, 1ms); }},
  {"broker.broker.session.timeout.ms", milliseconds, "9000", "The time from a broker's crash until another broker takes over its partitions",
   [](S s, V v) { s.kafka.broker.election_delay = read_milliseconds(v, 1ms); }},
  {"broker.offsets.retention.minutes", count, "10080", "How long an empty group's offsets are kept",
   [](S s, V v) { s.kafka.broker.offsets_retention = std::chrono::minutes(read_integer(v, 1, limits::duration / 1min)); }},
  {"broker.transaction.max.timeout.ms", milliseconds, "900000", "The longest transaction timeout that the broker accepts",
   [](S s, V v) { s.kafka.broker.max_transaction_timeout = read_milliseconds(v, 1ms); }},
  {"broker.transaction.abort.timed.out.transaction.cleanup.interval.ms", milliseconds, "10000", "How often the broker checks for transactions that have timed out",
   [](S s, V v) { s.kafka.broker.transaction_check = read_milliseconds(v, 1ms); }},
  {"broker.replication_delay", duration, "0s", "The time from writing a record until the followers have it. With acks=1 that takes at least one round trip",
   [](S s, V v) { s.kafka.broker.replication_delay = read_duration(v); }},

  {"redis.latency", latency, "within 20% of 1ms", "The round-trip time of a Redis command",
   [](S s, V v) { s.redis.latency = read_latency(v); }},
  {"redis.client", one_of<redis::ClientKind>, "lettuce", "The Redis client to simulate: `lettuce` or `jedis`",
   [](S s, V v) { s.redis.client = read_enum<redis::ClientKind>(v, "client"); }},
  {"redis.timeout", timeout, "60s; 2s for Jedis", "How long the client waits for a reply from Redis, or `none`",
   [](S s, V v) { s.redis.timeout = read_timeout(v); }},
  {"redis.maxmemory", count_or_text, "0", "Redis's memory limit, such as `100mb`. 0 means no limit",
   read_maxmemory},
  {"redis.maxmemory_policy", one_of<redis::Eviction>, "noeviction", "`noeviction`, `allkeys-lru`, `volatile-lru`, `allkeys-random`, `volatile-random` or `volatile-ttl`",
   [](S s, V v) { refuse_unmodelled(v, spellings("allkeys-lfu", "volatile-lfu"));
                  s.redis.eviction = read_enum<redis::Eviction>(v, "policy"); }},
  {"redis.persistence", one_of<redis::Persistence>, "snapshots", "How Redis saves its data, which decides what survives a `restart`: `none`, `snapshots` or `aof`",
   [](S s, V v) { s.redis.persistence = read_enum<redis::Persistence>(v, "value"); }},

  {"database.latency", latency, "within 20% of 2ms", "The round-trip time of an SQL statement",
   [](S s, V v) { s.database.latency = read_latency(v); }},
  {"database.timeout", timeout, "none", "The database driver's socket timeout",
   [](S s, V v) { s.database.timeout = read_timeout(v); }},
  {"database.lock_timeout", timeout, "none", "PostgreSQL's `lock_timeout`",
   [](S s, V v) { s.database.lock_timeout = read_timeout(v); }},
  {"database.statement_timeout", timeout, "none", "PostgreSQL's `statement_timeout`. Time spent waiting for a lock or for the disk counts towards it",
   [](S s, V v) { s.database.statement_timeout = read_timeout(v); }},
  {"database.idle_timeout", timeout, "none", "PostgreSQL's `idle_in_transaction_session_timeout`",
   [](S s, V v) { s.database.idle_timeout = read_timeout(v); }},
  {"database.deadlock_timeout", duration, "1s", "PostgreSQL's `deadlock_timeout`",
   [](S s, V v) { s.database.deadlock_timeout = read_duration(v, 1ms); }},
  {"database.iops", count_or_unlimited, "unlimited", "How many statements the database runs per second. Further statements wait in a queue",
   [](S s, V v) { s.database.iops = read_count_or(v, "unlimited"); }},
  {"database.retention", timeout, "none", "The age at which deduplication rows are purged",
   [](S s, V v) { s.database.retention = read_timeout(v); }},
  {"database.kept_tables", list, "outbox", "The tables that `retention` does not purge", read_kept_tables},
  {"database.keepalive", duration, "7875s", "How long the database takes to notice that a client's host is gone, and to release its locks",
   [](S s, V v) { s.database.keepalive = read_duration(v, 1ms); }},
  {"database.replica_lag", duration, "100ms", "How long a commit takes to show on the read replica",
   [](S s, V v) { s.database.replica_lag = read_duration(v); }},
  {"database.pool_size", count, "10", "The size of each consumer process's connection pool",
   [](S s, V v) { s.database.pool_size = read_count(v); }},
  {"database.pool_timeout", duration, "30s", "How long a handler waits for a connection from the pool",
   [](S s, V v) { s.database.pool_timeout = read_duration(v, 1ms); }},

  {"gateway.latency", latency, "within 20% of 200ms", "The round-trip time of a charge at the payment gateway",
   [](S s, V v) { s.gateway.latency = read_latency(v); }},
  {"gateway.timeout", timeout, "80s", "How long the client waits for the gateway's reply, or `none`",
   [](S s, V v) { s.gateway.timeout = read_timeout(v); }},
  {"gateway.key_retention", duration, "24h", "How long the gateway remembers an idempotency key",
   [](S s, V v) { s.gateway.key_retention = read_duration(v, 1ms); }},
  {"gateway.stores_errors", flag, "true", "Whether the gateway stores a `server-error` under the idempotency key, and returns it for every retry with that key",
   [](S s, V v) { s.gateway.stores_errors = read_bool(v); }},
  {"gateway.compares_payloads", flag, "true", "Whether the gateway refuses an idempotency key that is reused with a different order or amount",
   [](S s, V v) { s.gateway.compares_payloads = read_bool(v); }},
  {"gateway.http_retries", count, "0", "How many times the HTTP client itself repeats a charge, after 1 s, when the answer is 429 or 503. Set it to 1 for the defaults of Apache HttpClient 5, which Spring Boot uses if it is on the classpath",
   [](S s, V v) { s.gateway.http_retries = read_count(v, 0); }},
});
// clang-format on

}  // namespace
}  // namespace settings_table

std::span<const Setting> settings() { return settings_table::table; }

}  // namespace idemsim::harness
