// The Java producer: retries until the delivery timeout, with or without idempotence. It keeps one
// batch in flight per broker, which holds whatever was sent while the last was under way.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <vector>

#include "models/kafka/client/client_context.hpp"

namespace idemsim::kafka {

class Producer {
 public:
  /// Told whether the record was acknowledged. One that was not may still have been appended.
  using Callback = std::function<void(bool)>;

  /// `operation` is `produce` or `dead_letter`, and chooses the topic.
  Producer(ClientContext& context, Operation operation);

  void send(AddressedEntry record, Callback done = nullptr);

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

  void flush(Sender& sender);
  void transmit(Sender& sender, sim::Connection& connection);
  void receive(Sender& sender, ErrorCode error);
  void finish(Outgoing& outgoing, bool acknowledged);
  void finish_batch(Sender& sender, bool acknowledged);

  ClientContext& context_;
  const ProducerSettings& settings_;
  Operation operation_;
  std::uint32_t id_;
  /// By broker, made on first use.
  std::vector<std::unique_ptr<Sender>> senders_;
};

}  // namespace idemsim::kafka
