#include "sim/link.hpp"

#include <algorithm>

namespace idemsim::sim {

Duration Backoff::after(int failures) const {
  Duration wait = first;
  for (int doubled = 0; doubled < failures && wait < limit; ++doubled) wait *= 2;
  return std::min(wait, limit);
}

Time Backoff::first_attempt_from(Time start, Time target) const {
  Time attempt = start + after(0);
  for (int failures = 1; attempt < target; ++failures) {
    const Duration wait = after(failures);
    attempt += wait < limit ? wait : wait * ((target - attempt + wait - Duration(1)) / wait);
  }
  return attempt;
}

bool Link::is_reachable() const {
  const Slowdown* slow = handshake_timeout_ ? server_->slowdown_at(client_->now()) : nullptr;
  return server_->reachable_at(client_->host()) <= client_->now() &&
         (slow == nullptr || slow->latency.typical() < *handshake_timeout_);
}

Time Link::next_attempt() const {
  Time attempt = next_attempt_to_get_through();
  if (!handshake_timeout_ || (predates_the_run_ && !connection_)) return attempt;
  while (const Slowdown* slow = server_->slowdown_at(attempt)) {
    if (slow->latency.typical() < *handshake_timeout_) return attempt + slow->latency.typical();
    const Duration cycle = *handshake_timeout_ + backoff_.first;
    attempt = Backoff{cycle, cycle}.first_attempt_from(attempt, slow->until);
  }
  return attempt;
}

Time Link::next_attempt_to_get_through() const {
  const Time reachable = server_->reachable_at(client_->host());
  if (connection_) {
    const Time lost = connection_->lost_at();
    if (first_ == FirstReconnection::at_once && reachable <= lost)
      return std::max(lost, opened_at_ + backoff_.first);
    return backoff_.first_attempt_from(lost, reachable);
  }
  const Time start = first_tried_.value_or(client_->now());
  return reachable <= start ? start : backoff_.first_attempt_from(start, reachable);
}

Connection* Link::connect() {
  if (is_open()) return connection_.get();
  if (!first_tried_) first_tried_ = client_->now();
  if (const Time attempt = next_attempt(); attempt > client_->now()) {
    client_->scheduler().activity().note_fixed_deadline(attempt);
    return nullptr;
  }
  opened_at_ = client_->now();
  connection_ = Connection::open(*client_, *server_, on_timeout_);
  return connection_->is_open() ? connection_.get() : nullptr;
}

void Link::close() {
  if (is_open()) connection_->close();
}

void Link::add_to(StateDigest& digest) const {
  // These are fixed for a run, or go into `next_attempt()`. The server adds the connection's calls.
  digest.leave_out(client_, server_, on_timeout_, handshake_timeout_, predates_the_run_,
                   first_tried_, connection_);

  digest.add_wait(is_open() ? Time() : next_attempt());
  if (first_ == FirstReconnection::at_once) digest.add_wait(opened_at_ + backoff_.first);
}

}  // namespace idemsim::sim
