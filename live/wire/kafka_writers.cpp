#include "live/wire/kafka_messages.hpp"

namespace idemsim::live {
namespace {

std::string framed(const std::string& message) {
  return bytes_of(static_cast<std::int32_t>(message.size())) + message;
}

std::string request_header(Api api, std::int32_t correlation) {
  constexpr std::int16_t version = 0;
  constexpr std::int16_t empty_client_id = 0;
  return bytes_of(static_cast<std::int16_t>(api)) + bytes_of(version) + bytes_of(correlation) +
         bytes_of(empty_client_id);
}

class ErrorResponse {
 public:
  ErrorResponse(const KafkaRequest& request, std::int16_t code)
      : request_(request), header_(request.header), code_(bytes_of(code)) {}

  std::string bytes() const {
    return framed(bytes_of(header_.correlation) + tags() +
                  (header_.is_throttled() ? bytes_of(std::int32_t{0}) : "") + body() + tags());
  }

 private:
  std::string tags() const { return std::string(header_.is_flexible() ? 1 : 0, '\0'); }
  template <class Integer = std::int32_t>
  std::string length(std::size_t size) const {
    return header_.is_flexible() ? varint_of(size + 1) : bytes_of(static_cast<Integer>(size));
  }

  std::string body() const {
    const std::string empty = length<std::int16_t>(0);
    const std::string minus_one = bytes_of(std::int64_t{-1});
    const int version = header_.version;
    switch (header_.api) {
      case Api::offset_commit:
      case Api::transaction_offset_commit:
        return for_each_partition(read_commit(request_).topics, "");
      case Api::produce:
        return for_each_partition(read_produce(request_).topics,
                                  minus_one + minus_one + (version >= 5 ? minus_one : "") +
                                      (version >= 8 ? length(0) + empty : "")) +
               bytes_of(std::int32_t{0});
      case Api::init_producer_id: {
        const std::string no_producer = minus_one + bytes_of(std::int16_t{-1});
        return code_ + no_producer + (version >= 6 ? no_producer : "");
      }
      case Api::end_transaction:
        return code_ + (version >= 5 ? minus_one + bytes_of(std::int16_t{-1}) : "");
      case Api::join:
        return code_ + bytes_of(std::int32_t{-1}) + (version >= 7 ? empty : "") + empty + empty +
               std::string(version >= 9 ? 1 : 0, '\0') + empty + length(0);
      case Api::sync:
        return code_ + (version >= 5 ? empty + empty : "") + length(0);
      case Api::leave:
        return code_ + (version >= 3 ? length(0) : "");
      case Api::consumer_heartbeat:
        // No message, member id, epoch, interval or assignment.
        return code_ + std::string(10, '\0') + '\xff';
      default:
        return code_;
    }
  }

  // `rest` holds the fields that follow a partition's error code.
  std::string for_each_partition(const std::vector<TopicPositions>& topics,
                                 const std::string& rest) const {
    std::string fields = length(topics.size());
    for (const auto& [topic, positions] : topics) {
      if (!header_.has_topic_ids()) fields += length<std::int16_t>(topic.size());
      fields += topic + length(positions.size());
      for (const kafka::Position& position : positions) {
        fields.append(bytes_of(static_cast<std::int32_t>(position.partition)))
            .append(code_ + rest + tags());
      }
      fields += tags();
    }
    return fields;
  }

  const KafkaRequest& request_;
  KafkaHeader header_;
  std::string code_;
};

}  // namespace

std::string error_response(const KafkaRequest& request, std::int16_t code) {
  return ErrorResponse(request, code).bytes();
}

std::string harmless_request(std::int32_t correlation) {
  return framed(request_header(Api::api_versions, correlation));
}

std::string leave_request(const std::string& group, const std::string& member_id) {
  std::string message = request_header(Api::leave, 0);
  for (const std::string& text : {group, member_id})
    message += bytes_of(static_cast<std::int16_t>(text.size())) + text;
  return framed(message);
}

}  // namespace idemsim::live
