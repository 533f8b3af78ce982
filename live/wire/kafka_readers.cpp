#include "live/wire/kafka_messages.hpp"

namespace idemsim::live {
namespace {

// Only a batch's header is read, so it does not matter how its records are compressed.
void read_batches(std::string_view records, FetchedBatch batch, std::vector<FetchedBatch>& all) {
  constexpr std::size_t up_to_the_last_offset = 15;
  constexpr std::int16_t is_a_transaction_marker = 0x20;
  for (Reader in(records); in.left() >= 12;) {
    const std::size_t start = records.size() - in.left();
    const auto first = in.number<std::int64_t>();
    const auto size = in.number<std::uint32_t>();
    // The broker may cut the last batch short, and the client then ignores it.
    if (size > in.left() || size < up_to_the_last_offset) return;
    Reader header(in.take(size));
    header.take(9);  // The leader epoch, the magic byte and the CRC.
    const bool is_a_marker = (header.number<std::int16_t>() & is_a_transaction_marker) != 0;
    batch.bytes = records.substr(start, records.size() - in.left() - start);
    batch.first = Offset{first};
    batch.end = Offset{static_cast<std::int64_t>(static_cast<std::uint64_t>(first) +
                                                 header.number<std::uint32_t>() + 1)};
    if (!is_a_marker) all.push_back(batch);
  }
}

struct PartitionResults {
  PartitionErrors errors;
  BaseOffsets base_offsets;
};

PartitionResults read_partition_results(const KafkaRequest& request, std::string_view response) {
  PartitionResults results;
  KafkaFields in = request.body_of(response);
  const int version = request.header.version;
  in.for_each([&] {
    const std::string topic(in.topic(request.header));
    in.for_each([&] {
      const Partition partition{in.number<std::int32_t>()};
      const auto error = results.errors[{topic, partition}] = in.number<std::int16_t>();
      if (request.header.api != Api::produce) return;
      const auto base = in.number<std::int64_t>();
      if (error == 0 && base >= 0) results.base_offsets[{topic, partition}] = Offset{base};
      in.take(version >= 5 ? 16 : 8);  // The append time and the log's start.
      if (version < 8) return;
      in.for_each([&] {  // The errors of single records.
        in.take(4);
        in.string();
      });
      in.string();
    });
  });
  return results;
}

}  // namespace

CommitRequest read_commit(KafkaRequest request) {
  KafkaFields& in = request.body;
  const int version = request.header.version;
  const bool in_a_transaction = request.header.api == Api::transaction_offset_commit;
  CommitRequest commit;
  if (in_a_transaction) commit.transactional_id = in.string();
  commit.group = in.string();
  if (in_a_transaction) in.take(10);  // The producer's id and epoch.
  if (version >= (in_a_transaction ? 3 : 1)) {
    in.take(4);  // The generation.
    commit.member_id = in.string();
    if (in_a_transaction || version >= 7) in.string();  // group.instance.id.
  }
  if (!in_a_transaction && version >= 2 && version <= 4) in.take(8);  // The retention.
  in.for_each([&] {
    TopicPositions& topic = commit.topics.emplace_back();
    topic.topic = in.topic(request.header);
    in.for_each([&] {
      topic.positions.push_back(
          {Partition{in.number<std::int32_t>()}, Offset{in.number<std::int64_t>()}});
      if (version >= (in_a_transaction ? 2 : 6)) in.take(4);  // The leader epoch.
      in.string();                                            // The metadata.
    });
  });
  return commit;
}

std::vector<TopicPositions> read_fetch_offsets(KafkaRequest request) {
  std::vector<TopicPositions> topics;
  KafkaFields& in = request.body;
  const int version = request.header.version;
  if (version < 4) return topics;   // Kafka 4 refuses these versions.
  if (version < 15) in.take(4);     // The replica's id.
  in.take(version >= 7 ? 21 : 13);  // The limits, the isolation level and the session.
  in.for_each([&] {
    TopicPositions& topic = topics.emplace_back();
    topic.topic = in.topic(request.header);
    in.for_each([&] {
      const Partition partition{in.number<std::int32_t>()};
      if (version >= 9) in.take(4);  // The leader epoch.
      topic.positions.push_back({partition, Offset{in.number<std::int64_t>()}});
      if (version >= 12) in.take(4);   // The last fetched epoch.
      in.take(version >= 5 ? 12 : 4);  // The log's start, and the limit of bytes.
    });
  });
  return topics;
}

ProduceRequest read_produce(KafkaRequest request) {
  KafkaFields& in = request.body;
  ProduceRequest produce;
  if (request.header.version >= 3) produce.transactional_id = in.string();
  produce.acks = in.number<std::int16_t>();
  in.take(4);  // The timeout.
  in.for_each([&] {
    TopicPositions& topic = produce.topics.emplace_back();
    topic.topic = in.topic(request.header);
    std::vector<std::string>& batches = produce.batches.emplace_back();
    in.for_each([&] {
      topic.positions.push_back({Partition{in.number<std::int32_t>()}, Offset{0}});
      batches.emplace_back(in.bytes());
    });
  });
  return produce;
}

PartitionErrors read_partition_errors(const KafkaRequest& request, std::string_view response) {
  return read_partition_results(request, response).errors;
}

BaseOffsets read_base_offsets(const KafkaRequest& request, std::string_view response) {
  return read_partition_results(request, response).base_offsets;
}

std::vector<FetchedBatch> read_fetched_batches(const KafkaRequest& request,
                                               std::string_view response) {
  std::vector<FetchedBatch> batches;
  KafkaFields in = request.body_of(response);
  const int version = request.header.version;
  if (version < 4) return batches;  // Kafka 4 refuses these versions.
  if (version >= 7) in.take(6);     // The error code and the session id.
  in.for_each([&] {
    const std::string topic(in.topic(request.header));
    in.for_each([&] {
      const Partition partition{in.number<std::int32_t>()};
      in.take(version >= 5 ? 26 : 18);    // The error code, and the log's end and start offsets.
      in.for_each([&] { in.take(16); });  // The aborted transactions.
      if (version >= 11) in.take(4);      // The preferred replica.
      read_batches(in.bytes(), {topic, partition}, batches);
    });
  });
  return batches;
}

std::map<std::string, std::string> read_topic_names(const KafkaRequest& request,
                                                    std::string_view response) {
  std::map<std::string, std::string> names;
  if (request.header.version < 10) return names;
  KafkaFields in = request.body_of(response);
  in.for_each([&] {  // Each broker's id, host, port and rack.
    in.take(4);
    in.string();
    in.take(4);
    in.string();
  });
  in.string();  // The cluster's id.
  in.take(4);   // The controller.
  in.for_each([&] {
    const bool exists = in.number<std::int16_t>() == 0;
    const std::string_view name = in.string();
    const std::string id(in.take(16));
    if (exists) names[id] = name;
    in.take(1);
    in.for_each([&] {  // Each partition's state, and its three lists of replicas.
      in.take(14);
      for (int list = 0; list < 3; ++list) in.take(4 * in.length());
    });
    in.take(4);  // The authorized operations.
  });
  return names;
}

}  // namespace idemsim::live
