// A broker's data path: appends, and fetches that wait for data. Replication is a delay.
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

struct AddressedEntry {
  Partition partition{};
  LogEntry entry;
  /// Its place among the dead letters, if it is one that has not yet been replayed, or a copy.
  std::optional<std::size_t> letter;
};

struct ProduceRequest {
  bool dead_letters = false;
  sim::HostId from{};
  /// Empty without idempotence.
  std::optional<std::uint32_t> producer;
  std::uint64_t sequence = 0;
  std::vector<AddressedEntry> records;
};

struct Topics {
  Log payments;
  /// In order of arrival, each with the partition number that it came from.
  std::vector<AddressedEntry> dead_letters;
};

struct FetchRequest {
  Positions positions;
  Duration max_wait{};
  /// Whether the caller, if it lives, would still use records from there. Only a script asks, to
  /// tell which orders a reply is about.
  std::function<bool(Position)> wanted;
};

class Broker {
 public:
  Broker(Environment& environment, sim::Host& host, const BrokerSettings& settings, Topics& topics);

  ErrorCode produce(const ProduceRequest& request);
  /// Answers once any of the partitions has data, or with nothing after `max_wait`.
  void fetch(FetchRequest request, sim::Responder<FetchReply> respond);

  /// The first offset that retention has left. It deletes record by record, not by segment.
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
