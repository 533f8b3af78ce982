// What a Java consumer believes about its place in the group, and its heartbeat thread. After
// AbstractCoordinator. FindCoordinator is left out: the coordinator is known while the connection
// to it can be made.
#pragma once

#include <cstdint>
#include <functional>

#include "models/kafka/client_context.hpp"

namespace idemsim::kafka {

class Membership {
 public:
  enum class State : std::uint8_t { unjoined, joining, syncing, stable };

  explicit Membership(ClientContext& context);

  /// Starts as a member of a stable group.
  void begin_as(Credentials credentials);

  State state() const { return state_; }
  Credentials credentials() const { return credentials_; }
  bool rejoin_needed() const { return rejoin_needed_; }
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

  /// Sends JoinGroup, and SyncGroup if that succeeds. Needs a connection.
  void join(std::function<void(SyncReply)> done);
  /// Sends one LeaveGroup if it can, and forgets its id either way.
  void leave(const std::function<void()>& done);
  void stop_heartbeats();

  /// Reacts to an error in the reply to a request that was sent as `sent`.
  void absorb(ErrorCode error, Credentials sent);

  bool heartbeats_steadily() const;
  bool heartbeat_idle() const;

 private:
  void sync(const JoinReply& joined, std::function<void(SyncReply)> done);
  void start_heartbeats();
  void tick();
  void send_heartbeat(sim::Connection& connection);
  void receive_heartbeat(ErrorCode error, Credentials sent);
  void reset(bool forget_id);
  void give_up_on_polling();

  ClientContext& context_;
  const ConsumerSettings& settings_;
  sim::Link link_;
  State state_ = State::unjoined;
  Credentials credentials_;
  bool rejoin_needed_ = true;

  sim::Timer heartbeat_;
  sim::Timer poll_deadline_;
  Time last_heard_;
  int heartbeat_failures_ = 0;
  bool poll_overdue_ = false;
  bool closing_ = false;
};

}  // namespace idemsim::kafka
