// Models how a broker appends records and answers fetches, including fetches that wait for data.
// Replication is modelled only as a delay.
#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <map>
#include <optional>
#include <vector>

#include "models/kafka/common/log.hpp"
#include "models/kafka/common/settings.hpp"
#include "sim/call.hpp"

namespace idemsim::kafka {

/// A record together with the partition that it is sent to.
struct AddressedEntry {
  Partition partition{};
  LogEntry entry;
  /// The record's index in Topics::dead_letters. It is set on a dead letter that has not been
  /// replayed yet, and on the copy that replays it.
  std::optional<std::size_t> letter;
};

struct ProduceRequest {
  bool dead_letters = false;
  sim::HostId from{};
  /// The producer id. It is empty if idempotence is off.
  std::optional<std::uint32_t> producer;
  std::uint64_t sequence = 0;
  std::vector<AddressedEntry> records;
};

struct Topics {
  Log payments;
  /// The dead letters in order of arrival, each with the partition that it came from.
  std::vector<AddressedEntry> dead_letters;
};

struct FetchRequest {
  Positions positions;
  Duration max_wait{};
  /// Whether the consumer would still use records from this position. It is called only to tell a
  /// script which orders a reply contains, and only while the consumer is alive.
  std::function<bool(Position)> wanted;
};

class Broker {
 public:
  Broker(Environment& environment, sim::Host& host, const BrokerSettings& settings, Topics& topics);

  ErrorCode produce(const ProduceRequest& request);
  /// Answers as soon as one of the partitions has data, or with an empty reply after `max_wait`.
  void fetch(FetchRequest request, sim::Responder<FetchReply> respond);

  /// The first offset that retention has not deleted. The model deletes single records, not whole
  /// segments.
  Offset log_start(Partition partition) const;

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
  sim::Server endpoint_;
  std::list<WaitingFetch> waiting_;
  std::map<std::uint32_t, std::uint64_t> last_sequence_;
};

}  // namespace idemsim::kafka
