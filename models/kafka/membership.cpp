#include "models/kafka/membership.hpp"

#include <algorithm>

#include "models/kafka/placement.hpp"

namespace idemsim::kafka {

Membership::Membership(ClientContext& context)
    : context_(context),
      settings_(context.consumer()),
      link_(context.link_to(context.cluster.coordinator())),
      heartbeat_(context.process, [this] { tick(); }),
      poll_deadline_(context.process, [this] {
        poll_overdue_ = true;
        if (connect() != nullptr) give_up_on_polling();
      }) {}

void Membership::begin_as(Credentials credentials) {
  credentials_ = credentials;
  state_ = State::stable;
  rejoin_needed_ = false;
  connect();
  start_heartbeats();
}

sim::Connection* Membership::connect() {
  const bool was_open = link_.is_open();
  sim::Connection* connection = link_.connect();
  if (connection != nullptr && !was_open) last_heard_ = context_.now();
  return connection;
}

bool Membership::coordinator_reachable() const {
  return link_.server().reachable_at(context_.process.host()) <= context_.now();
}

void Membership::enter_poll() {
  poll_deadline_.cancel();
  poll_overdue_ = false;
}

void Membership::leave_poll() {
  if (state_ == State::stable) poll_deadline_.arm(context_.now() + settings_.max_poll_interval);
}

// The application is not interrupted. It finds out when it next commits or polls.
void Membership::give_up_on_polling() {
  poll_overdue_ = false;
  context_.trace().emit(event::PollTimedOut{context_.host()});
  leave([] {});
}

void Membership::join(std::function<void(SyncReply)> done) {
  state_ = State::joining;
  heartbeat_.cancel();

  const JoinRequest request = settings_.join_request(context_.process.host(), credentials_);
  connect()->call<JoinReply>(
      context_.call(Operation::join,
                    std::max(settings_.request_timeout, request.rebalance_timeout + 5s)),
      [&group = context_.cluster.group(), request](const sim::Responder<JoinReply>& respond) {
        group.join(request, respond);
      },
      [this, sent = credentials_, done = std::move(done)](const sim::Reply<JoinReply>& reply) {
        const ErrorCode error = error_of(reply);
        if (error == ErrorCode::none && state_ == State::joining) return sync(reply.answer, done);
        if (error == ErrorCode::member_id_required) credentials_ = reply.answer.credentials;
        absorb(error, sent);
        done({error == ErrorCode::none ? ErrorCode::unknown_member_id : error, {}});
      });
}

void Membership::sync(const JoinReply& joined, std::function<void(SyncReply)> done) {
  state_ = State::syncing;
  credentials_ = joined.credentials;
  start_heartbeats();
  sim::Connection* connection = connect();
  if (connection == nullptr) return done({ErrorCode::disconnected, {}});

  Assignment assignment =
      assign(settings_.assignor, joined.members, context_.cluster.settings().partitions);
  connection->call<SyncReply>(
      context_.call(Operation::sync, settings_.request_timeout),
      [&cluster = context_.cluster, who = credentials_,
       assignment = std::move(assignment)](const sim::Responder<SyncReply>& respond) {
        // The leader's assignment is a write to __consumer_offsets.
        if (!assignment.empty() && cluster.coordinator().read_only()) {
          return respond({ErrorCode::coordinator_not_available, {}});
        }
        cluster.group().sync(who, assignment, respond);
      },
      [this, sent = credentials_, done = std::move(done)](sim::Reply<SyncReply> reply) {
        ErrorCode error = error_of(reply);
        absorb(error, sent);
        // A heartbeat may have lost the generation meanwhile.
        if (error == ErrorCode::none && state_ != State::syncing) {
          error = ErrorCode::illegal_generation;
        }
        if (error == ErrorCode::none) {
          state_ = State::stable;
          rejoin_needed_ = false;
        }
        done({error, std::move(reply.answer.partitions)});
      });
}

void Membership::leave(const std::function<void()>& done) {
  const MemberId member = credentials_.member;
  const bool joined = state_ != State::unjoined && member != MemberId::none;
  reset(true);
  if (!joined || connect() == nullptr) return done();
  connect()->call<Status>(
      context_.call(Operation::leave, settings_.request_timeout),
      [&group = context_.cluster.group(), member](const sim::Responder<Status>& respond) {
        respond({group.leave(member)});
      },
      [done](const sim::Reply<Status>& /*reply*/) { done(); });
}

void Membership::absorb(ErrorCode error, Credentials sent) {
  switch (error) {
    case ErrorCode::coordinator_not_available:
    case ErrorCode::not_coordinator:
    case ErrorCode::request_timed_out:
      link_.close();
      break;
    case ErrorCode::rebalance_in_progress:
      rejoin_needed_ = true;
      break;
    case ErrorCode::unknown_member_id:
    case ErrorCode::illegal_generation:
      if (sent == credentials_) reset(error == ErrorCode::unknown_member_id);
      break;
    default:
      break;
  }
}

void Membership::reset(bool forget_id) {
  state_ = State::unjoined;
  credentials_ = {forget_id ? MemberId::none : credentials_.member, Generation::none};
  rejoin_needed_ = true;
  heartbeat_.cancel();
  poll_deadline_.cancel();
}

void Membership::start_heartbeats() {
  if (closing_) return;
  last_heard_ = context_.now();
  heartbeat_failures_ = 0;
  heartbeat_.arm_on_grid(context_.now() + settings_.heartbeat_interval);
}

void Membership::stop_heartbeats() {
  closing_ = true;
  heartbeat_.cancel();
  poll_deadline_.cancel();
}

void Membership::tick() {
  const Time now = context_.now();
  const Duration interval = settings_.heartbeat_interval;
  // A silent coordinator is only looked up again. The consumer keeps its partitions.
  if (now - last_heard_ >= settings_.session_timeout) link_.close();
  sim::Connection* connection = connect();
  if (connection == nullptr) return heartbeat_.arm(link_.next_attempt());
  if (poll_overdue_) return give_up_on_polling();

  // Armed first, because whether the cluster is steady depends on it.
  heartbeat_.arm_on_grid(now);
  Cluster& cluster = context_.cluster;
  const Duration round_trip = cluster.idle_round_trip();
  const std::int64_t skipped = cluster.skippable_cycles(interval, round_trip);
  heartbeat_.arm_on_grid(now + interval * std::max<std::int64_t>(skipped, 1));
  if (skipped == 0) return send_heartbeat(*connection);

  const Time last_sent = now + interval * (skipped - 1);
  cluster.group().renew_session(credentials_.member, last_sent + round_trip / 2);
  last_heard_ = last_sent + round_trip;
  heartbeat_failures_ = 0;
}

void Membership::send_heartbeat(sim::Connection& connection) {
  connection.call<Status>(
      context_.background_call(Operation::heartbeat),
      [&group = context_.cluster.group(),
       who = credentials_](const sim::Responder<Status>& respond) {
        const ErrorCode error = group.heartbeat(who);
        respond({error}, error == ErrorCode::none ? sim::Lane::background : sim::Lane::foreground);
      },
      [this, sent = credentials_](const sim::Reply<Status>& reply) {
        receive_heartbeat(error_of(reply), sent);
      });
}

void Membership::receive_heartbeat(ErrorCode error, Credentials sent) {
  const bool rebalancing = error == ErrorCode::rebalance_in_progress;
  if (error == ErrorCode::none || rebalancing) {
    last_heard_ = std::max(last_heard_, context_.now());
    heartbeat_failures_ = 0;
  } else if (heartbeat_.armed()) {
    heartbeat_.arm(context_.now() + context_.retry_backoff().after(heartbeat_failures_++));
  }
  if (error == ErrorCode::none || (rebalancing && state_ != State::stable)) return;
  absorb(error, sent);
  if (rejoin_needed_) context_.wake();
}

bool Membership::heartbeats_steadily() const {
  if (!heartbeat_.armed() || heartbeat_.lane() != sim::Lane::background) return false;
  const Cluster& cluster = context_.cluster;
  const ClassicGroup::Member* member = cluster.group().current_member(credentials_);
  const Time next = heartbeat_.due();
  return member != nullptr && link_.steady() && !poll_overdue_ &&
         member->session.due() > next + cluster.idle_round_trip() / 2 &&
         next - last_heard_ < settings_.session_timeout;
}

bool Membership::heartbeat_idle() const {
  return !link_.awaits_server() &&
         (!heartbeat_.armed() || heartbeat_.lane() == sim::Lane::foreground);
}

}  // namespace idemsim::kafka
