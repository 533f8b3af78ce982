// idemsim's own client of the real broker. It creates the topics, produces the orders, reads what
// the service produces, and reads and resets the group's offsets.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "models/kafka/common/settings.hpp"

struct rd_kafka_s;

namespace idemsim::live {

struct KafkaRecord {
  std::optional<std::string> key;
  std::string value;
  std::vector<std::pair<std::string, std::string>> headers;
};

struct StoredRecord {
  std::string topic;
  kafka::Position position;
  KafkaRecord record;
};

/// A call that waits for the broker throws an InputError if that fails.
class KafkaClient {
 public:
  /// Creates the scenario's topic and the `other_topics`. Each partition, and the group, begins on
  /// the same broker as in the model, and has a replica on every other.
  KafkaClient(const std::string& brokers, const kafka::Settings& settings,
              std::vector<std::string> other_topics);

  /// Has the broker create the topic if it is missing, and waits up to 5 s for it to have a leader.
  void wait_for_topic(const std::string& name);
  /// The brokers that must store a record of this partition. Empty if it has no leader.
  std::vector<std::size_t> in_sync_replicas(Partition partition);
  Offset produce(const std::string& topic, Partition partition, const KafkaRecord& record,
                 std::chrono::system_clock::time_point time);
  /// Commits offsets for the group. Returns false while it has members, or has no coordinator yet.
  /// `positions` has every partition.
  bool set_offsets(const kafka::Positions& positions) { return set_offsets(settings_, positions); }
  /// The same for the group and topic of any listener.
  bool set_offsets(const kafka::Settings& listener, const kafka::Positions& positions);
  std::vector<std::optional<Offset>> committed();

  /// These two change the scenario's topic, and return once it can take records. Every broker must
  /// be running.
  void add_a_partition();
  void recreate_the_topic();

  /// Starts to read all the topics, as a `read_committed` consumer. Call it once the service has
  /// started, since a service may add partitions.
  void start_reading();
  /// Returns the records that have arrived since the last call, without waiting.
  std::vector<StoredRecord> new_records();
  /// False while a record is unread, or lies behind a transaction that is still open.
  bool has_read_everything();

 private:
  using Client = std::unique_ptr<rd_kafka_s, void (*)(rd_kafka_s*)>;

  void wait_for_the_partitions();
  void read_on();

  std::string brokers_;
  const kafka::Settings& settings_;
  int partitions_ = settings_.partitions;
  std::vector<std::string> topics_;
  Client producer_;
  /// It does not wait for open transactions, and `reader_` does.
  Client inspector_;
  Client reader_;
  /// A client can commit only for its own group.
  std::map<std::string, Client> of_other_groups_;
  std::map<std::pair<std::string, int>, std::int64_t> read_up_to_;
};

}  // namespace idemsim::live
