#include "live/wire/kafka_fields.hpp"

#include <array>
#include <limits>
#include <map>

namespace idemsim::live {
namespace {

constexpr int no_version = std::numeric_limits<int>::max();

// The first version of an API that has each feature.
struct FirstVersions {
  Api api{};
  int flexible = no_version;
  int throttled = no_version;
  int topic_ids = no_version;
};

FirstVersions first_versions_of(Api api) {
  constexpr auto table = std::to_array<FirstVersions>({
      {Api::produce, 9, no_version, 13},
      {Api::fetch, 12, 1, 13},
      {Api::metadata, 9, 3},
      {Api::offset_commit, 8, 3, 10},
      {Api::join, 6, 2},
      {Api::heartbeat, 4, 1},
      {Api::leave, 4, 1},
      {Api::sync, 4, 1},
      {Api::init_producer_id, 2, 0},
      {Api::end_transaction, 3, 0},
      {Api::transaction_offset_commit, 3, 0},
      {Api::consumer_heartbeat, 0, 0, 0},
  });
  const auto found = std::ranges::find(table, api, &FirstVersions::api);
  return found == table.end() ? FirstVersions{api} : *found;
}

}  // namespace

std::string name_of_api(Api api) {
  static const std::map<int, std::string> names{{0, "Produce"},
                                                {1, "Fetch"},
                                                {2, "ListOffsets"},
                                                {3, "Metadata"},
                                                {8, "OffsetCommit"},
                                                {9, "OffsetFetch"},
                                                {10, "FindCoordinator"},
                                                {11, "JoinGroup"},
                                                {12, "Heartbeat"},
                                                {13, "LeaveGroup"},
                                                {14, "SyncGroup"},
                                                {18, "ApiVersions"},
                                                {19, "CreateTopics"},
                                                {22, "InitProducerId"},
                                                {23, "OffsetForLeaderEpoch"},
                                                {24, "AddPartitionsToTxn"},
                                                {25, "AddOffsetsToTxn"},
                                                {26, "EndTxn"},
                                                {28, "TxnOffsetCommit"},
                                                {32, "DescribeConfigs"},
                                                {60, "DescribeCluster"},
                                                {68, "ConsumerGroupHeartbeat"},
                                                {71, "GetTelemetrySubscriptions"}};
  const auto known = names.find(static_cast<int>(api));
  return known == names.end() ? "API key " + std::to_string(static_cast<int>(api)) : known->second;
}

bool KafkaHeader::is_flexible() const { return version >= first_versions_of(api).flexible; }
bool KafkaHeader::is_throttled() const { return version >= first_versions_of(api).throttled; }
bool KafkaHeader::has_topic_ids() const { return version >= first_versions_of(api).topic_ids; }

// The client id is never a compact string, so that a broker can read it in any version.
KafkaRequest::KafkaRequest(std::string_view message) : body(message, false) {
  body.take(4);
  header = {Api{body.number<std::int16_t>()}, body.number<std::int16_t>(),
            body.number<std::int32_t>()};
  body.string();
  body = KafkaFields(body.take(body.left()), header.is_flexible());
  body.skip_tags();
}

KafkaFields KafkaRequest::body_of(std::string_view response) const {
  KafkaFields in(response, header.is_flexible());
  in.take(8);
  in.skip_tags();
  if (header.is_throttled()) in.take(4);
  return in;
}

}  // namespace idemsim::live
