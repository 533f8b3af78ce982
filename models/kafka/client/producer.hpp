// Models the Java producer, which retries until its delivery timeout, with or without idempotence.
// It has at most one batch in flight per broker. Records that are sent in the meantime form the
// next batch.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <vector>

#include "models/kafka/client/client_context.hpp"
#include "sim/thread.hpp"

namespace idemsim::kafka {

class Producer {
 public:
  /// Receives `none` if the record was acknowledged. After an error, it may still have been stored.
  using Callback = std::function<void(ErrorCode)>;

  /// `operation` is `produce`, `dead_letter` or `publish`.
  Producer(ClientContext& context, Operation operation);

  void send(AddressedEntry record, Callback done = nullptr);
  /// As `send`, but the record first waits for linger.ms, so the caller's next request can overtake
  /// it.
  void send_after_linger(AddressedEntry record, Callback done = nullptr);
  /// Waits until each record that was given to `send_after_linger` has succeeded or failed.
  Task<> wait_for_records(sim::Thread& thread, Time until = sim::never);
  /// Later batches belong to this transaction. Call this only while no record is under way.
  void join(const ProducerEpoch& transaction) { transaction_ = transaction; }

  void add_to(sim::StateDigest& digest) const;

 private:
  struct Outgoing {
    AddressedEntry record;
    Time expires;
    Callback done;
  };

  struct Sender {
    Sender(Producer& producer, Broker& target);

    Broker& broker;
    sim::Link link;
    sim::Timer retry;
    std::deque<Outgoing> waiting;
    std::vector<Outgoing> batch;
    std::uint64_t sequence = 0;
    int failures = 0;
    bool in_flight = false;
  };

  void enqueue(AddressedEntry record, Callback done, Duration linger);
  void flush(Sender& sender);
  void transmit(Sender& sender, sim::Connection& connection);
  void receive(Sender& sender, ErrorCode error);
  void finish(Outgoing& outgoing, ErrorCode error);
  void finish_batch(Sender& sender, ErrorCode error);

  ClientContext& context_;
  const ProducerSettings& settings_;
  Operation operation_;
  std::uint32_t id_;
  std::optional<ProducerEpoch> transaction_;
  std::size_t unawaited_ = 0;
  /// The thread that is in `wait_for_records`, if any.
  sim::Thread* waiter_ = nullptr;
  /// Indexed by broker. Each sender is created on first use.
  std::vector<std::unique_ptr<Sender>> senders_;
};

}  // namespace idemsim::kafka
