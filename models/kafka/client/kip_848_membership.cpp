// Models the client's side of ConsumerGroupHeartbeat, following AbstractMembershipManager. In a
// script, the heartbeat that joins the group is called `join`, and the heartbeat that acknowledges
// a new assignment is called `sync`.
#include <algorithm>
#include <utility>

#include "models/kafka/client/membership.hpp"

namespace idemsim::kafka {
namespace {

// UNRELEASED_INSTANCE_ID is fatal to a real consumer. Trying again after this delay models the
// restart that an orchestrator would make.
constexpr Duration restart_delay = 10s;

class Kip848Membership final : public Membership {
 public:
  explicit Kip848Membership(ClientContext& context) : Membership(context) {}

  void join(const Partitions& owned) override {
    if (credentials_.member == MemberId::none) {
      credentials_.member = context_.subscription.group().new_member_id(context_.process.host());
    }
    owned_.partitions = owned;
    last_assignment_.clear();
    state_ = State::joining;
    join_pending_ = true;
    start_heartbeats();
    send_heartbeat(*connect());
  }

  void on_assignment_applied(const Partitions& owned, bool /*revoked_some*/) override {
    owned_.partitions = owned;
    if (outcome_ && outcome_->partitions == owned) outcome_.reset();
    acknowledgement_due_ = true;
    acknowledge();
  }

  void add_to(sim::StateDigest& digest) const override {
    Membership::add_to(digest);
    digest.add(in_flight_, acknowledgement_due_, context_.is_librdkafka() && !has_had_a_reply_);
  }

 private:
  void acknowledge() {
    if (!acknowledgement_due_ || state_ != State::stable || closing()) return;
    if (sim::Connection* connection = connect()) send_heartbeat(*connection);
  }

  // The assignments are compared because the reply with a new one may have been lost, or may have
  // answered a request that had timed out.
  bool has_nothing_to_report() const override {
    return !acknowledgement_due_ && !outcome_ &&
           std::ranges::any_of(context_.subscription.group().member_assignments(),
                               [this](const Group::MemberAssignment& assignment) {
                                 return assignment.credentials == credentials_ &&
                                        assignment.partitions == owned_.partitions;
                               });
  }

  void send_heartbeat(sim::Connection& connection) override {
    if (std::exchange(in_flight_, true)) return;
    // The member also reports partitions that it was assigned but has not started on, until it has
    // applied a later assignment.
    GroupHeartbeat sent = request();
    Partitions& claimed = sent.owned.partitions;
    if (last_assignment_ != claimed)
      claimed.insert(claimed.end(), last_assignment_.begin(), last_assignment_.end());
    if (outcome_)
      claimed.insert(claimed.end(), outcome_->partitions.begin(), outcome_->partitions.end());
    std::ranges::sort(claimed);
    claimed.erase(std::ranges::unique(claimed).begin(), claimed.end());

    const bool acknowledges = std::exchange(acknowledgement_due_, false);
    // Once librdkafka has been told the interval, it waits no longer than that for a reply.
    const Duration timeout = context_.is_librdkafka() && knows_the_interval()
                                 ? std::min(settings_.heartbeat_interval, settings_.request_timeout)
                                 : settings_.request_timeout;
    connection.call<GroupHeartbeatReply>(
        evicted() || acknowledges
            ? context_.call(evicted() ? Operation::join : Operation::sync, timeout)
            : context_.background_call(Operation::heartbeat, timeout),
        [&subscription = context_.subscription,
         sent = std::move(sent)](const sim::Responder<GroupHeartbeatReply>& respond) {
          // A change to the group needs a write to __consumer_offsets.
          const bool changes = sent.credentials.generation == Generation::none ||
                               subscription.group().state() != GroupState::stable;
          if (changes && subscription.coordinator().read_only())
            return respond({ErrorCode::coordinator_not_available});
          GroupHeartbeatReply reply = subscription.consumer_group().heartbeat(sent);
          const bool same = reply.error == ErrorCode::none &&
                            reply.epoch == sent.credentials.generation &&
                            reply.partitions == sent.owned.partitions;
          respond(std::move(reply), same ? sim::Lane::background : sim::Lane::foreground);
        },
        [this, who = credentials_](sim::Reply<GroupHeartbeatReply> reply) {
          receive(std::move(reply), who);
        });
  }

  void receive(sim::Reply<GroupHeartbeatReply> reply, Credentials sent) {
    in_flight_ = false;
    if (sent != credentials_ || state_ == State::unjoined) return;
    const ErrorCode error = error_of(reply);
    note_heartbeat(error == ErrorCode::none);
    if (error == ErrorCode::unreleased_instance_id && heartbeat_.armed()) {
      return heartbeat_.arm(context_.now() + restart_delay);
    }
    if (error != ErrorCode::none) {
      handle_error(error, sent);
      if (has_work()) context_.wake();
      return;
    }

    has_had_a_reply_ = true;
    const bool joined = state_ == State::joining;
    state_ = State::stable;
    credentials_.generation = reply.answer.epoch;
    rejoin_needed_ = false;
    if (joined || reply.answer.partitions != owned_.partitions ||
        (last_assignment_ != owned_.partitions && !last_assignment_.empty())) {
      set_outcome({ErrorCode::none, std::move(reply.answer.partitions)});
    } else if (!join_pending_) {
      outcome_.reset();
    }
    acknowledge();
  }

  void send_leave(sim::Connection& connection, MemberId member,
                  const std::function<void()>& done) override {
    connection.call<Status>(
        context_.call(Operation::leave, settings_.request_timeout),
        [&group = context_.subscription.consumer_group(),
         member](const sim::Responder<Status>& respond) {
          group.leave(member);
          respond({});
        },
        [done](const sim::Reply<Status>& /*reply*/) { done(); });
  }

  bool knows_the_interval() const { return has_had_a_reply_ || !evicted(); }

  bool in_flight_ = false;
  bool has_had_a_reply_ = false;
  bool acknowledgement_due_ = false;
};

}  // namespace

std::unique_ptr<Membership> Membership::kip_848(ClientContext& context) {
  return std::make_unique<Kip848Membership>(context);
}

}  // namespace idemsim::kafka
