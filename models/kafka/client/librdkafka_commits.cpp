#include "models/kafka/client/librdkafka_commits.hpp"

#include <algorithm>
#include <utility>

namespace idemsim::kafka {

// Under KIP-848, session.timeout.ms cannot be set, and librdkafka uses its default here.
Duration LibrdkafkaCommits::longest_deferral() const {
  const ConsumerSettings& settings = context_.consumer();
  return settings.protocol == GroupProtocol::classic ? settings.session_timeout : 45s;
}

void LibrdkafkaCommits::commit(Positions positions, Done done) {
  membership_.begin_commit();
  start({.positions = std::move(positions), .done = std::move(done)});
}

void LibrdkafkaCommits::start(Commit commit) {
  if (membership_.connect() == nullptr) return defer(std::move(commit));
  if (membership_.state() == Membership::State::unjoined)
    return finish(commit, CommitError::commit_failed);
  commit.sent_as = membership_.credentials();
  commit.retries = 0;
  send(commit);
}

// A request that is retried keeps its generation, and waits for a connection with no time limit.
void LibrdkafkaCommits::send(const Commit& commit) {
  sim::Connection* connection = membership_.connect();
  if (connection == nullptr)
    return context_.process.at(membership_.next_attempt(), [this, commit] { send(commit); });
  transmit_(*connection, commit.positions, commit.sent_as,
            [this, commit](ErrorCode code, CommitError error) { receive(commit, code, error); });
}

void LibrdkafkaCommits::receive(Commit commit, ErrorCode code, CommitError error) {
  constexpr int most_retries = 2;
  if (error != CommitError::retriable) return finish(commit, error);
  if (commit.retries < most_retries) {
    mark_as_late(commit);
    Duration backoff = context_.jittered(context_.retry_backoff().after(commit.retries++),
                                         Operation::offset_commit);
    // rd_kafka_cgrp_serve looks for a coordinator that it has lost only once a second.
    if (code == ErrorCode::disconnected) backoff += context_.up_to(1s, Operation::offset_commit);
    return context_.process.after(backoff, [this, commit] { send(commit); });
  }
  if (code == ErrorCode::request_timed_out || code == ErrorCode::coordinator_load_in_progress)
    return finish(commit, CommitError::timeout);
  defer(std::move(commit));
}

void LibrdkafkaCommits::defer(Commit commit) {
  if (std::exchange(commit.was_deferred, true)) return finish(commit, CommitError::timeout);
  mark_as_late(commit);
  wait_for_the_coordinator(commit, context_.now() + longest_deferral());
}

// The client first asks for the coordinator again, so the requests that are retried go ahead.
void LibrdkafkaCommits::wait_for_the_coordinator(const Commit& commit, Time until) {
  if (membership_.connect() != nullptr)
    return context_.process.after(context_.subscription.idle_round_trip(),
                                  [this, commit] { start(commit); });
  if (context_.now() >= until) return finish(commit, CommitError::timeout);
  context_.process.at(std::min(membership_.next_attempt(), until),
                      [this, commit, until] { wait_for_the_coordinator(commit, until); });
}

void LibrdkafkaCommits::mark_as_late(Commit& commit) {
  if (!std::exchange(commit.is_late, true)) ++late_commits_;
}

void LibrdkafkaCommits::finish(const Commit& commit, CommitError error) {
  if (commit.is_late) --late_commits_;
  membership_.end_commit();
  commit.done(error);
}

}  // namespace idemsim::kafka
