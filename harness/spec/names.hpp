// The public spelling of each enumerator, in scenario files and in results alike.
#pragma once

#include <array>
#include <string_view>

#include "harness/spec/result.hpp"

namespace idemsim::harness {

template <class... Text>
constexpr auto spellings(Text... text) {
  return std::array{std::string_view(text)...};
}

/// In the order of the enumerators.
template <class Enum>
inline constexpr auto names = nullptr;

template <>
inline constexpr auto names<Operation> = column_of(operations, &OperationInfo::name);
template <>
inline constexpr auto names<Action> = column_of(actions, &ActionInfo::name);
template <>
inline constexpr auto names<sim::Phase> = spellings("before", "after");
template <>
inline constexpr auto names<sim::Outage> = spellings("refuse", "hang", "read-only");
template <>
inline constexpr auto names<Service> = spellings("kafka", "redis", "database", "gateway");
template <>
inline constexpr auto names<ChargeKind> = spellings("gateway", "database", "none");
template <>
inline constexpr auto names<strategies::KeyKind> = spellings("order-id", "event-id", "offset");
template <>
inline constexpr auto names<strategies::Pitfall> =
    spellings("none", "rollback-only", "merge", "deferred-insert", "check-then-insert");
template <>
inline constexpr auto names<ErrorKind> = spellings(
    "timeout", "connection-lost", "unavailable", "read-only", "out-of-memory", "invalid-request",
    "duplicate-key", "transaction-aborted", "lock-timeout", "statement-timeout", "deadlock",
    "pool-timeout", "conflict", "malformed-record", "commit-failed", "unexpected-rollback",
    "declined", "key-mismatch", "server-error", "application", "send-failed", "fenced");

template <>
inline constexpr auto names<kafka::ErrorCode> = spellings(
    "none", "disconnected", "request-timed-out", "coordinator-load-in-progress",
    "coordinator-not-available", "not-coordinator", "not-leader-or-follower", "not-enough-replicas",
    "message-too-large", "illegal-generation", "unknown-member-id", "rebalance-in-progress",
    "member-id-required", "fenced-instance-id", "fenced-member-epoch", "stale-member-epoch",
    "unreleased-instance-id", "producer-fenced", "unstable-offset-commit");
template <>
inline constexpr auto names<kafka::ClientKind> = spellings("spring", "java", "librdkafka");
template <>
inline constexpr auto names<kafka::AckMode> =
    spellings("batch", "record", "manual", "manual-immediate", "count", "time", "count-time");
template <>
inline constexpr auto names<kafka::CommitMode> =
    spellings("auto", "sync-record", "sync-batch", "async-record", "async-batch", "interval",
              "before-processing", "on-read");
template <>
inline constexpr auto names<kafka::Retry> = spellings("seek", "in-line", "topics");
template <>
inline constexpr auto names<kafka::RetryTopicSuffix> = spellings("delay", "index");
template <>
inline constexpr auto names<kafka::Isolation> = spellings("read-uncommitted", "read-committed");
template <>
inline constexpr auto names<kafka::FirstCommit> = spellings("database", "kafka");
template <>
inline constexpr auto names<Times> =
    spellings("exactly-once", "at-least-once", "at-most-once", "any");
template <>
inline constexpr auto names<kafka::OnExhausted> =
    spellings("skip", "dead-letter", "stop", "move-on");
template <>
inline constexpr auto names<kafka::OffsetReset> = spellings("latest", "earliest", "none");
template <>
inline constexpr auto names<kafka::GroupProtocol> = spellings("classic", "consumer");
template <>
inline constexpr auto names<kafka::Heartbeats> = spellings("background", "between-records");
template <>
inline constexpr auto names<kafka::ListenerKind> = spellings("record", "batch");
template <>
inline constexpr auto names<redis::Eviction> =
    spellings("noeviction", "allkeys-lru", "volatile-lru", "allkeys-random", "volatile-random",
              "volatile-ttl");
template <>
inline constexpr auto names<redis::Persistence> = spellings("none", "snapshots", "aof");
template <>
inline constexpr auto names<redis::ClientKind> = spellings("lettuce", "jedis");
template <>
inline constexpr auto names<redis::Halt> = spellings("kill", "clean", "power-loss");

template <>
inline constexpr auto names<kafka::GroupState> =
    spellings("empty", "preparing-rebalance", "completing-rebalance", "stable", "reconciling");

template <>
inline constexpr auto names<Verdict> = spellings("safe", "inconclusive", "violated");
template <>
inline constexpr auto names<Violation> = column_of(violation_table, &ViolationInfo::name);
template <>
inline constexpr auto names<Fate> =
    spellings("double_charged", "charged_once", "parked", "dead_lettered", "stuck", "lost",
              "invalid", "no_charge_due");
template <>
inline constexpr auto names<Ending> =
    spellings("drained", "deadline", "livelock", "budget", "interrupted", "lua-error");

template <class Enum>
constexpr std::string_view name_of(Enum value) {
  return names<Enum>.at(index(value));
}

template <class Enum>
std::vector<std::string_view> names_of(const std::vector<Enum>& values) {
  std::vector<std::string_view> all;
  all.reserve(values.size());
  for (const Enum value : values) all.push_back(name_of(value));
  return all;
}

}  // namespace idemsim::harness
