#include "models/application/poll_loop.hpp"

#include <algorithm>

#include "models/kafka/common/digests.hpp"

namespace idemsim::kafka {

PollLoop::PollLoop(Subscription& subscription, Application& application, const Workload& workload,
                   std::uint32_t consumer_index)
    : handler_thread_(application.new_handler_thread()),
      background_(subscription.settings().client.rebalances_in_background()
                      ? &application.new_thread()
                      : nullptr),
      wake_both_(thread().process(),
                 [this] {
                   background_->wake();
                   if (thread().process().running()) {
                     thread().wake();
                   } else {
                     wake();
                   }
                 }),
      context_(
          subscription, thread().process(), [this] { wake(); }, consumer_index),
      settings_(subscription.settings().client),
      policy_(settings_.kind == ClientKind::spring
                  ? spring_commit_policy(subscription.settings(), thread().now())
                  : java_commit_policy(subscription.settings(), thread().now())),
      consumer_(context_, workload, thread(), background_,
                [this](Partitions partitions) { return on_revoke(std::move(partitions)); }),
      transaction_(subscription.settings().producer.transactional
                       ? std::make_unique<TransactionalProducer>(context_, thread(),
                                                                 application.producer_factory())
                       : nullptr),
      dispatcher_(context_, application, workload, transaction_.get()) {
  if (transaction_ && settings_.commits_first == FirstCommit::kafka)
    handler_thread_.services.defer_database_commits();
  if (!settings_.has_workers()) return;
  workers_.emplace(context_, application, dispatcher_, [this] {
    consumer_.end_current_poll();
    wake();
  });
}

// With a background thread, the caller may be running on either of the two threads. They are then
// woken from a separate event.
void PollLoop::wake() {
  if (background_ != nullptr) {
    wake_both_.arm(thread().now());
  } else {
    thread().wake();
  }
}

void PollLoop::stop() {
  context_.process.after({}, [this] {
    consumer_.wake_up();
    wake();
  });
}

void PollLoop::list_in_progress(std::vector<PaymentId>& orders) const {
  Positions records = workers_ ? workers_->in_progress() : Positions();
  records.insert(records.end(), batch_.begin() + static_cast<std::ptrdiff_t>(next_), batch_.end());
  for (const Position& record : records) orders.push_back(dispatcher_.entry_at(record).payment);
}

Task<> PollLoop::run() {
  while (!consumer_.woken()) {
    awaits_ = Awaits::commit_before_poll;
    if (auto due = policy_->before_poll(thread().now()); !due.empty()) co_await commit(due);
    next_ = 0;
    const Time next_commit = policy_->next_commit(thread().now());
    // Offsets are waiting for a time or a count, which each cycle brings nearer.
    if (next_commit != sim::never) context_.activity().note_change();
    awaits_ = Awaits::poll;
    co_await consumer_.poll(batch_, next_commit);
    awaits_ = Awaits::something_else;
    lost_.clear();
    if (auto due = policy_->after_poll(batch_, thread().now()); !due.empty()) {
      const auto error = co_await commit(due);
      if (error && settings_.kind != ClientKind::spring) batch_.clear();
    }

    if (workers_) co_await submit_to_workers();
    if (transaction_) co_await handle_in_transactions();
    if (settings_.listener == ListenerKind::batch && !batch_.empty()) co_await handle_as_batch();
    while (next_ < batch_.size()) {
      const Next next = co_await attempt(batch_[next_]);
      if (next == Next::poll) break;
      if (next == Next::next_record) ++next_;
      if (!consumer_.between_records()) continue;
      seek_back();
      break;
    }
    batch_.clear();
    next_ = 0;
  }

  if (workers_) {
    workers_->stop_retrying();
    if (settings_.drain_workers) {
      co_await drain_workers();
    } else {
      co_await collect_from_workers();
    }
  }
  if (auto due = policy_->on_stop(thread().now()); !due.empty()) co_await commit(due);
  // Spring unsubscribes before it closes, which leaves close() nothing to auto-commit.
  if (settings_.kind == ClientKind::spring) {
    co_await consumer_.unsubscribe();
  } else {
    co_await consumer_.close();
  }
  co_await dispatcher_.close_producer(thread());
}

Task<PollLoop::Next> PollLoop::attempt(Position position) {
  // The container of a retry topic pauses the partition until the record is due.
  if (const LogEntry& entry = dispatcher_.entry_at(position); entry.attempt > 1) {
    const Duration wait =
        entry.appended + settings_.backoff_after(entry.attempt - 1) - thread().now();
    if (wait > 0s) {
      postpone(position, wait);
      co_return Next::same_record;
    }
  }
  const Outcome outcome =
      co_await dispatcher_.deliver(handler_thread_, position, failures_.failures_of(position));
  if (withholds_the_ack(outcome, context_.subscription.settings())) co_return Next::next_record;
  if (const auto* error = std::get_if<Error>(&outcome))
    co_return co_await handle_error(position, *error);
  if (const auto* later = std::get_if<RetryLater>(&outcome)) {
    postpone(position, later->after);
    co_return Next::same_record;
  }
  if (auto due = acknowledge(position, false); !due.empty()) {
    awaits_ = Awaits::commit_of_a_record;
    const auto error = co_await commit(due);
    awaits_ = Awaits::something_else;
    if (!error) co_return Next::next_record;
    dispatcher_.report_failure(position, *error);
    co_return co_await handle_error(position, *error);
  }
  co_return Next::next_record;
}

// If the partition has been taken away, only a commit for this one record is still sent. Only
// Spring keeps its offset for a later commit.
Positions PollLoop::acknowledge(Position position, bool given_up) {
  if (given_up && settings_.on_exhausted == OnExhausted::move_on) return {};
  // A recovered record's offset is left to the open transaction, or else to the next one.
  if (transaction_) return {};
  const Position next{position.partition, position.offset + 1};
  Positions due = policy_->after_record(next, given_up, thread().now());
  if (std::ranges::count(lost_, position.partition) == 0) {
    consumer_.store(next);
  } else if (settings_.kind != ClientKind::spring) {
    policy_->forget({position.partition});
  }
  return due;
}

// Seeks back to the record and pauses its partition. The partition's records are removed from the
// batch, and the loop continues with the other partitions.
void PollLoop::postpone(Position position, Duration delay) {
  if (std::ranges::count(lost_, position.partition) == 0) consumer_.seek(position);
  consumer_.pause(position.partition, thread().now() + delay);
  const auto rest =
      std::ranges::subrange(batch_.begin() + static_cast<std::ptrdiff_t>(next_), batch_.end());
  batch_.erase(std::ranges::remove(rest, position.partition, &Position::partition).begin(),
               batch_.end());
}

Task<PollLoop::Next> PollLoop::handle_error(Position position, Error error) {
  if (auto due = policy_->before_error_handling(thread().now()); !due.empty()) co_await commit(due);
  const bool seeks = settings_.retry != Retry::in_line || error.kind == ErrorKind::commit_failed ||
                     transaction_ || settings_.listener == ListenerKind::batch;

  if (settings_.retry == Retry::topics) {
    // The error handler of retry topics has commitRecovered set.
    const bool forwarded = co_await dispatcher_.forward(thread(), position, error);
    if (auto due = forwarded ? acknowledge(position, false) : Positions(); !due.empty())
      co_await commit(due);
    if (forwarded) ++next_;
  } else if (const int attempts = failures_.count(position, class_of(error));
             dispatcher_.may_retry(error, attempts)) {
    co_await back_off(attempts);
  } else {
    failures_.forget(position.partition);
    const bool recovered = co_await dispatcher_.give_up(thread(), position);
    if (settings_.on_exhausted == OnExhausted::stop) {
      // A loop that never seeks leaves its positions past the records that it abandons.
      if (seeks) seek_back();
      consumer_.wake_up();
      co_return Next::poll;
    }
    if (auto due = recovered ? acknowledge(position, true) : Positions(); !due.empty())
      co_await commit(due);
    if (recovered && (!seeks || settings_.on_exhausted == OnExhausted::move_on))
      co_return Next::next_record;
    if (recovered) ++next_;
  }

  if (!seeks && !consumer_.woken()) co_return Next::same_record;
  seek_back();
  co_return Next::poll;
}

Task<> PollLoop::back_off(int attempts) {
  const Time until = thread().now() + settings_.backoff_after(attempts);
  while (thread().now() < until && !consumer_.woken()) co_await thread().wait(until);
}

ExceptionClass PollLoop::class_of(Error error) const {
  using From = ExceptionClass::From;
  // A hand-written loop counts every failure alike.
  if (settings_.kind != ClientKind::spring) return {};
  if (transaction_ && transaction_->failed_to_begin()) return {error, From::start_of_a_transaction};
  const bool is_an_io_error =
      error.kind == ErrorKind::timeout || error.kind == ErrorKind::connection_lost;
  if (!is_an_io_error || error.service == Service::kafka || error.service == Service::redis)
    return {error};
  // A timeout and a lost connection are one class: DataAccessResourceFailureException for JDBC, and
  // ResourceAccessException for HTTP.
  const bool is_replaced =
      error.service == Service::database && handler_thread_.services.rollback_has_thrown();
  return {{error.service, ErrorKind::connection_lost}, is_replaced ? From::rollback : From::call};
}

// Seeks each partition back to its first record in the batch that is not finished.
void PollLoop::seek_back() {
  for (std::size_t record = batch_.size(); record > next_; --record) {
    const Position& position = batch_[record - 1];
    const bool first = record - 1 == next_ || batch_[record - 2].partition != position.partition;
    if (first && std::ranges::count(lost_, position.partition) == 0) consumer_.seek(position);
  }
}

// Returns an error only if the commit failed and the policy treats that as an exception.
Task<std::optional<Error>> PollLoop::commit(Positions positions) {
  if (policy_->commits_asynchronously()) {
    consumer_.commit_async(positions);
    co_return std::nullopt;
  }
  const CommitError error = co_await consumer_.commit_sync(positions);
  if (error == CommitError::none || !policy_->commit_failed(positions, error))
    co_return std::nullopt;
  co_return Error{Service::kafka,
                  error == CommitError::timeout ? ErrorKind::timeout : ErrorKind::commit_failed};
}

// librdkafka calls this on its background thread only when the application has no rebalance
// callback. In that case there are no workers to wait for and no offsets to commit.
Task<> PollLoop::on_revoke(Partitions partitions) {
  if (workers_ && settings_.drain_on_revoke) co_await drain_workers();
  Positions positions = policy_->on_revoke(thread().now());
  if (!positions.empty()) co_await consumer_.commit_sync(std::move(positions));
  policy_->forget(partitions);
  if (workers_) workers_->forget(partitions);
  // The container no longer waits for the acks of these partitions, although the workers go on.
  if (settings_.async_acks) consumer_.pause_all(workers_->has_missing_acks());
  if (!batch_.empty()) lost_.insert(lost_.end(), partitions.begin(), partitions.end());
}

void PollLoop::add_to(sim::StateDigest& digest, bool handler_reads_the_attempt) const {
  // The process adds the thread's clients, and the scheduler adds the timer.
  digest.leave_out(handler_thread_, background_, wake_both_, context_);

  if (awaits_ == Awaits::something_else) return digest.refuse();
  digest.add(awaits_, next_, batch_.empty() ? Partitions() : lost_);
  add_positions(digest, batch_);
  consumer_.add_to(digest, awaits_ != Awaits::poll);
  policy_->add_to(digest, thread().now());
  if (workers_) workers_->add_to(digest);
  if (transaction_) transaction_->add_to(digest);
  dispatcher_.add_to(digest);
  if (rollbacks_ > 0) digest.add(settings_.backoff_after(rollbacks_).count());
  digest.add(failed_transactions_.records().size());
  for (const auto& [partition, failed] : failed_transactions_.records()) {
    const auto& [error, from] = failed.exception;
    digest.add(partition, failed.offset, error.service, error.kind, from, failed.attempts);
  }
  const bool counts_attempts = settings_.max_attempts || handler_reads_the_attempt;
  if (!counts_attempts && settings_.backoff_multiplier == 1) return;
  for (const auto& [partition, failed] : failures_.records()) {
    const auto& [error, from] = failed.exception;
    digest.add(
        partition, failed.offset, error.service, error.kind, from,
        counts_attempts ? failed.attempts : settings_.backoff_after(failed.attempts).count());
  }
}

}  // namespace idemsim::kafka
