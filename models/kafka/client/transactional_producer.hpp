// Models the Java producer's TransactionManager, as Spring's DefaultKafkaProducerFactory uses it.
// Each transaction takes a producer from the factory and gives it back. Spring closes a producer
// whose commit or abort has failed, and the next one has a new transactional.id.
#pragma once

#include <optional>
#include <vector>

#include "models/kafka/client/producer.hpp"
#include "models/kafka/client/producer_factory.hpp"
#include "sim/thread.hpp"

namespace idemsim::kafka {

/// Each call waits on `thread` for up to max.block.ms, and returns its error if it fails.
class TransactionalProducer {
 public:
  TransactionalProducer(ClientContext& context, sim::Thread& thread, ProducerFactory& factory);

  /// `orders` are the records that the transaction is for, so that a script can name them.
  Task<std::optional<Error>> begin(std::vector<PaymentId> orders);
  bool failed_to_begin() const { return failed_to_begin_; }
  Task<ErrorCode> send(AddressedEntry record) { return send_with(producer_, record); }
  /// For a record that scripts know as another operation than `publish`.
  Task<ErrorCode> send_with(Producer& producer, AddressedEntry record);
  /// The transaction waits for the record before it ends, and fails if the record does.
  void send_without_waiting(AddressedEntry record);
  Task<std::optional<Error>> send_offsets(Credentials member, Positions positions);
  /// After a timeout, the transaction may have committed, or still may.
  Task<std::optional<Error>> commit();
  Task<std::optional<Error>> abort();

  void add_to(sim::StateDigest& digest) const {
    // `begin` sets these again, and the poll loop has no digest in a transaction.
    digest.leave_out(epoch_, orders_, started_, failed_to_begin_, offsets_pending_, error_);
    // It can at most put the next request off by one wait to reconnect.
    digest.leave_out(link_);
    producer_.add_to(digest);
    factory_.add_to(digest, coordinator_);
  }

 private:
  struct Reply {
    ErrorCode error = ErrorCode::none;
    ProducerEpoch epoch;
  };
  using Serve = std::function<Reply()>;

  /// Sends the request again after each retriable error.
  Task<Reply> request(Operation operation, Serve serve);
  Task<sim::Reply<Reply>> call(sim::Connection& connection, Operation operation, Duration timeout,
                               const Serve& serve);
  Task<std::optional<Error>> end(bool commit);
  Error report(Operation operation, ErrorCode code) const;
  TransactionalId new_id();
  void close() { epoch_.reset(); }

  ClientContext& context_;
  sim::Thread& thread_;
  const ProducerSettings& settings_;
  TransactionCoordinator& coordinator_;
  sim::Link link_;
  Producer producer_;
  ProducerFactory& factory_;
  /// The producer that this thread has taken. It is empty between transactions.
  std::optional<ProducerEpoch> epoch_;
  std::vector<PaymentId> orders_;
  /// The transaction has sent a record or an offset. One that has not ends without a request.
  bool started_ = false;
  bool failed_to_begin_ = false;
  /// sendOffsetsToTransaction() has timed out, and its request is still pending.
  bool offsets_pending_ = false;
  /// After such an error, the transaction can only be aborted, and after a fence not even that.
  std::optional<Error> error_;
};

}  // namespace idemsim::kafka
