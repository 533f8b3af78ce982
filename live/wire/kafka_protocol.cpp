// Kafka's protocol, after the message definitions of its clients module.
#include <algorithm>
#include <array>

#include "live/wire/fields.hpp"
#include "live/wire/protocol.hpp"

namespace idemsim::live {
namespace {

using std::int16_t;
using std::int32_t;

enum class Api : int16_t {
  produce = 0,
  fetch = 1,
  offset_commit = 8,
  offset_fetch = 9,
  join = 11,
  heartbeat = 12,
  leave = 13,
  sync = 14,
  api_versions = 18,
  consumer_heartbeat = 68,
};

// Kafka's numeric error codes, indexed by kafka::ErrorCode.
constexpr std::array<int16_t, 12> codes{0, 13, 7, 14, 15, 16, 6, 19, 10, 22, 25, 27};

struct Header {
  Api api{};
  int16_t version = 0;
  int32_t correlation = 0;
  std::string client;
  /// Whether this version uses compact strings and arrays, and tagged fields.
  bool flexible = false;
};

bool is_flexible(Api api, int version) {
  if (api == Api::offset_commit) return version >= 8;
  if (api == Api::join) return version >= 6;
  return api == Api::consumer_heartbeat || (api > Api::join && api <= Api::sync && version >= 4);
}

class Fields : public Reader {
 public:
  Fields(std::string_view bytes, bool compact) : Reader(bytes), flexible(compact) {}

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
  template <class Integer = int32_t>
  std::size_t length() {
    return flexible ? std::max<std::size_t>(varint(), 1) - 1
                    : std::max<Integer>(number<Integer>(), 0);
  }
  std::string_view string() { return take(length<int16_t>()); }
  void skip_tags() {
    for (std::size_t count = flexible ? varint() : 0; count > 0; --count) {
      varint();
      take(varint());
    }
  }

  bool flexible;
};

// Leaves `in` at the request's body.
Header header_of(Fields& in) {
  in.take(4);
  Header header{Api{in.number<int16_t>()}, in.number<int16_t>(), in.number<int32_t>(),
                std::string(in.string())};
  in.flexible = header.flexible = is_flexible(header.api, header.version);
  in.skip_tags();
  return header;
}

Header header_of(const Exchange& exchange) {
  Fields in(exchange.request, false);
  return header_of(in);
}

// Whether the response begins with throttle_time_ms. Each group API added it in a different
// version.
bool is_throttled(const Header& header) {
  if (header.api == Api::offset_commit) return header.version >= 3;
  return header.version >= (header.api == Api::join ? 2 : 1) ||
         header.api == Api::consumer_heartbeat;
}

Fields body_of(const Header& header, std::string_view reply) {
  Fields in(reply.substr(8), header.flexible);
  in.skip_tags();
  if (is_throttled(header)) in.take(4);
  return in;
}

struct Commit {
  std::string group;
  /// A topic is identified by its name, or from version 10 on by its id.
  struct Topic {
    std::string name;
    kafka::Positions positions;
  };
  std::vector<Topic> topics;
};

Commit commit_in(const Exchange& exchange) {
  Fields in(exchange.request, false);
  const int version = header_of(in).version;
  Commit commit{std::string(in.string())};
  in.take(4);
  in.string();
  if (version >= 7) in.string();
  if (version <= 4) in.take(8);
  for (std::size_t topics = in.length(); topics > 0; --topics) {
    auto& topic = commit.topics.emplace_back(
        Commit::Topic{std::string(version >= 10 ? in.take(16) : in.string())});
    for (std::size_t partitions = in.length(); partitions > 0; --partitions) {
      topic.positions.push_back(
          {Partition{in.number<int32_t>()}, Offset{in.number<std::int64_t>()}});
      if (version >= 6) in.take(4);
      in.string();
      in.skip_tags();
    }
    in.skip_tags();
  }
  return commit;
}

std::map<Partition, int16_t> errors_of_commit(const Header& header, std::string_view reply) {
  std::map<Partition, int16_t> errors;
  Fields in = body_of(header, reply);
  for (std::size_t topics = in.length(); topics > 0; --topics) {
    header.version >= 10 ? in.take(16) : in.string();
    for (std::size_t partitions = in.length(); partitions > 0; --partitions) {
      const Partition partition{in.number<int32_t>()};
      errors[partition] = in.number<int16_t>();
      in.skip_tags();
    }
    in.skip_tags();
  }
  return errors;
}

std::vector<Partition> partitions_in(Fields& in, bool by_id) {
  std::vector<Partition> partitions;
  const std::size_t topics = in.length();
  if (topics > 1)
    throw InputError(
        "the consumer subscribes to several topics, but `live` supports only the one in "
        "IDEMSIM_TOPIC");
  if (topics == 1) by_id ? in.take(16) : in.string();
  for (std::size_t count = topics == 1 ? in.length() : 0; count > 0; --count)
    partitions.push_back(Partition{in.number<int32_t>()});
  return partitions;
}

std::string framed(const std::string& message) {
  return bytes_of(static_cast<int32_t>(message.size())) + message;
}

// Builds a response that has an error code, and every other field empty.
class ErrorResponse {
 public:
  ErrorResponse(Header header, int16_t code) : header_(std::move(header)), code_(bytes_of(code)) {}

  std::string to(const Exchange& exchange) const {
    return framed(
        bytes_of(header_.correlation) + tags() +
        (is_throttled(header_) ? bytes_of(int32_t{0}) : "") +
        (header_.api == Api::offset_commit ? of_commit(commit_in(exchange)) : code_ + rest()) +
        tags());
  }

 private:
  std::string tags() const { return std::string(header_.flexible ? 1 : 0, '\0'); }
  template <class Integer = int32_t>
  std::string length(std::size_t size) const {
    if (!header_.flexible) return bytes_of(static_cast<Integer>(size));
    std::string bytes;
    for (++size; size >= 0x80; size >>= 7U) bytes += static_cast<char>((size & 0x7fU) | 0x80U);
    return bytes + static_cast<char>(size);
  }

  std::string rest() const {
    const std::string empty = length<int16_t>(0);
    const int version = header_.version;
    switch (header_.api) {
      case Api::join:
        return bytes_of(int32_t{-1}) + (version >= 7 ? empty : "") + empty + empty +
               std::string(version >= 9 ? 1 : 0, '\0') + empty + length(0);
      case Api::sync:
        return (version >= 5 ? empty + empty : "") + length(0);
      case Api::leave:
        return version >= 3 ? length(0) : "";
      case Api::consumer_heartbeat:
        // No message, member id, epoch, interval or assignment.
        return std::string(10, '\0') + '\xff';
      default:
        return "";
    }
  }

  std::string of_commit(const Commit& commit) const {
    std::string body = length(commit.topics.size());
    for (const auto& [name, positions] : commit.topics) {
      body += (header_.version >= 10 ? "" : length<int16_t>(name.size())) + name +
              length(positions.size());
      for (const kafka::Position& position : positions)
        body += bytes_of(static_cast<int32_t>(position.partition)) + code_ + tags();
      body += tags();
    }
    return body;
  }

  Header header_;
  std::string code_;
};

class KafkaProtocol final : public Protocol {
 public:
  using Protocol::Protocol;

  std::size_t request_size(std::string_view bytes) override {
    const std::size_t size =
        bytes.size() < 4 ? 4 : std::size_t{4} + Reader(bytes).number<std::uint32_t>();
    return size <= bytes.size() ? size : 0;
  }
  std::size_t reply_size(std::string_view bytes, const Exchange* /*awaited*/) override {
    return request_size(bytes);
  }

  void parse_request(Exchange& exchange) override {
    Fields in(exchange.request, false);
    const Header header = header_of(in);
    exchange.operation = operation_of(header, in);
    if (exchange.operation == Operation::join || exchange.operation == Operation::leave)
      observer.group.on_join_or_leave({host, header.client}, exchange.operation == Operation::join);
    if (header.api == Api::offset_commit) {
      for (const kafka::Position& position : committed_positions(exchange))
        std::ranges::copy(observer.orders_committed_by(position),
                          std::back_inserter(exchange.orders));
    }
    if (header.api != Api::produce) return;
    in.flexible = header.version >= 9;
    in.skip_tags();
    in.string();
    exchange.has_reply = in.number<int16_t>() != 0;
    add_orders_in(exchange, exchange.request);
  }

  std::string substitute_request(const Exchange& exchange) override {
    return framed(bytes_of(static_cast<int16_t>(Api::api_versions)) + bytes_of(int16_t{0}) +
                  bytes_of(header_of(exchange).correlation) + bytes_of(int16_t{0}));
  }
  std::string error_reply(const Exchange& exchange, std::string_view /*reply*/) override {
    return ErrorResponse(header_of(exchange), codes.at(*exchange.error)).to(exchange);
  }

  void on_reply_from_server(Exchange& exchange, std::string_view reply) override {
    if (exchange.operation == Operation::fetch) add_orders_in(exchange, reply);
    if (exchange.operation == Operation::dead_letter) observer.on_write(host, Service::kafka);
    if (exchange.operation != Operation::offset_commit) return;
    auto errors = errors_of_commit(header_of(exchange), reply);
    for (const kafka::Position& position : committed_positions(exchange)) {
      if (errors[position.partition] == 0) observer.on_commit(host, position);
    }
  }

  void on_reply_to_client(const Exchange& exchange, std::string_view reply) override {
    const Header header = header_of(exchange);
    if (header.api == Api::fetch) observer.on_fetch_response(host, observer.records_in(reply));
    if (header.api == Api::offset_commit)
      on_commit_response(exchange, errors_of_commit(header, reply));
    if (exchange.operation >= Operation::heartbeat && exchange.operation <= Operation::sync)
      on_group_response(header, reply);
  }

 private:
  // KIP-848 uses ConsumerGroupHeartbeat to join, sync, heartbeat and leave. A request that lists
  // the member's partitions acknowledges an assignment, so it counts as a sync.
  static std::optional<Operation> operation_of(const Header& header, Fields in) {
    for (const auto& [api, operation] : {std::pair{Api::produce, Operation::dead_letter},
                                         {Api::fetch, Operation::fetch},
                                         {Api::offset_commit, Operation::offset_commit},
                                         {Api::offset_fetch, Operation::offset_fetch},
                                         {Api::join, Operation::join},
                                         {Api::heartbeat, Operation::heartbeat},
                                         {Api::leave, Operation::leave},
                                         {Api::sync, Operation::sync}}) {
      if (header.api == api) return operation;
    }
    if (header.api != Api::consumer_heartbeat) return std::nullopt;
    in.string();
    in.string();
    if (const auto epoch = in.number<int32_t>(); epoch <= 0)
      return epoch == 0 ? Operation::join : Operation::leave;
    in.string();
    in.string();
    in.take(4);
    for (std::size_t topics = in.length(); topics > 0; --topics) in.string();
    if (header.version >= 1) in.string();
    in.string();
    return in.varint() == 0 ? Operation::heartbeat : Operation::sync;
  }

  void add_orders_in(Exchange& exchange, std::string_view bytes) const {
    for (const auto& [partition, offset] : observer.records_in(bytes))
      exchange.orders.push_back(observer.log.at(partition, offset).payment);
  }

  kafka::Positions committed_positions(const Exchange& exchange) const {
    const Commit commit = commit_in(exchange);
    const std::string& group = observer.world.scenario.kafka.group;
    if (commit.group != group)
      throw InputError("the consumer commits offsets for the group " + commit.group +
                       ", but it must use the group in IDEMSIM_GROUP, which is " + group);
    return commit.topics.empty() ? kafka::Positions() : commit.topics.front().positions;
  }

  void on_commit_response(const Exchange& exchange,
                          const std::map<Partition, int16_t>& errors) const {
    using kafka::CommitError;
    const int16_t code = errors.empty() ? int16_t{0} : errors.begin()->second;
    if (code == 0) return;
    CommitError error = code < 22 ? CommitError::retriable : CommitError::commit_failed;
    if (code == 27) error = CommitError::rebalance_in_progress;
    observer.world.trace.emit(event::CommitFailed{host, error, committed_positions(exchange)});
  }

  void on_group_response(const Header& header, std::string_view reply) const {
    const GroupObserver::Member member{host, header.client};
    Fields in = body_of(header, reply);
    const bool accepted = in.number<int16_t>() == 0;
    observer.group.on_heartbeat_response(member, accepted);
    if (!accepted) return;
    if (header.api == Api::join) observer.group.on_generation(member, in.number<int32_t>());
    if (header.api == Api::sync) {
      for (int skipped = 0; header.version >= 5 && skipped < 2; ++skipped) in.string();
      const std::string_view bytes = in.take(in.length());
      Fields assignment(bytes.substr(std::min<std::size_t>(bytes.size(), 2)), false);
      observer.group.on_assignment(
          member, bytes.empty() ? std::vector<Partition>() : partitions_in(assignment, false));
    }
    if (header.api != Api::consumer_heartbeat) return;
    in.string();
    in.string();
    observer.group.on_generation(member, in.number<int32_t>());
    in.take(4);
    if (in.number<std::int8_t>() >= 0)
      observer.group.on_assignment(member, partitions_in(in, true));
  }
};

}  // namespace

std::unique_ptr<Protocol> kafka_protocol(TrafficObserver& observer, sim::HostId host) {
  return std::make_unique<KafkaProtocol>(observer, host);
}

}  // namespace idemsim::live
