// Models the client's side of JoinGroup, SyncGroup and Heartbeat, following AbstractCoordinator.
// After a Java consumer has sent JoinGroup, it sends no heartbeat until the application thread has
// read the reply.
#include <algorithm>

#include "models/kafka/client/membership.hpp"
#include "models/kafka/common/placement.hpp"

namespace idemsim::kafka {
namespace {

class ClassicMembership final : public Membership {
 public:
  explicit ClassicMembership(ClientContext& context) : Membership(context) {}

  void join(const Partitions& owned) override {
    state_ = State::joining;
    join_pending_ = true;
    heartbeat_.cancel();
    // In an eager rebalance `owned` is empty, but the sticky assignor still needs the member's
    // previous partitions, so they are kept.
    if (!settings_.eager()) owned_.partitions = owned;

    JoinRequest sent = request();
    const Duration timeout = std::max(settings_.request_timeout, sent.rebalance_timeout + 5s);
    connect()->call<JoinReply>(
        context_.call(Operation::join, timeout),
        [&group = context_.subscription.classic_group(), sent = std::move(sent)](
            const sim::Responder<JoinReply>& respond) { group.join(sent, respond); },
        [this, who = credentials_](const sim::Reply<JoinReply>& reply) {
          run_on_application_thread([this, who, reply] { receive_join(reply, who); });
        });
  }

  void on_assignment_applied(const Partitions& owned, bool revoked_some) override {
    owned_ = {owned, credentials_.generation};
    rejoin_needed_ = rejoin_needed_ || revoked_some;
  }

 private:
  void receive_join(const sim::Reply<JoinReply>& reply, Credentials sent) {
    const ErrorCode error = error_of(reply);
    if (error == ErrorCode::none && state_ == State::joining) return sync(reply.answer);
    if (error == ErrorCode::member_id_required) credentials_ = reply.answer.credentials;
    handle_error(error, sent);
    set_outcome({error == ErrorCode::none ? ErrorCode::unknown_member_id : error, {}});
  }

  void sync(const JoinReply& joined) {
    state_ = State::syncing;
    credentials_ = joined.credentials;
    start_heartbeats();
    send_sync(assign(settings_.assignor, joined.members,
                     context_.subscription.group().assignable_partitions()),
              0);
  }

  // Java joins again after any failure. librdkafka first repeats a SyncGroup that got no answer.
  bool retry_sync(const Assignment& assignment, int retried) {
    if (!context_.is_librdkafka() || retried == 2 || state_ != State::syncing) return false;
    const Time at = std::max(context_.now() + context_.retry_backoff().after(retried),
                             link().is_open() ? Time() : next_attempt());
    if (at - context_.now() > settings_.session_timeout) return false;
    context_.process.at(at, [this, assignment, retried] {
      if (state_ != State::syncing) return set_outcome({ErrorCode::illegal_generation, {}});
      send_sync(assignment, retried + 1);
    });
    return true;
  }

  void send_sync(const Assignment& assignment, int retried) {
    sim::Connection* connection = connect();
    if (connection == nullptr) return set_outcome({ErrorCode::disconnected, {}});
    const Duration timeout =
        context_.is_librdkafka() ? settings_.session_timeout + 3s : settings_.request_timeout;
    connection->call<SyncReply>(
        context_.call(Operation::sync, timeout),
        [&subscription = context_.subscription, who = credentials_,
         assignment](const sim::Responder<SyncReply>& respond) {
          // The leader's assignment is a write to __consumer_offsets.
          if (!assignment.empty() && subscription.coordinator().read_only()) {
            return respond({ErrorCode::coordinator_not_available, {}});
          }
          subscription.classic_group().sync(who, assignment, respond);
        },
        [this, sent = credentials_, assignment, retried](sim::Reply<SyncReply> reply) {
          ErrorCode error = error_of(reply);
          const bool is_unanswered =
              reply.failure == sim::Failure::disconnected || error == ErrorCode::request_timed_out;
          if (is_unanswered && retry_sync(assignment, retried)) return;
          handle_error(error, sent);
          // An error in a heartbeat's reply may have reset the generation in the meantime.
          if (error == ErrorCode::none && state_ != State::syncing)
            error = ErrorCode::illegal_generation;
          if (error == ErrorCode::none) {
            state_ = State::stable;
            rejoin_needed_ = false;
          }
          set_outcome({error, std::move(reply.answer.partitions)});
        });
  }

  void send_heartbeat(sim::Connection& connection) override {
    const Duration timeout = context_.is_librdkafka()
                                 ? std::min(settings_.session_timeout, settings_.request_timeout)
                                 : settings_.request_timeout;
    connection.call<Status>(
        context_.background_call(Operation::heartbeat, timeout),
        [&group = context_.subscription.classic_group(),
         who = credentials_](const sim::Responder<Status>& respond) {
          const ErrorCode error = group.heartbeat(who);
          respond({error},
                  error == ErrorCode::none ? sim::Lane::background : sim::Lane::foreground);
        },
        [this, sent = credentials_](const sim::Reply<Status>& reply) {
          const ErrorCode error = error_of(reply);
          const bool rebalancing = error == ErrorCode::rebalance_in_progress;
          note_heartbeat(error == ErrorCode::none || rebalancing);
          if (error == ErrorCode::none || (rebalancing && state_ != State::stable)) return;
          handle_error(error, sent);
          if (rejoin_needed_) context_.wake();
        });
  }

  // A static member leaves only by letting its session expire.
  void send_leave(sim::Connection& connection, MemberId member,
                  const std::function<void()>& done) override {
    if (settings_.is_static) return done();
    connection.call<Status>(
        context_.call(Operation::leave, settings_.request_timeout),
        [&group = context_.subscription.classic_group(),
         member](const sim::Responder<Status>& respond) { respond({group.leave(member)}); },
        [done](const sim::Reply<Status>& /*reply*/) { done(); });
  }
};

}  // namespace

std::unique_ptr<Membership> Membership::classic(ClientContext& context) {
  return std::make_unique<ClassicMembership>(context);
}

}  // namespace idemsim::kafka
