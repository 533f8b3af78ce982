// What a consumer believes about its place in the group, and its heartbeat thread, under either
// protocol. FindCoordinator is left out: the coordinator is known while the connection to it can be
// made.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

#include "models/kafka/client/client_context.hpp"

namespace idemsim::kafka {

class Membership {
 public:
  enum class State : std::uint8_t { unjoined, joining, syncing, stable };

  static std::unique_ptr<Membership> classic(ClientContext& context);
  static std::unique_ptr<Membership> kip_848(ClientContext& context);
  Membership(const Membership&) = delete;
  Membership& operator=(const Membership&) = delete;
  virtual ~Membership() = default;

  /// Starts as a member of a stable group.
  void start_as_member(const Group::MemberAssignment& assigned);

  State state() const { return state_; }
  Credentials credentials() const { return credentials_; }
  bool closing() const { return closing_; }
  /// Whether it knows that its partitions may already be someone else's.
  bool evicted() const { return credentials_.generation == Generation::none; }

  /// The connection to the coordinator, or null until `next_attempt()`.
  sim::Connection* connect();
  Time next_attempt() const { return link_.next_attempt(); }
  bool coordinator_reachable() const;
  const sim::Link& link() const { return link_; }

  /// The poll deadline runs only while the application is outside poll().
  void enter_poll();
  void leave_poll();
  /// The application has called into the client, which does what had to wait for that.
  void attend();

  /// Whether the client must call `join`, or take an outcome.
  bool has_work() const { return outcome_ || (rejoin_needed_ && !join_pending_); }
  bool join_pending() const { return join_pending_; }
  bool has_outcome() const { return outcome_.has_value(); }
  /// Needs a connection. `owned` is what it holds on to meanwhile.
  virtual void join(const Partitions& owned) = 0;
  /// The partitions that it is to hold from now on, or the error that a join ended in.
  SyncReply take_outcome();
  /// The client has acted on an outcome.
  virtual void now_holds(const Partitions& owned, bool gave_some_up) = 0;

  /// Tells the coordinator if it can and should, and forgets its id either way.
  void leave(const std::function<void()>& done);
  void stop_heartbeats();

  /// Reacts to an error in the reply to a request that was sent as `sent`.
  void absorb(ErrorCode error, Credentials sent);

  bool heartbeats_steadily() const;
  bool heartbeat_idle() const;

 protected:
  explicit Membership(ClientContext& context);

  virtual void send_heartbeat(sim::Connection& connection) = 0;
  virtual void send_leave(sim::Connection& connection, MemberId member,
                          const std::function<void()>& done) = 0;
  /// Whether a heartbeat would tell the coordinator nothing new.
  virtual bool has_nothing_to_report() const { return true; }

  void start_heartbeats();
  /// Keeps the heartbeat's books: when the coordinator was last heard, and when to try again.
  void note_heartbeat(bool answered);
  void offer(SyncReply outcome);
  /// Runs `work` now if the client is being attended to, or else once it is.
  void when_attended(std::function<void()> work);
  JoinRequest request() const;

  ClientContext& context_;
  const ConsumerSettings& settings_;
  sim::Timer heartbeat_;
  State state_ = State::unjoined;
  Credentials credentials_;
  Holding holding_;
  bool rejoin_needed_ = true;
  bool join_pending_ = false;
  std::optional<SyncReply> outcome_;
  /// The last outcome's partitions, which the client may be acting on.
  Partitions taken_;

 private:
  void tick();
  void reset(bool forget_id);
  void give_up_on_polling();
  bool beats_unattended() const {
    return polling_ || context_.client().heartbeats == Heartbeats::background;
  }

  sim::Link link_;
  sim::Timer poll_deadline_;
  std::function<void()> waiting_work_;
  Time last_heard_;
  int heartbeat_failures_ = 0;
  bool polling_ = false;
  bool attended_ = false;
  bool heartbeat_owed_ = false;
  bool poll_overdue_ = false;
  bool closing_ = false;
};

}  // namespace idemsim::kafka
