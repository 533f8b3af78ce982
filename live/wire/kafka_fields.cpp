#include "live/wire/kafka_fields.hpp"

#include <array>
#include <limits>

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
