// The defaults are those of Kafka 4.0's Java clients and broker, and of Spring Kafka 4.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "models/environment.hpp"
#include "models/kafka/protocol.hpp"

namespace idemsim::kafka {

using namespace std::chrono_literals;

struct BrokerSettings {
  int count = 1;
  sim::Latency latency = sim::Latency::around(2ms);
  Duration initial_rebalance_delay = 3s;
  Duration min_session_timeout = 6s;
  Duration max_session_timeout = 30min;
};

struct ProducerSettings {
  bool idempotent = true;
  int retries = 2147483647;
  Duration request_timeout = 30s;
  Duration delivery_timeout = 120s;
  Duration retry_backoff = 100ms;
  Duration retry_backoff_max = 1s;
};

enum class Assignor : std::uint8_t { range, round_robin };
enum class OffsetReset : std::uint8_t { latest, earliest };

struct ConsumerSettings {
  Duration session_timeout = 45s;
  Duration heartbeat_interval = 3s;
  Duration max_poll_interval = 5min;
  /// The poll interval, unless it is set.
  std::optional<Duration> rebalance_timeout;
  int max_poll_records = 500;
  bool auto_commit = false;
  Duration auto_commit_interval = 5s;
  OffsetReset offset_reset = OffsetReset::latest;
  Assignor assignor = Assignor::range;
  Duration fetch_max_wait = 500ms;
  Duration request_timeout = 30s;
  Duration api_timeout = 60s;
  Duration retry_backoff = 100ms;
  Duration retry_backoff_max = 1s;

  Duration time_to_rejoin() const { return rebalance_timeout.value_or(max_poll_interval); }
  JoinRequest join_request(const sim::Host& host, Credentials credentials) const {
    return {&host, credentials, session_timeout, time_to_rejoin()};
  }
};

enum class ClientKind : std::uint8_t { spring, java };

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
};

enum class Retry : std::uint8_t { seek, in_line };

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

  Duration processing_time{};
  /// Unlimited, if empty.
  std::optional<int> max_attempts = 10;
  Duration backoff{};
  Retry retry = Retry::seek;
  OnExhausted on_exhausted = OnExhausted::skip;
};

struct Settings {
  std::string topic = "payment-events";
  int partitions = 3;
  std::string group = "payment-consumer-group";
  bool offsets_committed = true;
  BrokerSettings broker;
  ProducerSettings producer;
  ConsumerSettings consumer;
  ClientSettings client;
};

}  // namespace idemsim::kafka
