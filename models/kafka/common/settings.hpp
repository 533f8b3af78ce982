// The settings of the brokers, the producer, the consumer and the application around it. The
// defaults are those of Kafka 4.0's Java clients and broker, and of Spring Kafka 4.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>

#include "models/common/environment.hpp"
#include "models/kafka/common/protocol.hpp"

namespace idemsim::kafka {

using namespace std::chrono_literals;

struct BrokerSettings {
  int count = 1;
  sim::Latency latency = sim::Latency::around(2ms);
  Duration initial_rebalance_delay = 3s;
  Duration min_session_timeout = 6s;
  Duration max_session_timeout = 30min;
  /// Under KIP-848, the broker sets the session timeout and the heartbeat interval.
  Duration consumer_session_timeout = 45s;
  Duration consumer_heartbeat_interval = 5s;
  /// Whether the broker has the commit rule of KIP-1251, which came after Kafka 4.2.
  bool accepts_older_epochs = false;

  Duration log_retention = std::chrono::days(7);
  Duration log_retention_check = 5min;
  Duration offsets_retention = std::chrono::days(7);
  Duration offsets_retention_check = 10min;
  /// The time between an append and its acknowledgement.
  Duration replication_delay{};
  /// How long the controller takes to notice a dead broker.
  Duration election_delay = 9s;
  /// How often the transaction coordinator looks for transactions that have timed out.
  Duration transaction_check = 10s;
  Duration max_transaction_timeout = 15min;
  /// In a simulated outage the coordinator is down or frozen, and no session expires. `live` puts
  /// the outage into a proxy in front of a broker that keeps running, and sets this to compare.
  bool runs_during_outages = false;
};

struct ProducerSettings {
  bool idempotent = true;
  int retries = 2147483647;
  Duration request_timeout = 30s;
  Duration delivery_timeout = 120s;
  Duration retry_backoff = 100ms;
  Duration retry_backoff_max = 1s;
  /// False for acks=1.
  bool waits_for_replicas = true;
  /// Whether the container runs the listener in a Kafka transaction.
  bool transactional = false;
  /// Whether every instance of the application has the same transaction-id-prefix.
  bool shared_transactional_id = false;
  Duration transaction_timeout = 60s;
  /// How long a call such as commitTransaction() waits.
  Duration max_block = 60s;
};

enum class Isolation : std::uint8_t { read_uncommitted, read_committed };
enum class Assignor : std::uint8_t { range, round_robin, sticky, cooperative_sticky, uniform };
enum class GroupProtocol : std::uint8_t { classic, consumer };
enum class OffsetReset : std::uint8_t { latest, earliest, none };

struct ConsumerSettings {
  Duration session_timeout = 45s;
  Duration heartbeat_interval = 3s;
  Duration max_poll_interval = 5min;
  /// If this is empty, the rebalance timeout is `max_poll_interval`.
  std::optional<Duration> rebalance_timeout;
  int max_poll_records = 500;
  bool auto_commit = false;
  Duration auto_commit_interval = 5s;
  OffsetReset offset_reset = OffsetReset::latest;
  Assignor assignor = Assignor::range;
  GroupProtocol protocol = GroupProtocol::classic;
  bool is_static = false;
  Isolation isolation = Isolation::read_uncommitted;
  /// For librdkafka only: whether a record's offset is stored for the next commit as soon as the
  /// application receives the record.
  bool auto_offset_store = true;
  Duration fetch_max_wait = 500ms;
  Duration request_timeout = 30s;
  Duration api_timeout = 60s;
  Duration retry_backoff = 100ms;
  Duration retry_backoff_max = 1s;

  Duration time_to_rejoin() const { return rebalance_timeout.value_or(max_poll_interval); }
  /// Whether a member gives up all its partitions before it rejoins.
  bool eager() const {
    return protocol == GroupProtocol::classic && assignor != Assignor::cooperative_sticky;
  }
  JoinRequest join_request(const sim::Host& host, Credentials credentials,
                           std::uint32_t thread = 0) const {
    return {.host = &host,
            .credentials = credentials,
            .session_timeout = session_timeout,
            .rebalance_timeout = time_to_rejoin(),
            .thread = thread,
            .is_static = is_static};
  }
};

enum class ClientKind : std::uint8_t { spring, java, librdkafka };

enum class AckMode : std::uint8_t {
  batch,
  record,
  manual,
  manual_immediate,
  count,
  time,
  count_time,
};

enum class CommitMode : std::uint8_t {
  automatic,
  sync_record,
  sync_batch,
  async_record,
  async_batch,
  interval,
  before_processing,
  /// Like `before_processing`, but if the commit fails, the read fails too, and the handler never
  /// receives its records.
  on_read,
};

enum class Retry : std::uint8_t { seek, in_line, topics };
/// Spring's TopicSuffixingStrategy.
enum class RetryTopicSuffix : std::uint8_t { delay, index };
enum class FirstCommit : std::uint8_t { database, kafka };
enum class Heartbeats : std::uint8_t { background, between_records };
enum class ListenerKind : std::uint8_t { record, batch };

/// The application around the consumer: Spring's container, or a hand-written poll loop.
struct ClientSettings {
  ClientKind kind = ClientKind::spring;

  AckMode ack_mode = AckMode::batch;
  int ack_count = 1;
  Duration ack_time = 5s;
  Duration poll_timeout = 5s;

  CommitMode commit = CommitMode::automatic;
  Duration commit_interval = 5s;
  bool commit_on_revoke = false;
  /// For librdkafka only: with a rebalance callback, a rebalance waits for the application's next
  /// poll.
  bool rebalance_callback = false;
  Heartbeats heartbeats = Heartbeats::background;

  ListenerKind listener = ListenerKind::record;
  /// The number of consumers in each process.
  int concurrency = 1;
  /// The number of threads that handle each consumer's records.
  int workers = 1;
  bool async_acks = false;
  bool drain_on_revoke = false;
  /// Whether a consumer that is stopping waits for its workers.
  bool drain_workers = true;
  /// For Spring only: spring.lifecycle.timeout-per-shutdown-phase.
  Timeout shutdown_timeout = 30s;

  /// Whether a malformed record makes poll() throw. Otherwise it fails after poll() has returned
  /// it, and the error policy applies.
  bool deserializer_throws = false;

  /// From the launch of a process until it creates its consumers.
  sim::Latency start_up_time = sim::Latency::fixed({});
  Duration processing_time{};
  /// An empty value means that there is no limit.
  std::optional<int> max_attempts = 10;
  Duration backoff{};
  double backoff_multiplier = 1;
  Duration backoff_max = 30s;
  Retry retry = Retry::seek;
  RetryTopicSuffix retry_topic_suffix = RetryTopicSuffix::delay;
  OnExhausted on_exhausted = OnExhausted::skip;

  /// These three apply only in a Kafka transaction.
  FirstCommit commits_first = FirstCommit::database;
  bool stops_when_fenced = false;
  /// Whether the error policy is that of a CommonErrorHandler, which runs before the transaction
  /// ends, or that of the AfterRollbackProcessor. It is empty if nobody has said which.
  std::optional<bool> error_handler_in_transaction;

  /// An error policy other than Spring's default takes a bean of one of those two kinds. If it is
  /// not known which, the more dangerous one is assumed. That is the error handler, except for a
  /// record listener that polls on after a fence, where an error handler would have sought back.
  bool has_error_handler_in_transaction() const {
    const ClientSettings defaults;
    const bool has_a_bean = max_attempts != defaults.max_attempts || backoff != defaults.backoff ||
                            on_exhausted != defaults.on_exhausted;
    return error_handler_in_transaction.value_or(
        has_a_bean && (listener == ListenerKind::batch || stops_when_fenced));
  }
  bool has_workers() const { return workers > 1 || async_acks; }
  bool has_manual_acks() const {
    return kind == ClientKind::spring &&
           (ack_mode == AckMode::manual || ack_mode == AckMode::manual_immediate);
  }
  /// A listener that acknowledges manually asks for a later retry with nack(). Spring allows that
  /// only on the consumer's own thread, and never with asyncAcks.
  bool nack_throws() const { return has_manual_acks() && has_workers(); }
  bool rebalances_in_background() const {
    return kind == ClientKind::librdkafka && !rebalance_callback && !commit_on_revoke &&
           !drain_on_revoke;
  }
  /// The wait after a record has failed `attempts` times, calculated like Spring's
  /// ExponentialBackOff.
  Duration backoff_after(int attempts) const {
    if (backoff_multiplier == 1) return backoff;
    auto wait = static_cast<double>(backoff.count());
    const auto most = static_cast<double>(backoff_max.count());
    for (int grown = 1; grown < attempts && wait > 0 && wait < most; ++grown)
      wait *= backoff_multiplier;
    return Duration(static_cast<Duration::rep>(std::min(wait, most)));
  }
};

/// The settings of one listener: a consumer group that reads one topic.
struct Settings {
  std::string topic = "payment-events";
  int partitions = 3;
  std::string group = "payment-consumer-group";
  bool offsets_committed = true;
  BrokerSettings broker;
  ProducerSettings producer;
  ConsumerSettings consumer;
  ClientSettings client;

  /// Its position among the listeners of the run.
  std::uint32_t listener = 0;
  /// A position in `HandlerSet::listeners`. It is empty if the records go to `HandlerSet::handle`.
  std::optional<std::size_t> further_listener;
  /// If it listens to a retry topic, this is the topic that the records first came from.
  std::string retries_of;

  const std::string& main_topic() const { return retries_of.empty() ? topic : retries_of; }
  std::string dead_letter_topic() const { return main_topic() + "-dlt"; }
  /// The suffix of the topic that takes a record after it has failed `attempts` times, as Spring's
  /// DestinationTopicPropertiesFactory chooses it. Attempts with the same delay share a topic.
  std::string retry_suffix(int attempts) const {
    const int last = client.max_attempts.value_or(1) - 1;
    if (client.backoff_after(1) == client.backoff_after(last)) return "-retry";
    const Duration delay = client.backoff_after(attempts);
    if (client.retry_topic_suffix == RetryTopicSuffix::delay)
      return "-retry-" + std::to_string(delay / 1ms);
    while (attempts > 1 && client.backoff_after(attempts - 1) == delay) --attempts;
    return "-retry-" + std::to_string(attempts - 1);
  }
};

}  // namespace idemsim::kafka
