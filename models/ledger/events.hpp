// The events that a run can report. The order of `Event`'s alternatives and the order of their
// fields are part of the trace hash, so changing either changes every pinned hash.
//
// The scope of an event of a consumer or its group is `kafka::Settings::listener`.
#pragma once

#include <cstdint>
#include <vector>

#include <boost/variant2/variant.hpp>

#include "idemsim/record.hpp"
#include "idemsim/result.hpp"
#include "models/common/operation.hpp"
#include "models/kafka/common/protocol.hpp"
#include "models/ledger/call_data.hpp"
#include "sim/process.hpp"
#include "sim/trace.hpp"

namespace idemsim {
namespace event {

using sim::HostId;

struct Appended {
  PaymentId payment;
  Partition partition;
  Offset offset;
};
struct SendAbandoned {
  HostId host;
  PaymentId payment;
};

struct MemberJoined {
  HostId host;
};
struct MemberRemoved {
  enum class Why : std::uint8_t { left, session_expired, missed_rebalance };
  HostId host;
  Why why;
};
/// A static member has returned and replaced its old member.
struct MemberReplaced {
  HostId host;
};
struct RebalanceBegan {};
struct OffsetsExpired {};
struct LeadersMoved {
  std::uint32_t from;
  std::uint32_t to;
};
struct PartitionMoved {
  Partition partition;
  HostId from;
  HostId to;
};
struct OffsetCommitted {
  HostId host;
  Partition partition;
  Offset from;
  Offset to;
};
struct OffsetReset {
  Partition partition;
  Offset to;
};

struct Assigned {
  HostId host;
  kafka::Generation generation;
  std::vector<Partition> partitions;
};
struct Revoked {
  HostId host;
  bool lost;
  std::vector<Partition> partitions;
};
struct Positioned {
  HostId host;
  Partition partition;
  Offset offset;
  bool committed;
};
/// librdkafka has not heard from the coordinator for a session timeout.
struct SessionPresumedLost {
  HostId host;
};
/// The partition has no valid offset to read from, and auto.offset.reset is none.
struct NoOffset {
  HostId host;
  Partition partition;
};
struct PollTimedOut {
  HostId host;
};
struct CommitFailed {
  HostId host;
  kafka::CommitError error;
  kafka::Positions positions;
};

struct Delivered {
  HostId host;
  PaymentId payment;
  Partition partition;
  Offset offset;
};
struct Relayed {
  HostId host;
  PaymentId payment;
};
struct CallEnded {
  enum class Found : std::uint8_t { done, nothing, existing, rolled_back, several, queued };
  HostId host;
  PaymentId payment;
  Operation operation;
  Found found;
};
struct CallFailed {
  HostId host;
  PaymentId payment;
  Operation operation;
  ErrorKind error;
};
struct Handled {
  enum class As : std::uint8_t { acknowledged, retry_later, parked, unacknowledged };
  HostId host;
  PaymentId payment;
  As as;
};
struct AttemptFailed {
  HostId host;
  PaymentId payment;
  Error error;
};
struct Exhausted {
  HostId host;
  PaymentId payment;
  kafka::OnExhausted action;
};
struct DeadLettered {
  HostId host;
  PaymentId payment;
};

/// The handler wrote a log message. The text is in the trace entry's `detail`.
struct Logged {
  HostId host;
  PaymentId payment;
};

struct Charged {
  HostId host;
  PaymentId payment;
  std::uint32_t nth;
};
struct ChargeReplayed {
  HostId host;
  PaymentId payment;
};
struct ChargeForgotten {
  PaymentId payment;
};
struct LockAwaited {
  HostId host;
  PaymentId payment;
  HostId holder;
};
struct TransactionAbandoned {
  enum class Why : std::uint8_t { connection_closed, idle_timeout };
  HostId host;
  PaymentId payment;
  Why why;
};

struct ProcessChanged {
  enum class To : std::uint8_t { started, stopped, killed, woke };
  HostId host;
  To to;
};
/// A step of the script has run. `host` is the step's target, if it has one.
struct StepFired {
  std::uint32_t step;
  HostId host;
};
/// The step found nothing to act on, as when it crashes a consumer that is not running.
struct StepHadNoEffect {
  std::uint32_t step;
  HostId host;
};
struct FaultEnded {
  std::uint32_t step;
  HostId host;
};

/// The gateway's HTTP client is going to repeat a request, without the handler's knowledge.
struct HttpRetried {
  HostId host;
  PaymentId payment;
};
/// Spring has stopped waiting for the listener containers, and the process is about to exit.
struct ShutdownTimedOut {
  HostId host;
};
/// The deserializer throws inside poll(). It does so on every later poll too, without an event.
struct PollFailed {
  HostId host;
  PaymentId payment;
  Partition partition;
  Offset offset;
};
/// A worker thread has called Spring's nack(), which throws. The record stays unacknowledged.
struct NackRefused {
  HostId host;
  PaymentId payment;
};
/// A call of a real service has ended. The entry's `detail` has the call and its result.
struct RealCallEnded {
  HostId host;
  PaymentId payment;
  Operation operation;
  bool failed;
  /// The same for every call that comes from one place in the service, whatever its order.
  std::uint64_t place;
};
/// An effect other than the charge has happened. The entry's `detail` has its name.
struct EffectHappened {
  HostId host;
  PaymentId payment;
  /// The kind of call that brings it about.
  Operation operation;
  std::uint32_t nth;
};

/// A record has been stored in another topic than the first. The entry's `detail` names the topic.
struct Published {
  HostId host;
  PaymentId payment;
  Partition partition;
  Offset offset;
  bool in_a_transaction;
};
/// A new leader lacks a record that the old one had acknowledged. `detail` names the topic.
struct RecordTruncated {
  PaymentId payment;
};
/// There is one of these for each order that the Kafka transaction has a record or an offset of.
struct KafkaTransactionEnded {
  enum class How : std::uint8_t { committed, aborted, timed_out, replaced };
  HostId host;
  PaymentId payment;
  How how;
};
/// The container has caught ProducerFencedException, and drops this record without seeking back.
struct ProducerFenced {
  HostId host;
  PaymentId payment;
};
struct Refunded {
  HostId host;
  PaymentId payment;
  /// The payment has now had more refunds than charges.
  bool surplus;
};
/// A handler has acknowledged the cancellation of this payment.
struct OrderCancelled {
  HostId host;
  PaymentId payment;
};
/// The receiver of a refund or an effect knows the request's key, which is the entry's `detail`.
struct RepeatDropped {
  HostId host;
  PaymentId payment;
  Operation operation;
};
/// The entry's `detail` has the invariant's name.
struct InvariantBroken {
  std::uint32_t application;
  int line;
};
/// A producer of the instance `by` has started with the transactional.id that `host` had.
struct TransactionalIdTaken {
  HostId host;
  HostId by;
};
/// The entry's `detail` has Lua's message.
struct LuaError {
  std::uint32_t application;
  int line;
};
/// The first topic is empty again, and its group has no committed offsets.
struct TopicRecreated {};
/// A write has taken effect on its server, whether or not the caller learns of that: a row is
/// committed, a Redis key is set or deleted, or the gateway has done a request with a key. `detail`
/// has the key. This event is not hashed.
struct Stored {
  HostId host;
  PaymentId payment;
  Operation operation;
};

}  // namespace event

// For this many alternatives, std::variant makes the compiler write thousands of functions in each
// source that copies an event. `visit`, `get_if` and `holds_alternative` are found without a
// prefix.
using Event = boost::variant2::variant<
    event::Appended, event::SendAbandoned, event::MemberJoined, event::MemberRemoved,
    event::RebalanceBegan, event::PartitionMoved, event::OffsetCommitted, event::OffsetReset,
    event::Assigned, event::Revoked, event::Positioned, event::PollTimedOut, event::CommitFailed,
    event::Delivered, event::CallEnded, event::CallFailed, event::Handled, event::AttemptFailed,
    event::Exhausted, event::DeadLettered, event::Charged, event::ChargeReplayed,
    event::ChargeForgotten, event::LockAwaited, event::TransactionAbandoned, event::ProcessChanged,
    event::StepFired, event::StepHadNoEffect, event::FaultEnded, event::Relayed,
    event::MemberReplaced, event::OffsetsExpired, event::LeadersMoved, event::SessionPresumedLost,
    event::NoOffset, event::Logged, event::HttpRetried, event::ShutdownTimedOut, event::PollFailed,
    event::NackRefused, event::RealCallEnded, event::EffectHappened, event::Published,
    event::RecordTruncated, event::KafkaTransactionEnded, event::ProducerFenced, event::Refunded,
    event::OrderCancelled, event::RepeatDropped, event::InvariantBroken,
    event::TransactionalIdTaken, event::LuaError, event::TopicRecreated, event::Stored>;

using Trace = sim::Trace<Event, CallData>;

}  // namespace idemsim
