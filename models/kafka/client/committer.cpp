#include "models/kafka/client/committer.hpp"

#include <algorithm>

#include "models/common/periodic.hpp"
#include "models/kafka/common/digests.hpp"
#include "models/kafka/common/positions.hpp"

namespace idemsim::kafka {
namespace {

// A script step such as {"after": "offset-commit", "order": "2"} matches the first commit that
// covers the order. This lists the orders that a commit covers for the first time.
void list_newly_covered(const Subscription& subscription, const Positions& positions,
                        sim::CallSite& site) {
  if (!is_watched(subscription.cluster.environment(), Operation::offset_commit)) return;
  site.subjects.clear();
  for (const auto& [partition, offset] : positions) {
    const Offset from = subscription.group().committed(partition).value_or(Offset{0});
    subscription.log().list_payments(partition, from, offset, site.subjects);
  }
}

}  // namespace

Committer::Committer(ClientContext& context, Membership& membership, Fetcher& fetcher)
    : context_(context),
      settings_(context.consumer()),
      membership_(membership),
      fetcher_(fetcher),
      librdkafka_(context, membership,
                  [this](sim::Connection& connection, const Positions& positions, Credentials who,
                         LibrdkafkaCommits::OnReply on_reply) {
                    transmit(connection, positions, who, std::move(on_reply),
                             sim::Lane::foreground);
                  }),
      timer_(context.process,
             [this] {
               if (context_.is_librdkafka()) {
                 commit_stored();
               } else {
                 tick();
               }
             }),
      started_(context.now()) {
  restart_auto_commit();
}

void Committer::send(const Positions& positions, const Callback& done, sim::Lane lane) {
  using State = Membership::State;
  if (positions.empty()) return done(CommitError::none);
  if (context_.is_librdkafka()) return librdkafka_.commit(positions, done);
  sim::Connection* connection = membership_.connect();
  if (connection == nullptr) return done(CommitError::retriable);
  // Java's KIP-848 client leaves the decision to the broker, with no epoch if it has been fenced.
  if (settings_.protocol == GroupProtocol::classic && membership_.state() != State::stable) {
    if (membership_.state() == State::unjoined) return done(CommitError::commit_failed);
    // Before the Java client fails the commit, it polls the network once. That reads the JoinGroup
    // reply if it has arrived.
    membership_.run_deferred_work();
    return done(CommitError::rebalance_in_progress);
  }
  transmit(
      *connection, positions, membership_.credentials(),
      [done](ErrorCode /*code*/, CommitError error) { done(error); }, lane);
}

void Committer::transmit(sim::Connection& connection, const Positions& positions, Credentials who,
                         LibrdkafkaCommits::OnReply on_reply, sim::Lane lane) {
  Subscription& subscription = context_.subscription;
  sim::CallOptions options =
      lane == sim::Lane::background
          ? context_.background_call(Operation::offset_commit)
          : context_.call(Operation::offset_commit, settings_.request_timeout);
  list_newly_covered(subscription, positions, options.site);
  connection.call<Status>(
      std::move(options),
      [&subscription, from = context_.host(), who,
       positions](const sim::Responder<Status>& respond) {
        list_newly_covered(subscription, positions, respond.call().site());
        const ErrorCode error = subscription.coordinator().read_only()
                                    ? ErrorCode::coordinator_not_available
                                    : subscription.group().commit(from, who, positions);
        if (const Duration wait = subscription.cluster.wait_for_replicas();
            wait > 0s && error == ErrorCode::none)
          return subscription.coordinator().process().after(wait, [respond] { respond({}); });
        respond({error}, error == ErrorCode::none ? sim::Lane::background : sim::Lane::foreground);
      },
      [this, who, on_reply = std::move(on_reply),
       written = stored_.empty() ? Positions() : positions](const sim::Reply<Status>& reply) {
        const CommitError error = receive(error_of(reply), who);
        if (error == CommitError::none) {
          for (const Position& position : written) std::erase(stored_, position);
        }
        on_reply(error_of(reply), error);
      });
}

CommitError Committer::receive(ErrorCode error, Credentials sent) {
  if (error == ErrorCode::none) return CommitError::none;
  // Under KIP-848, only the reply to a heartbeat tells a client that it has been fenced.
  if (settings_.protocol == GroupProtocol::consumer && !is_retriable(error))
    return CommitError::commit_failed;
  // librdkafka, too, leaves it to the next heartbeat to learn of a rebalance.
  if (context_.is_librdkafka() && error == ErrorCode::rebalance_in_progress)
    return CommitError::rebalance_in_progress;
  const bool rejoining =
      membership_.state() == Membership::State::joining && membership_.credentials() != sent;
  membership_.handle_error(error, sent);
  if (is_retriable(error)) return CommitError::retriable;
  return error == ErrorCode::rebalance_in_progress || rejoining ? CommitError::rebalance_in_progress
                                                                : CommitError::commit_failed;
}

void Committer::commit_async(const Positions& positions, sim::Lane lane) {
  ++async_pending_;
  const auto finish = [this, positions](CommitError error) { finish_async(positions, error); };
  if (!context_.is_librdkafka() && membership_.connect() == nullptr &&
      membership_.coordinator_reachable()) {
    // The commit waits for the lookup of the coordinator, which is about to succeed.
    context_.process.at(membership_.next_attempt(),
                        [this, positions, finish] { send(positions, finish); });
  } else {
    send(positions, finish, lane);
  }
}

void Committer::finish_async(const Positions& positions, CommitError error) {
  --async_pending_;
  if (error != CommitError::none) {
    context_.trace().emit(event::CommitFailed{context_.host(), error, positions});
  }
  if (error == CommitError::retriable && settings_.auto_commit && !context_.is_librdkafka()) {
    next_auto_commit_ = context_.now() + context_.retry_backoff().after(0);
    if (timer_.armed()) timer_.arm(next_auto_commit_);
  }
  if (membership_.has_work() || membership_.closing()) context_.wake();
}

void Committer::store(Position next) {
  if (!settings_.auto_commit) return;
  put(stored_, next);
  put(last_stored_, next);
  if (!timer_.armed())
    timer_.arm(next_due_time(started_, settings_.auto_commit_interval, context_.now() + 1us));
}

void Committer::forget(const Partitions& partitions) {
  remove_from(stored_, partitions);
  remove_from(last_stored_, partitions);
}

// librdkafka skips its auto-commit during a rebalance. The model also skips those that would give
// up before the coordinator is back, and those that repeat one that is still pending.
void Committer::commit_stored() {
  if (stored_.empty()) return;
  const Time now = context_.now();
  const Time earliest = membership_.connect() != nullptr
                            ? now
                            : membership_.next_attempt() - librdkafka_.longest_deferral();
  timer_.arm(
      next_due_time(started_, settings_.auto_commit_interval, std::max(now + 1us, earliest)));
  if (now < earliest || membership_.state() != Membership::State::stable ||
      (async_pending() && stored_ == last_automatic_))
    return;
  last_automatic_ = stored_;
  commit_async(last_automatic_);
}

Positions Committer::offsets_before_giving_up(const Partitions& leaving) const {
  if (!context_.is_librdkafka()) return fetcher_.positions();
  if (membership_.evicted()) return {};
  Positions offsets = last_stored_;
  std::erase_if(offsets, [&leaving](const Position& position) {
    return std::ranges::count(leaving, position.partition) == 0;
  });
  return offsets;
}

bool Committer::up_to_date() const {
  if (!settings_.auto_commit || context_.is_librdkafka()) return stored_.empty();
  return std::ranges::all_of(fetcher_.positions(), [this](const Position& position) {
    return context_.subscription.group().committed(position.partition) == position.offset;
  });
}

void Committer::auto_commit_if_due() {
  if (!settings_.auto_commit || context_.is_librdkafka() || membership_.join_pending()) return;
  if (context_.now() < next_auto_commit_)
    return context_.note_deadline(ClientContext::Deadline::auto_commit, next_auto_commit_);
  if (membership_.connect() == nullptr) {
    // Until the coordinator is found, poll() does not get as far as committing.
    next_auto_commit_ = membership_.next_attempt();
    return;
  }
  restart_auto_commit();
  // The real client commits unchanged offsets too. That is idle traffic, like a heartbeat.
  commit_async(fetcher_.positions(), up_to_date() ? sim::Lane::background : sim::Lane::foreground);
}

void Committer::restart_auto_commit() {
  next_auto_commit_ = context_.now() + settings_.auto_commit_interval;
}

void Committer::keep_auto_committing(bool on) {
  if (context_.is_librdkafka()) return;
  if (!on || !settings_.auto_commit || fetcher_.assigned().empty() || membership_.join_pending())
    return timer_.cancel();
  timer_.arm_periodic(std::max(context_.now(), next_auto_commit_));
}

void Committer::tick() {
  // The timer is armed first, because Cluster::skippable_cycles looks at it.
  timer_.arm_periodic(context_.now());
  Subscription& subscription = context_.subscription;
  const Duration interval = settings_.auto_commit_interval;
  const Duration round_trip = subscription.idle_round_trip();
  if (const std::int64_t skipped = subscription.cluster.skippable_cycles(interval, round_trip)) {
    next_auto_commit_ = context_.now() + interval * skipped;
    if (settings_.protocol == GroupProtocol::classic) {
      subscription.group().renew_session(membership_.credentials().member,
                                         next_auto_commit_ - interval + round_trip / 2);
    }
  } else {
    auto_commit_if_due();
  }
  // The commit may have woken the application. If it has left poll(), the timer was cancelled.
  if (timer_.armed()) keep_auto_committing(true);
}

bool Committer::steady() const {
  return !timer_.armed() || context_.is_librdkafka() ||
         (membership_.heartbeats_steadily() && up_to_date() &&
          !context_.subscription.coordinator().read_only());
}

void Committer::add_to(sim::StateDigest& digest) const {
  // These matter only while a commit is pending, and the timer follows from the next commit.
  digest.leave_out(async_pending_, last_automatic_, timer_);

  if (async_pending() || librdkafka_.has_a_late_commit()) digest.refuse();
  if (!settings_.auto_commit) return;
  add_positions(digest, stored_);
  add_positions(digest, last_stored_);
  digest.add_periodic_wait(
      context_.is_librdkafka()
          ? next_due_time(started_, settings_.auto_commit_interval, context_.now())
          : next_auto_commit_);
}

}  // namespace idemsim::kafka
