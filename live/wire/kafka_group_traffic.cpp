#include "live/wire/kafka_group_traffic.hpp"

namespace idemsim::live {
namespace {

struct MembershipRequest {
  Operation operation{};
  GroupObserver::Member member;
  /// Only a JoinGroup has them.
  std::optional<GroupObserver::Timeouts> timeouts;
  /// The subscription of a JoinGroup.
  std::vector<std::string> topics;
};

// `in` is past the member's id. Each assignor has the subscription again, so the first is read.
std::vector<std::string> topics_of_join(KafkaFields& in, int version) {
  if (version >= 5) in.string();  // group.instance.id.
  if (in.string() != "consumer" || in.length() == 0) return {};
  in.string();  // The assignor.
  KafkaFields subscription(in.bytes(), false);
  subscription.take(2);  // The version.
  std::vector<std::string> topics;
  subscription.for_each([&] { topics.emplace_back(subscription.string()); });
  return topics;
}

// KIP-848 uses ConsumerGroupHeartbeat to join, sync, heartbeat and leave. A request that lists the
// member's partitions acknowledges an assignment, so it counts as a sync.
Operation operation_of_heartbeat(KafkaFields& in, int version) {
  if (const auto epoch = in.number<std::int32_t>(); epoch <= 0)
    return epoch == 0 ? Operation::join : Operation::leave;
  in.string();  // group.instance.id.
  in.string();  // The rack.
  in.take(4);   // The rebalance timeout.
  for (std::size_t topics = in.length(); topics > 0; --topics) in.string();
  if (version >= 1) in.string();  // The pattern of topics.
  in.string();                    // The assignor.
  return in.varint() == 0 ? Operation::heartbeat : Operation::sync;
}

MembershipRequest read_membership(sim::HostId host, KafkaRequest request) {
  KafkaFields& in = request.body;
  const auto [api, version, correlation] = request.header;
  MembershipRequest read{.member = {host, std::string(in.string())}};
  if (api == Api::join) {
    read.operation = Operation::join;
    const std::chrono::milliseconds session(in.number<std::int32_t>());
    read.timeouts = {session,
                     version >= 1 ? std::chrono::milliseconds(in.number<std::int32_t>()) : session};
  } else if (api == Api::leave) {
    read.operation = Operation::leave;
    if (version >= 3 && in.length() == 0) return read;
  } else if (api != Api::consumer_heartbeat) {
    read.operation = api == Api::sync ? Operation::sync : Operation::heartbeat;
    in.take(4);  // The generation.
  }
  read.member.id = in.string();
  if (api == Api::join) read.topics = topics_of_join(in, version);
  if (api == Api::consumer_heartbeat) read.operation = operation_of_heartbeat(in, version);
  return read;
}

GroupObserver::Assignment read_assignment(const TrafficObserver& observer, KafkaFields& in,
                                          const KafkaHeader& header) {
  GroupObserver::Assignment assignment;
  in.for_each([&] {
    std::vector<Partition>& partitions = assignment[topic_name(observer, in.topic(header))];
    for (std::size_t count = in.length(); count > 0; --count)
      partitions.push_back(Partition{in.number<std::int32_t>()});
  });
  return assignment;
}

}  // namespace

bool is_about_membership(Api api) {
  return (api >= Api::join && api <= Api::sync) || api == Api::consumer_heartbeat;
}

std::string topic_name(const TrafficObserver& observer, std::string_view name_or_id) {
  const auto known = observer.topic_names.find(name_or_id);
  return known == observer.topic_names.end() ? std::string(name_or_id) : known->second;
}

std::optional<Operation> observe_group_request(TrafficObserver& observer, sim::HostId host,
                                               const KafkaRequest& request) {
  const auto [operation, member, timeouts, topics] = read_membership(host, request);
  for (const std::string& topic : topics) observer.on_topic_needed(topic);
  if (operation == Operation::join) observer.group.on_join(member, timeouts);
  if (operation == Operation::leave) observer.group.on_leave(member);
  // Under KIP-848, a librdkafka member with no partition may list its empty assignment every time.
  if (operation == Operation::heartbeat ||
      (operation == Operation::sync && request.header.api == Api::consumer_heartbeat))
    observer.group.on_heartbeat(member);
  return observer.group.is_followed(member.group) ? std::optional(operation) : std::nullopt;
}

void observe_group_response(TrafficObserver& observer, sim::HostId host,
                            const KafkaRequest& request, std::string_view response) {
  constexpr std::int16_t illegal_generation = 22;
  constexpr std::int16_t unknown_member_id = 25;
  GroupObserver& group = observer.group;
  auto [operation, member, timeouts, topics] = read_membership(host, request);
  const auto [api, version, correlation] = request.header;
  KafkaFields in = request.body_of(response);
  const auto error = in.number<std::int16_t>();
  group.on_response(member, error == 0);
  // After these errors a client may come back under another id.
  if (error == unknown_member_id || error == illegal_generation) group.forget(member);
  if (error != 0 || operation == Operation::leave) return;

  if (api == Api::join) {
    const auto generation = in.number<std::int32_t>();
    // The protocol's type and name, the leader, and whether to skip the assignment.
    for (int skipped = version >= 7 ? 0 : 1; skipped < 3; ++skipped) in.string();
    if (version >= 9) in.take(1);
    member.id = in.string();
    group.on_joined(member, generation);
  } else if (api == Api::sync) {
    for (int skipped = 0; version >= 5 && skipped < 2; ++skipped) in.string();
    KafkaFields assignment(in.bytes(), false);
    if (assignment.left() == 0) return group.on_assignment(member, {});
    assignment.take(2);  // The version.
    group.on_assignment(member, read_assignment(observer, assignment, request.header));
  } else if (api == Api::consumer_heartbeat) {
    in.string();  // The error message.
    if (const std::string_view id = in.string(); !id.empty()) member.id = id;
    group.on_generation(member, in.number<std::int32_t>());
    in.take(4);  // The heartbeat interval.
    if (in.number<std::int8_t>() >= 0)
      group.on_assignment(member, read_assignment(observer, in, request.header));
  }
}

}  // namespace idemsim::live
