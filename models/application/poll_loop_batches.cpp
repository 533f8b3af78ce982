// The parts of PollLoop that process a whole poll at once: the batch listener, and passing records
// to worker threads.
#include <algorithm>
#include <span>
#include <utility>

#include "models/application/poll_loop.hpp"
#include "models/kafka/common/positions.hpp"

namespace idemsim::kafka {

// Follows Spring's FallbackBatchErrorHandler. After any error the whole batch is retried from its
// first record, and meanwhile the consumer polls with its partitions paused. Once the attempts are
// used up, the error policy is applied to every record.
Task<> PollLoop::handle_as_batch() {
  bool given_up = false;
  for (int attempts = 0; !given_up;) {
    const BatchOutcome result = co_await dispatcher_.deliver_batch(
        handler_thread_, batch_, attempts + failures_.failures_of(batch_.front()));
    const Outcome& outcome = result.outcome;
    std::optional<Error> error;
    if (const auto* thrown = std::get_if<Error>(&outcome)) error = *thrown;
    if (result.failed_at)
      co_return co_await fail_batch_at(*result.failed_at, std::get<Error>(outcome));
    if (withholds_the_ack(outcome, context_.subscription.settings())) co_return batch_.clear();
    if (!error && !std::holds_alternative<RetryLater>(outcome)) {
      if (settings_.kind != ClientKind::spring) break;
      error = co_await commit_as_part_of_the_attempt(/*is_the_first=*/attempts == 0);
      if (!error) co_return batch_.clear();
      dispatcher_.report_failure(batch_.front(), *error);
    }

    if (error) ++attempts;
    if (error && !dispatcher_.may_retry(*error, attempts)) {
      given_up = co_await give_up_batch();
      attempts = 0;
    }
    if (!given_up) {
      const Duration wait =
          error ? settings_.backoff_after(attempts) : std::get<RetryLater>(outcome).after;
      co_await poll_while_paused(wait);
    }
    if (!given_up && consumer_.woken()) {
      seek_back();
      batch_.clear();
      co_return;
    }
  }

  const Positions due = acknowledge_batch(given_up);
  batch_.clear();
  if (!due.empty()) co_await commit(due);
}

// A poll between the attempts may have taken a partition away. Spring commits its offset anyway.
Positions PollLoop::acknowledge_batch(bool given_up) {
  const bool is_spring = settings_.kind == ClientKind::spring;
  Positions due;
  for (const Position& record : batch_) {
    if (!is_spring && std::ranges::count(lost_, record.partition) > 0) continue;
    for (const Position& position : acknowledge(record, given_up)) put(due, position);
  }
  return due;
}

// Spring commits a batch inside the try block around its listener, so the error handler takes a
// failed commit for a failed batch. After a retry, only MANUAL_IMMEDIATE commits that early.
Task<std::optional<Error>> PollLoop::commit_as_part_of_the_attempt(bool is_the_first) {
  Positions due = acknowledge_batch(/*given_up=*/false);
  if (is_the_first) {
    for (const Position& position : policy_->before_poll(thread().now())) put(due, position);
  }
  if (due.empty()) co_return std::nullopt;
  co_return co_await commit(due);
}

// Follows FailedBatchProcessor. It commits the records before the one that failed, and then treats
// that one as the error handler of a record listener would.
Task<> PollLoop::fail_batch_at(std::size_t place, Error error) {
  next_ = place;
  co_await commit_records_before(place);
  co_await seek_or_recover(place, error);
  batch_.clear();
  next_ = 0;
}

Task<CommitError> PollLoop::commit_records_before(std::size_t place) {
  Positions before;
  for (const Position& record : std::span(batch_).first(place))
    put(before, {record.partition, record.offset + 1});
  co_return co_await consumer_.commit_sync(std::move(before));
}

Task<> PollLoop::poll_while_paused(Duration duration) {
  Positions none;
  consumer_.pause_all(true);
  co_await consumer_.poll(none, thread().now() + duration);
  consumer_.pause_all(false);
}

Task<bool> PollLoop::give_up_batch() {
  for (const Position& record : batch_) {
    const bool recovered = co_await dispatcher_.give_up(thread(), record);
    if (settings_.on_exhausted == OnExhausted::stop) consumer_.wake_up();
    if (!recovered || settings_.on_exhausted == OnExhausted::stop) co_return false;
  }
  co_return true;
}

bool PollLoop::acknowledges_on_submit() const {
  return settings_.kind == ClientKind::spring && !settings_.has_manual_acks();
}

// With asyncAcks the consumer is paused until the whole poll is acknowledged. Otherwise it is
// paused while records wait for a worker.
Task<> PollLoop::submit_to_workers() {
  const Positions records = std::exchange(batch_, Positions());
  workers_->submit(records);
  if (acknowledges_on_submit()) {
    for (const Position& record : records) {
      if (auto due = acknowledge(record, false); !due.empty()) co_await commit(due);
    }
  }
  co_await collect_from_workers();
  if (workers_->wants_to_stop()) consumer_.wake_up();
  consumer_.pause_all(settings_.async_acks ? workers_->has_missing_acks()
                                           : workers_->has_backlog());
  consumer_.set_busy(!workers_->idle());
}

// Without asyncAcks, Spring accepts manual acks in the order in which they arrive, even if an
// earlier record is unfinished.
Task<> PollLoop::collect_from_workers() {
  const bool gap_free = settings_.kind != ClientKind::spring || settings_.async_acks;
  Positions due;
  for (const auto& [record, given_up] : workers_->take_finished(gap_free)) {
    if (acknowledges_on_submit()) continue;
    for (const Position& position : acknowledge(record, given_up)) put(due, position);
  }
  if (!due.empty()) co_await commit(due);
}

Task<> PollLoop::drain_workers() {
  while (!workers_->idle()) co_await thread().wait();
  co_await collect_from_workers();
}

}  // namespace idemsim::kafka
