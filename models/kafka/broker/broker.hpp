// Models how a broker appends records and answers fetches, including fetches that wait for data.
// Replication is modelled only as a delay.
#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <map>
#include <optional>
#include <vector>

#include "models/kafka/broker/topics.hpp"
#include "models/kafka/broker/transaction_coordinator.hpp"
#include "models/kafka/common/settings.hpp"
#include "sim/call.hpp"

namespace idemsim::kafka {

struct ProduceRequest {
  sim::HostId from{};
  /// The producer id. It is empty if idempotence is off.
  std::optional<std::uint32_t> producer;
  std::uint64_t sequence = 0;
  std::vector<AddressedEntry> records;
  std::optional<ProducerEpoch> transaction;
};

struct FetchRequest {
  TopicId topic{};
  Isolation isolation{};
  Positions positions;
  Duration max_wait{};
  /// Whether the consumer would still use records from this position. It is called only to tell a
  /// script which orders a reply contains, and only while the consumer is alive.
  std::function<bool(Position)> wanted;
};

class Broker {
 public:
  Broker(Environment& environment, sim::Host& host, const BrokerSettings& settings, Topics& topics,
         TransactionCoordinator& transactions);

  ErrorCode produce(const ProduceRequest& request);
  /// Stores the records of a request that has already been accepted.
  void append(const ProduceRequest& request);
  void answer_waiting_fetches();
  /// Answers as soon as one of the partitions has data, or with an empty reply after `max_wait`.
  void fetch(FetchRequest request, sim::Responder<FetchReply> respond);

  /// The first offset that retention has not deleted. The model deletes single records, not whole
  /// segments.
  Offset log_start(TopicId topic, Partition partition) const;

  sim::Server& endpoint() { return endpoint_; }

 private:
  struct WaitingFetch {
    WaitingFetch(Broker& broker, FetchRequest asked, sim::Responder<FetchReply> responder);

    FetchRequest request;
    sim::Responder<FetchReply> respond;
    sim::Timer expiry;
  };

  bool answer_if_ready(const FetchRequest& request, const sim::Responder<FetchReply>& respond);
  void expire(WaitingFetch& fetch);

  Environment& environment_;
  const BrokerSettings& settings_;
  Topics& topics_;
  TransactionCoordinator& transactions_;
  sim::Server endpoint_;
  std::list<WaitingFetch> waiting_;
  std::map<std::uint32_t, std::uint64_t> last_sequence_;
};

}  // namespace idemsim::kafka
