#include "models/kafka/client/membership.hpp"

#include <algorithm>
#include <utility>

#include "models/kafka/common/digests.hpp"

namespace idemsim::kafka {

Membership::Membership(ClientContext& context)
    : context_(context),
      settings_(context.consumer()),
      heartbeat_(context.process, [this] { tick(); }),
      link_(context.link_to(context.subscription.coordinator())),
      poll_deadline_(context.process, [this] {
        poll_overdue_ = true;
        if (may_leave_now()) leave_after_poll_timeout();
      }) {}

void Membership::start_as_member(const Group::MemberAssignment& assignment) {
  credentials_ = assignment.credentials;
  owned_ = {assignment.partitions, assignment.credentials.generation};
  state_ = State::stable;
  rejoin_needed_ = false;
  connect();
  start_heartbeats();
}

sim::Connection* Membership::connect() {
  const bool was_open = link_.is_open();
  sim::Connection* connection = link_.connect();
  if (connection != nullptr && !was_open && !context_.is_librdkafka()) last_heard_ = context_.now();
  return connection;
}

bool Membership::coordinator_reachable() const { return link_.is_reachable(); }

JoinRequest Membership::request() const {
  JoinRequest request =
      settings_.join_request(context_.process.host(), credentials_, context_.thread);
  request.owned = owned_;
  return request;
}

void Membership::enter_poll() {
  poll_deadline_.cancel();
  if (!context_.is_librdkafka()) poll_overdue_ = false;
  polling_ = true;
  run_deferred_work();
}

// A client that sends heartbeats between records has no poll deadline. Only its session can expire.
void Membership::leave_poll() {
  polling_ = false;
  if (state_ >= State::syncing && can_heartbeat_now()) {
    poll_deadline_.arm(context_.now() + settings_.max_poll_interval);
  }
}

void Membership::run_deferred_work() {
  if (deferred_work_) std::exchange(deferred_work_, nullptr)();
  if (!std::exchange(heartbeat_due_, false)) return;
  on_application_thread_ = true;
  tick();
  on_application_thread_ = false;
}

void Membership::run_on_application_thread(std::function<void()> work) {
  if (polling_ || closing_ || context_.is_librdkafka()) return work();
  deferred_work_ = std::move(work);
}

void Membership::set_outcome(SyncReply outcome) {
  outcome_ = std::move(outcome);
  context_.wake();
}

SyncReply Membership::take_outcome() {
  join_pending_ = false;
  last_assignment_ = outcome_->partitions;
  return *std::exchange(outcome_, std::nullopt);
}

// Java notices the poll timeout only while it knows its coordinator. Under KIP-848, librdkafka
// leaves only after it has given up its partitions.
bool Membership::may_leave_now() {
  if (!context_.is_librdkafka()) return connect() != nullptr;
  return settings_.protocol == GroupProtocol::classic || !has_a_commit_under_way();
}

void Membership::end_commit() {
  if (--commits_under_way_ > 0) return;
  if (poll_overdue_) return leave_after_poll_timeout();
  context_.wake();
}

// The application thread is not interrupted. It finds out when it next commits or polls.
void Membership::leave_after_poll_timeout() {
  poll_overdue_ = false;
  ++context_.cluster.environment().meter.poll_evictions;
  context_.trace().emit(event::PollTimedOut{context_.host()});
  leave([] {});
  if (context_.is_librdkafka()) context_.wake();
}

void Membership::leave(const std::function<void()>& done) {
  const MemberId member = credentials_.member;
  const bool joined = state_ != State::unjoined && member != MemberId::none;
  const bool tells = joined && connect() != nullptr;
  reset(tells || !joined || settings_.protocol == GroupProtocol::classic);
  if (!tells) return done();
  send_leave(*connect(), member, done);
}

void Membership::handle_error(ErrorCode error, Credentials sent) {
  switch (error) {
    case ErrorCode::coordinator_not_available:
    case ErrorCode::not_coordinator:
    case ErrorCode::request_timed_out:
      link_.close();
      break;
    case ErrorCode::rebalance_in_progress:
      rejoin_needed_ = rejoin_needed_ || settings_.protocol == GroupProtocol::classic;
      break;
    case ErrorCode::unknown_member_id:
    case ErrorCode::fenced_instance_id:
      if (sent == credentials_) reset(settings_.protocol == GroupProtocol::classic);
      break;
    case ErrorCode::illegal_generation:
    case ErrorCode::fenced_member_epoch:
      if (sent == credentials_) reset(false);
      break;
    default:
      break;
  }
}

void Membership::reset(bool forget_id) {
  state_ = State::unjoined;
  credentials_ = {forget_id ? MemberId::none : credentials_.member, Generation::none};
  rejoin_needed_ = true;
  if (outcome_ || settings_.protocol == GroupProtocol::consumer) join_pending_ = false;
  outcome_.reset();
  heartbeat_due_ = false;
  heartbeat_.cancel();
  poll_deadline_.cancel();
}

void Membership::start_heartbeats() {
  if (closing_) return;
  last_heard_ = context_.now();
  heartbeat_failures_ = 0;
  heartbeat_.arm_periodic(context_.now() + settings_.heartbeat_interval);
}

void Membership::stop_heartbeats() {
  closing_ = true;
  heartbeat_due_ = false;
  heartbeat_.cancel();
  poll_deadline_.cancel();
}

void Membership::tick() {
  const Time now = context_.now();
  const Duration interval = settings_.heartbeat_interval;
  if (!can_heartbeat_now() && !on_application_thread_) {
    heartbeat_due_ = true;
    return;
  }
  // If the coordinator has been silent for a session timeout, Java only looks it up again and keeps
  // its partitions. In a classic group, librdkafka treats its partitions as lost.
  const Time silence_ends = last_heard_ + settings_.session_timeout;
  const bool counts_silence =
      context_.is_librdkafka() && settings_.protocol == GroupProtocol::classic && !evicted();
  if (now < silence_ends) context_.note_deadline(ClientContext::Deadline::silence, silence_ends);
  if (now >= silence_ends && counts_silence) {
    context_.trace().emit(event::SessionPresumedLost{context_.host()});
    link_.close();
    reset(true);
    return context_.wake();
  }
  const bool looks_up_again = now >= silence_ends && !context_.is_librdkafka();
  if (looks_up_again) link_.close();
  sim::Connection* connection = connect();
  if (connection == nullptr) {
    return heartbeat_.arm(
        std::min(link_.next_attempt(), counts_silence ? silence_ends : sim::never));
  }
  if (poll_overdue_ && may_leave_now()) return leave_after_poll_timeout();
  // Outside poll(), only the heartbeat thread turns the network, once in each retry.backoff.ms. The
  // lookup, the new connection and the heartbeat take it up to eight turns.
  if (looks_up_again && !polling_ && settings_.protocol == GroupProtocol::classic) {
    return heartbeat_.arm(
        now + context_.up_to(8 * context_.retry_backoff().after(0), Operation::heartbeat));
  }

  // The timer is armed first, because Cluster::skippable_cycles looks at it.
  heartbeat_.arm_periodic(now);
  Subscription& subscription = context_.subscription;
  const Duration round_trip = subscription.idle_round_trip();
  // Nothing can be skipped while the application thread is running, because its next action has not
  // been scheduled yet.
  const std::int64_t skipped =
      on_application_thread_ ? 0 : subscription.cluster.skippable_cycles(interval, round_trip);
  heartbeat_.arm_periodic(now + interval * std::max<std::int64_t>(skipped, 1));
  if (skipped == 0) return send_heartbeat(*connection);

  const Time last_sent = now + interval * (skipped - 1);
  subscription.group().renew_session(credentials_.member, last_sent + round_trip / 2);
  last_heard_ = last_sent + round_trip;
  heartbeat_failures_ = 0;
}

void Membership::note_heartbeat(bool answered) {
  if (answered) {
    last_heard_ = std::max(last_heard_, context_.now());
    heartbeat_failures_ = 0;
  } else if (heartbeat_.armed()) {
    heartbeat_.arm(context_.now() + context_.retry_backoff().after(heartbeat_failures_++));
  }
}

bool Membership::heartbeats_steadily() const {
  if (!heartbeat_.armed() || heartbeat_.lane() != sim::Lane::background || !can_heartbeat_now())
    return false;
  const Subscription& subscription = context_.subscription;
  const Time next = heartbeat_.due();
  return subscription.group().session_end(credentials_) >
             next + subscription.idle_round_trip() / 2 &&
         link_.steady() && !poll_overdue_ && next - last_heard_ < settings_.session_timeout &&
         has_nothing_to_report();
}

bool Membership::heartbeat_idle() const {
  return !link_.awaits_server() &&
         (!heartbeat_.armed() || heartbeat_.lane() == sim::Lane::foreground);
}

void Membership::add_to(sim::StateDigest& digest) const {
  // These follow from what the poll loop waits for, and the scheduler adds the timer.
  digest.leave_out(polling_, on_application_thread_, commits_under_way_, poll_deadline_);

  if (closing_ || deferred_work_) return digest.refuse();
  add_claims(digest, credentials_, owned_, context_.subscription.group().generation());
  digest.add(state_, rejoin_needed_, join_pending_, last_assignment_, heartbeat_due_, poll_overdue_,
             outcome_.has_value(), heartbeat_.armed());
  if (outcome_) digest.add(outcome_->error, outcome_->partitions);
  if (heartbeat_.armed()) {
    digest.add(heartbeat_failures_);
    digest.add_periodic_wait(heartbeat_.due());
    digest.add_periodic_wait(last_heard_ + settings_.session_timeout);
  }
  link_.add_to(digest);
}

}  // namespace idemsim::kafka
