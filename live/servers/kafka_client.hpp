// idemsim's own client of the real broker. It creates the topics, produces the orders, reads the
// dead letters, and reads and resets the group's offsets.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "models/kafka/common/settings.hpp"

struct rd_kafka_s;

namespace idemsim::live {

/// The record header that holds "PARTITION@OFFSET;". It lets a proxy find the records in a Fetch
/// response without parsing record batches.
inline constexpr std::string_view position_header = "idemsim-place";

inline std::string dead_letter_topic(const kafka::Settings& settings) {
  return settings.topic + "-dlt";
}

/// Each call waits for the broker, and throws an InputError if that fails.
class KafkaClient {
 public:
  /// Creates the topic and its dead-letter topic.
  KafkaClient(std::uint16_t port, const kafka::Settings& settings);

  /// Throws an InputError unless the record is stored at the position `at`.
  void produce(kafka::Position at, const std::string& key, const std::string& value);
  /// Commits offsets for the group. Returns false while it has members, or has no coordinator yet.
  bool set_offsets(const kafka::Positions& positions);
  std::vector<std::optional<Offset>> committed();
  /// Returns the values of the dead letters that have arrived since the last call.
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
