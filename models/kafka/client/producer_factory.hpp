// Models how Spring's DefaultKafkaProducerFactory hands out transactional producers. A process has
// one factory. It caches the producers that are not in a transaction, and gives each new producer
// the transaction-id-prefix and the next number, counting from 0.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "models/kafka/broker/transaction_coordinator.hpp"

namespace idemsim::kafka {

class ProducerFactory {
 public:
  /// The producer that has been cached for longest. Another instance may have fenced it meanwhile.
  std::optional<ProducerEpoch> take_cached() {
    if (cached_.empty()) return std::nullopt;
    const ProducerEpoch producer = cached_.front();
    cached_.erase(cached_.begin());
    return producer;
  }
  void give_back(const ProducerEpoch& producer) { cached_.push_back(producer); }
  /// DefaultTransactionIdSuffixStrategy never gives out a number twice.
  std::uint32_t next_suffix() { return suffixes_++; }

  void add_to(sim::StateDigest& digest, const TransactionCoordinator& coordinator) const {
    digest.add(suffixes_, cached_.size());
    for (const ProducerEpoch& producer : cached_)
      digest.add(producer.id.suffix, coordinator.is_fenced(producer));
  }

 private:
  std::vector<ProducerEpoch> cached_;
  std::uint32_t suffixes_ = 0;
};

}  // namespace idemsim::kafka
