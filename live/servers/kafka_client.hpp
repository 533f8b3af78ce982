// Our own client of the real broker: the producer of orders, and the operator of the group.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "models/kafka/common/settings.hpp"

struct rd_kafka_s;

namespace idemsim::live {

/// The header that says where a record is, as "PARTITION@OFFSET;". A proxy finds a fetch's records
/// by it, without reading batches.
inline constexpr std::string_view position_header = "idemsim-place";

inline std::string dead_letter_topic(const kafka::Settings& settings) {
  return settings.topic + "-dlt";
}

/// Each call waits for the broker, and throws an InputError if that fails.
class KafkaClient {
 public:
  /// Creates the topic and its dead-letter topic.
  KafkaClient(std::uint16_t port, const kafka::Settings& settings);

  /// `at` is where the record must land.
  void produce(kafka::Position at, const std::string& key, const std::string& value);
  /// False while the group has members, or has no coordinator yet.
  bool set_offsets(const kafka::Positions& positions);
  std::vector<std::optional<Offset>> committed();
  /// The values of all that have come since the last call.
  std::vector<std::string> new_dead_letters();

 private:
  using Client = std::unique_ptr<rd_kafka_s, void (*)(rd_kafka_s*)>;

  std::int64_t end_of(const std::string& topic, int partition);

  const kafka::Settings& settings_;
  Client producer_;
  Client reader_;
  std::int64_t dead_letters_ = 0;
};

}  // namespace idemsim::live
