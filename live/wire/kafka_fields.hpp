// The fields and headers of Kafka's protocol, after the message definitions of its clients module.
#pragma once

#include <algorithm>

#include "live/wire/fields.hpp"

namespace idemsim::live {

enum class Api : std::int16_t {
  produce = 0,
  fetch = 1,
  metadata = 3,
  offset_commit = 8,
  offset_fetch = 9,
  join = 11,
  heartbeat = 12,
  leave = 13,
  sync = 14,
  sasl_handshake = 17,
  api_versions = 18,
  init_producer_id = 22,
  end_transaction = 26,
  transaction_offset_commit = 28,
  consumer_heartbeat = 68,
};

/// As Kafka's protocol guide has it, such as "OffsetCommit".
std::string name_of_api(Api api);

struct KafkaHeader {
  Api api{};
  std::int16_t version = 0;
  std::int32_t correlation = 0;

  /// Whether this version uses compact strings and arrays, and tagged fields.
  bool is_flexible() const;
  /// Whether the response begins with throttle_time_ms.
  bool is_throttled() const;
  /// Whether the messages have a topic's id of 16 bytes in place of its name.
  bool has_topic_ids() const;
};

class KafkaFields : public Reader {
 public:
  KafkaFields(std::string_view bytes, bool is_flexible) : Reader(bytes), flexible_(is_flexible) {}

  std::size_t varint() {
    std::size_t value = 0;
    for (unsigned shift = 0; shift < 35; shift += 7) {
      const auto byte = number<std::uint8_t>();
      value |= std::size_t{byte & 0x7fU} << shift;
      if (byte < 0x80) break;
    }
    return value;
  }
  /// Null counts as empty.
  template <class Integer = std::int32_t>
  std::size_t length() {
    return flexible_ ? std::max<std::size_t>(varint(), 1) - 1
                     : std::max<Integer>(number<Integer>(), 0);
  }
  std::string_view string() { return take(length<std::int16_t>()); }
  std::string_view bytes() { return take(length()); }
  std::string_view topic(const KafkaHeader& header) {
    return header.has_topic_ids() ? take(16) : string();
  }
  void skip_tags() {
    for (std::size_t count = flexible_ ? varint() : 0; count > 0; --count) {
      varint();
      take(varint());
    }
  }
  /// Reads an array of structures. `read` takes one structure's fields, up to its tags.
  template <class Read>
  void for_each(Read read) {
    for (std::size_t count = length(); count > 0; --count) {
      read();
      skip_tags();
    }
  }

 private:
  bool flexible_;
};

struct KafkaRequest {
  /// `message` begins with its size.
  explicit KafkaRequest(std::string_view message);

  /// The body of this request's response, after any throttle_time_ms at its start.
  KafkaFields body_of(std::string_view response) const;

  KafkaHeader header;
  KafkaFields body;
};

}  // namespace idemsim::live
