// Reads the few Kafka messages that the proxy must understand, and writes those that it makes up.
#pragma once

#include <map>
#include <vector>

#include "live/wire/kafka_fields.hpp"
#include "live/wire/kafka_records.hpp"
#include "models/kafka/common/log.hpp"
#include "models/kafka/common/settings.hpp"

namespace idemsim::live {

/// A topic's name or id, whichever the message has, with some of its partitions.
struct TopicPositions {
  std::string topic;
  kafka::Positions positions;
};

/// An OffsetCommit or a TxnOffsetCommit.
struct CommitRequest {
  std::string transactional_id;
  std::string group;
  std::string member_id;
  std::vector<TopicPositions> topics;
};
CommitRequest read_commit(KafkaRequest request);

struct ProduceRequest {
  std::string transactional_id;
  std::int16_t acks = -1;
  /// The offsets are all 0.
  std::vector<TopicPositions> topics;
  /// The record batches of each topic, for each of its partitions.
  std::vector<std::vector<std::string>> batches;
};
ProduceRequest read_produce(KafkaRequest request);

/// Where a fetch asks to read from. In a fetch session, a request lists only what has changed.
std::vector<TopicPositions> read_fetch_offsets(KafkaRequest request);

/// The error code of each topic and partition, in the response to a commit or to a Produce.
using PartitionErrors = std::map<std::pair<std::string, Partition>, std::int16_t>;
PartitionErrors read_partition_errors(const KafkaRequest& request, std::string_view response);
/// The offset of the first record, for each topic and partition that has taken a Produce.
using BaseOffsets = std::map<std::pair<std::string, Partition>, Offset>;
BaseOffsets read_base_offsets(const KafkaRequest& request, std::string_view response);

struct FetchedBatch {
  std::string topic;
  Partition partition{};
  Offset first{};
  Offset end{};
  /// The whole batch, within the response.
  std::string_view bytes;
};
std::vector<FetchedBatch> read_fetched_batches(const KafkaRequest& request,
                                               std::string_view response);

/// The name of each topic id in a Metadata response.
std::map<std::string, std::string> read_topic_names(const KafkaRequest& request,
                                                    std::string_view response);

/// A response that has the error code, and every other field empty.
std::string error_response(const KafkaRequest& request, std::int16_t code);
/// An ApiVersions request, which changes nothing.
std::string harmless_request(std::int32_t correlation);
std::string leave_request(const std::string& group, const std::string& member_id);

}  // namespace idemsim::live
