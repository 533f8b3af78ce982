// The requests and replies of Kafka's two group protocols, for one group and one topic.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "idemsim/record.hpp"
#include "idemsim/time.hpp"
#include "sim/process.hpp"

namespace idemsim {

constexpr Offset operator+(Offset offset, std::int64_t records) {
  return Offset{static_cast<std::int64_t>(offset) + records};
}
constexpr std::int64_t operator-(Offset end, Offset start) {
  return static_cast<std::int64_t>(end) - static_cast<std::int64_t>(start);
}

}  // namespace idemsim

namespace idemsim::kafka {

/// The generation of a classic group. Under KIP-848, this is the epoch of a member or of the group.
enum class Generation : std::int32_t { none = -1 };
/// The UUID that follows the client id in a member's id.
enum class MemberId : std::uint64_t { none = 0 };

/// A position in the cluster's list of topics. The orders are sent to the first.
enum class TopicId : std::uint32_t { first };

/// The next offset to read in a partition.
struct Position {
  Partition partition;
  Offset offset;

  friend bool operator==(const Position&, const Position&) = default;
};
using Positions = std::vector<Position>;

enum class ErrorCode : std::uint8_t {
  none,
  /// This is not one of Kafka's codes. It means that the connection failed or the request timed
  /// out.
  disconnected,
  request_timed_out,
  coordinator_load_in_progress,
  coordinator_not_available,
  not_coordinator,
  not_leader_or_follower,
  not_enough_replicas,
  // The errors from here on are not retriable.
  message_too_large,
  illegal_generation,
  unknown_member_id,
  rebalance_in_progress,
  member_id_required,
  fenced_instance_id,
  fenced_member_epoch,
  stale_member_epoch,
  unreleased_instance_id,
  producer_fenced,
  /// An open transaction holds an offset of the partition. The consumer asks again by itself.
  unstable_offset_commit,
};

constexpr bool is_retriable(ErrorCode code) {
  return code != ErrorCode::none && code <= ErrorCode::not_enough_replicas;
}

/// The Java exception that a commit ends with.
enum class CommitError : std::uint8_t {
  none,
  commit_failed,
  rebalance_in_progress,
  retriable,
  timeout,
};

/// What happens to a record whose attempts are used up.
enum class OnExhausted : std::uint8_t {
  skip,
  dead_letter,
  stop,
  /// The consumer neither acknowledges the record nor seeks back to it, so the next commit skips
  /// it.
  move_on,
};

/// The member id and the generation that a request carries.
struct Credentials {
  MemberId member = MemberId::none;
  Generation generation = Generation::none;

  friend bool operator==(const Credentials&, const Credentials&) = default;
};

/// A sorted list of partitions.
using Partitions = std::vector<Partition>;

/// The partitions that a member says it owns, and the generation in which it got them.
struct OwnedPartitions {
  Partitions partitions;
  Generation generation = Generation::none;

  friend bool operator==(const OwnedPartitions&, const OwnedPartitions&) = default;
};

struct Subscriber {
  std::string_view client_id;
  MemberId member;
  /// Distinguishes the consumers of one process.
  std::uint32_t thread = 0;
  OwnedPartitions owned;
};

/// The partitions that an assignor gives to one member.
struct MemberPartitions {
  MemberId member;
  std::vector<Partition> partitions;
};
using Assignment = std::vector<MemberPartitions>;

struct JoinRequest {
  const sim::Host* host = nullptr;
  /// The generation is part of the subscription, so a join with a new generation counts as a change
  /// of metadata.
  Credentials credentials;
  Duration session_timeout{};
  Duration rebalance_timeout{};
  /// Together with the host, this number forms the group.instance.id of a static member.
  std::uint32_t thread = 0;
  bool is_static = false;
  OwnedPartitions owned;

  bool is_instance_of(const JoinRequest& other) const {
    return is_static && host == other.host && thread == other.thread;
  }
};

/// KIP-848's ConsumerGroupHeartbeat request. A heartbeat without an epoch joins the group.
using GroupHeartbeat = JoinRequest;

struct GroupHeartbeatReply {
  ErrorCode error = ErrorCode::none;
  Generation epoch = Generation::none;
  /// The partitions that the member may own now.
  Partitions partitions;
};

struct JoinReply {
  ErrorCode error = ErrorCode::none;
  Credentials credentials;
  /// Only the leader receives the list of members.
  std::vector<Subscriber> members;
};

struct SyncReply {
  ErrorCode error = ErrorCode::none;
  std::vector<Partition> partitions;
};

struct OffsetFetchReply {
  struct Entry {
    Partition partition;
    std::optional<Offset> committed;
    Offset start;
    Offset end;
  };
  ErrorCode error = ErrorCode::none;
  std::vector<Entry> entries;
};

struct FetchReply {
  struct Range {
    Partition partition;
    Offset from;
    Offset to;
  };
  /// An OFFSET_OUT_OF_RANGE error, together with the offsets that ListOffsets would then return.
  struct OutOfRange {
    Position asked;
    Offset start;
    Offset end;
  };
  ErrorCode error = ErrorCode::none;
  std::vector<Range> ranges;
  std::vector<OutOfRange> out_of_range;
};

/// A reply that has only an error code.
struct Status {
  ErrorCode error = ErrorCode::none;
};

}  // namespace idemsim::kafka
