// Delivers records to the handler, and sends on a record that has failed, to a retry topic or the
// dead-letter topic. Both the poll loop and the worker threads use it.
#pragma once

#include <span>

#include "models/application/service_clients.hpp"

namespace idemsim::kafka {

/// A thread, together with the clients through which it runs the handler.
struct HandlerThread {
  sim::Thread& thread;
  ServiceClients& services;
};

/// The process that a consumer runs in. It creates and owns the consumer's threads.
class Application {
 public:
  virtual sim::Thread& new_thread() = 0;
  virtual HandlerThread new_handler_thread() = 0;
  virtual ProducerFactory& producer_factory() = 0;
  /// Called just before the handler gets a record. Returns the number of the order's delivery.
  virtual std::uint32_t count_delivery(PaymentId payment) = 0;

 protected:
  ~Application() = default;
};

/// Whether the handler has returned `no_ack`, and the container does not acknowledge by itself.
inline bool withholds_the_ack(const Outcome& outcome, const Settings& settings) {
  const auto* ack = std::get_if<Ack>(&outcome);
  return ack != nullptr && !ack->calls_acknowledge && !settings.producer.transactional &&
         (settings.client.kind != ClientKind::spring || settings.client.has_manual_acks());
}

class Dispatcher {
 public:
  Dispatcher(ClientContext& context, Application& application, const Workload& workload,
             TransactionalProducer* transaction);

  /// Makes one attempt to handle the record, which has failed `failures` times in this consumer.
  Task<Outcome> deliver(const HandlerThread& handler_thread, Position position, int failures);
  /// The same for a batch listener. A handler for single records is called with each in turn.
  Task<BatchOutcome> deliver_batch(const HandlerThread& handler_thread, const Positions& batch,
                                   int failures);
  void report_failure(Position position, Error error) const;
  /// Whether the error policy allows another attempt after `attempts` failed ones.
  bool may_retry(Error error, int attempts) const;
  /// Gives up on the record, and sends it to the dead-letter topic if the policy says so. Returns
  /// false if that send failed, in which case the record is delivered again.
  Task<bool> give_up(sim::Thread& thread, Position position);
  /// Sends the record to its next retry topic, or else gives up on it. The result is as above.
  Task<bool> forward(sim::Thread& thread, Position position, Error error);
  Task<> close_producer(sim::Thread& thread) { return publisher_.close(thread); }

  const LogEntry& entry_at(Position position) const {
    return context_.subscription.log().at(position.partition, position.offset);
  }

  void add_to(sim::StateDigest& digest) const {
    // The poll loop adds it.
    digest.leave_out(transaction_);
    dead_letters_.add_to(digest);
    publisher_.add_to(digest);
  }

 private:
  /// Reports the delivery, and returns the record.
  Record receive(Position position, int failures) const;
  void report_outcome(Position position, const Outcome& outcome) const;
  Task<BatchOutcome> deliver_whole_batch(const HandlerThread& handler_thread,
                                         const Positions& batch, int failures);
  AddressedEntry copy_for(const std::string& topic, Position position) const;

  ClientContext& context_;
  Application& application_;
  const ClientSettings& settings_;
  const Workload& workload_;
  /// Null unless the listener runs in Kafka transactions.
  TransactionalProducer* transaction_;
  Producer dead_letters_;
  Publisher publisher_;
};

}  // namespace idemsim::kafka
