// The state that the parts of one Kafka client share: its group, its process and its random keys.
#pragma once

#include <array>
#include <cstdint>
#include <functional>

#include "models/kafka/broker/cluster.hpp"
#include "sim/link.hpp"

namespace idemsim::kafka {

class ClientContext {
 public:
  /// `wake` tells the application thread that what it waits for may have happened.
  ClientContext(Subscription& target, sim::Process& owner, std::function<void()> wake_application,
                std::uint32_t consumer_index = 0)
      : cluster(target.cluster),
        subscription(target),
        process(owner),
        wake(std::move(wake_application)),
        thread(consumer_index) {}

  Cluster& cluster;
  Subscription& subscription;
  sim::Process& process;
  const std::function<void()> wake;
  /// The index of this consumer among the consumers of its process.
  const std::uint32_t thread;
  /// Set after an error that the application cannot recover from.
  bool fatal = false;

  Time now() const { return process.now(); }
  sim::HostId host() const { return process.host().id(); }
  Trace::Scoped trace() const {
    return {cluster.environment().trace, subscription.settings().listener};
  }
  const ConsumerSettings& consumer() const { return subscription.settings().consumer; }
  const ClientSettings& client() const { return subscription.settings().client; }
  bool is_librdkafka() const { return client().kind == ClientKind::librdkafka; }
  sim::Backoff retry_backoff() const {
    return {consumer().retry_backoff, consumer().retry_backoff_max};
  }

  /// Returns a connection that reconnects with the defaults of reconnect.backoff.ms and
  /// reconnect.backoff.max.ms. librdkafka varies each wait by -25% to +50%, and the model varies
  /// all of a client's waits alike. Each new connection starts with an ApiVersions request, for
  /// which librdkafka has a timeout of its own.
  sim::Link link_to(sim::Server& broker) const {
    if (!is_librdkafka())
      return {process, broker, sim::OnTimeout::close, {50ms, 1s}, consumer().request_timeout};
    const Duration first = draw(sim::Latency::uniform(75ms, 150ms), own_key());
    return {process,      broker, sim::OnTimeout::close,
            {first, 10s}, 10s,    sim::FirstReconnection::at_once};
  }

  sim::CallOptions call(Operation operation, Duration timeout) {
    cluster.environment().usage.operations.set(index(operation));
    const std::uint64_t key = next_key(operation);
    return {site_of(operation), key, noticed_after(timeout, key)};
  }

  /// A background call may be skipped, so it must not advance the counter of random draws. If it
  /// gets a foreground reply, the latency of that reply is keyed by the current time.
  sim::CallOptions background_call(Operation operation, Timeout timeout = {}) const {
    const auto key = sim::key_of(own_key(), operation, now().time_since_epoch().count());
    return {site_of(operation), key,
            noticed_after(timeout.value_or(consumer().request_timeout), key),
            sim::Lane::background};
  }

  /// Kafka's clients vary each back-off by up to 20%.
  Duration jittered(Duration backoff, Operation operation) {
    return draw(sim::Latency::around(backoff), next_key(operation));
  }
  /// The wait for the next turn of a loop with this period, whose phase the model does not follow.
  Duration up_to(Duration period, Operation operation) {
    return draw(sim::Latency::uniform(Duration::zero(), period), next_key(operation));
  }

  /// The times that a client compares with the clock, without keeping a timer for them.
  enum class Deadline : std::uint8_t {
    commit,
    auto_commit,
    silence,
    partition_resumes,
    transaction,
    job_lock
  };
  void note_deadline(Deadline kind, Time deadline, Partition partition = {}) const {
    if (sim::ActivityLog& log = activity(); log.recording())
      log.note_deadline(sim::key_of(host(), own_key(), kind, partition), deadline);
  }
  sim::ActivityLog& activity() const { return cluster.environment().activity(); }

 private:
  std::uint64_t own_key() const {
    return process.host().key() + thread + (std::uint64_t{subscription.settings().listener} << 32U);
  }

  Duration draw(const sim::Latency& range, std::uint64_t key) const {
    return range.draw(cluster.environment().network.random, key);
  }

  // librdkafka looks for requests that have timed out once a second.
  Duration noticed_after(Duration timeout, std::uint64_t key) const {
    if (!is_librdkafka()) return timeout;
    return timeout + draw(sim::Latency::uniform(0s, 1s), sim::key_of(key, timeout.count()));
  }

  std::uint64_t next_key(Operation operation) {
    return sim::key_of(own_key(), operation, draws_[index(operation)]++);
  }

  std::array<std::uint32_t, operation_count> draws_{};
};

}  // namespace idemsim::kafka
