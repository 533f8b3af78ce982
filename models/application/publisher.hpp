// Sends the records that a handler passes on, as a KafkaTemplate does.
#pragma once

#include <optional>
#include <string_view>

#include "models/common/workload.hpp"
#include "models/kafka/client/transactional_producer.hpp"

namespace idemsim::kafka {

class Publisher {
 public:
  /// If `transaction` is not null, every record is sent in its transaction.
  Publisher(ClientContext& context, const Workload& workload,
            TransactionalProducer* transaction = nullptr)
      : context_(context), workload_(workload), transaction_(transaction) {}

  /// Throws an InputError if there is no such topic, or if the order would be sent on for ever.
  AddressedEntry address(std::string_view topic, const Record& record, Contents contents) const;
  Task<ErrorCode> send(sim::Thread& thread, AddressedEntry record);
  void send_without_waiting(AddressedEntry record);
  /// Gives the records that nobody waits for their time to be sent, as an orderly shutdown does.
  Task<> close(sim::Thread& thread);

  void add_to(sim::StateDigest& digest) const {
    // The poll loop adds it.
    digest.leave_out(transaction_);

    if (producer_) producer_->add_to(digest);
  }

 private:
  /// Null if the record does not come from a topic.
  const LogEntry* source_of(const Record& record) const;
  void refuse_an_endless_cycle(const Record& record) const;

  ClientContext& context_;
  const Workload& workload_;
  TransactionalProducer* transaction_;
  /// It is created on first use, because most handlers send nothing.
  std::optional<Producer> producer_;
};

}  // namespace idemsim::kafka
