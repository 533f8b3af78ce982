// The part of PollLoop that runs the listener in Kafka transactions. It follows
// KafkaMessageListenerContainer with a KafkaTransactionManager. Such a container has no error
// handler unless the application gives it one, and calls its AfterRollbackProcessor after each
// rollback.
#include <utility>

#include "models/application/poll_loop.hpp"
#include "models/kafka/common/positions.hpp"

namespace idemsim::kafka {
namespace {

// SeekUtils.DEFAULT_MAX_FAILURES.
constexpr int attempts_of_the_default_processor = 10;

}  // namespace

// A record listener has one transaction for each record, and a batch listener one for each poll.
Task<> PollLoop::handle_in_transactions() {
  const bool is_batch = settings_.listener == ListenerKind::batch;
  while (next_ < batch_.size()) {
    const Positions records = is_batch ? batch_ : Positions(1, batch_[next_]);
    const Outcome outcome = co_await run_transaction(records);
    const auto* error = std::get_if<Error>(&outcome);
    if (const auto* later = std::get_if<RetryLater>(&outcome)) {
      do {
        postpone(batch_[next_], later->after);
      } while (is_batch && !batch_.empty());
    } else if (error == nullptr) {
      next_ += records.size();
      rollbacks_ = 0;
    } else if (error->kind == ErrorKind::fenced) {
      drop_after_a_fence();
    } else if (settings_.has_error_handler_in_transaction()) {
      apply_the_default_processor(records, *error);
      break;
    } else if (is_batch) {
      // A batch is retried after a rollback without limit, since no record is known to be at fault.
      seek_back();
      co_await back_off(++rollbacks_);
      break;
    } else if (co_await handle_error(records.front(), *error) == Next::next_record) {
      ++next_;
    } else {
      break;
    }
  }
  batch_.clear();
  next_ = 0;
}

// The container takes the fence for a rebalance, so it drops the rest of the poll and does not
// seek. If the partition stays, the next commit passes those records.
void PollLoop::drop_after_a_fence() {
  for (; next_ < batch_.size(); ++next_) {
    context_.trace().emit(
        event::ProducerFenced{context_.host(), dispatcher_.entry_at(batch_[next_]).payment});
  }
  if (settings_.stops_when_fenced) consumer_.wake_up();
}

// If the error policy is the error handler's, the AfterRollbackProcessor is Spring's default one.
// It alone sees a transaction that fails to begin or to commit, and skips such a record after ten
// attempts, whatever the error policy says.
void PollLoop::apply_the_default_processor(const Positions& records, Error error) {
  if (settings_.listener == ListenerKind::batch) {
    ++rollbacks_;
    batch_ = records;
    return seek_back();
  }
  const Position record = records.front();
  const bool error_handler_has_sought_back = next_ == batch_.size();
  if (error_handler_has_sought_back) return failed_transactions_.forget(record.partition);
  context_.activity().note_change();
  if (failed_transactions_.count(record, class_of(error)) == attempts_of_the_default_processor) {
    failed_transactions_.forget(record.partition);
    context_.trace().emit(
        event::Exhausted{context_.host(), dispatcher_.entry_at(record).payment, OnExhausted::skip});
    ++next_;
  }
  seek_back();
}

Task<Outcome> PollLoop::run_transaction(const Positions& records) {
  std::vector<PaymentId> orders;
  orders.reserve(records.size());
  for (const Position& record : records) orders.push_back(dispatcher_.entry_at(record).payment);
  if (const auto error = co_await transaction_->begin(std::move(orders))) {
    dispatcher_.report_failure(records.front(), *error);
    co_return *error;
  }

  BatchOutcome result{Ack{}};
  if (settings_.listener == ListenerKind::batch) {
    result = co_await dispatcher_.deliver_batch(handler_thread_, records, rollbacks_);
  } else {
    result.outcome = co_await dispatcher_.deliver(handler_thread_, records.front(),
                                                  failures_.failures_of(records.front()));
  }
  Outcome outcome = result.outcome;
  std::optional<Error> failure = co_await send_offsets_after(outcome, records);

  if (settings_.has_error_handler_in_transaction() &&
      (failure || std::holds_alternative<Error>(outcome))) {
    if (failure) dispatcher_.report_failure(records.front(), *failure);
    const Error thrown = failure ? *failure : std::get<Error>(outcome);
    outcome = co_await call_error_handler(thrown, result.failed_at);
    failure = co_await send_offsets_after(outcome, records);
  }

  if (failure || std::holds_alternative<Error>(outcome)) {
    // An exception from the abort replaces the one that has caused it.
    if (const auto failed_abort = co_await transaction_->abort()) failure = failed_abort;
  } else {
    failure = co_await transaction_->commit();
  }
  const bool committed = !failure && !std::holds_alternative<Error>(outcome);
  const Result<> database = co_await handler_thread_.services.end_deferred_transactions(committed);
  if (!database) failure = database.error();
  if (!failure) co_return outcome;
  if (failure->kind != ErrorKind::fenced) dispatcher_.report_failure(records.front(), *failure);
  co_return *failure;
}

Task<std::optional<Error>> PollLoop::send_offsets_after(Outcome outcome, const Positions& records) {
  if (std::holds_alternative<Error>(outcome) || std::holds_alternative<RetryLater>(outcome))
    co_return std::nullopt;
  Positions offsets;
  for (const Position& record : records) put(offsets, {record.partition, record.offset + 1});
  co_return co_await transaction_->send_offsets(consumer_.group_metadata(), std::move(offsets));
}

// DefaultErrorHandler runs while the transaction is open. If it returns, the transaction commits
// with everything that the failed attempts have sent. If it throws, the outcome is an error.
Task<Outcome> PollLoop::call_error_handler(Error error, std::optional<std::size_t> failed_at) {
  [[maybe_unused]] const Result<> rolled_back =
      co_await handler_thread_.services.end_deferred_transactions(false);
  if (settings_.listener == ListenerKind::record) {
    if (co_await seek_or_recover(next_, error)) co_return Ack{};
    co_return error;
  }
  if (!failed_at) co_return co_await retry_batch_in_transaction(error);

  // FailedBatchProcessor commits through the consumer, so a rollback does not undo these commits.
  const bool is_the_last = *failed_at + 1 == batch_.size();
  co_await commit_records_before(*failed_at);
  if (!co_await seek_or_recover(*failed_at, error)) co_return error;
  const CommitError refusal = co_await commit_records_before(*failed_at + 1);
  // It throws after it has recovered a record, unless no other follows.
  if (is_the_last && refusal == CommitError::none) co_return Ack{};
  co_return error;
}

// Applies the error policy to one record, and returns whether it was recovered. The records that
// the error handler has sought back to leave the batch, since a later poll returns them.
Task<bool> PollLoop::seek_or_recover(std::size_t place, Error error) {
  const std::size_t first = std::exchange(next_, place);
  if (co_await handle_error(batch_[place], error) == Next::next_record) {
    ++next_;
    seek_back();
  }
  batch_.resize(std::exchange(next_, first));
  co_return batch_.size() > place;
}

// FallbackBatchErrorHandler calls the listener again itself, and so in the same transaction.
Task<Outcome> PollLoop::retry_batch_in_transaction(Error error) {
  for (int attempts = 1; dispatcher_.may_retry(error, attempts); ++attempts) {
    co_await poll_while_paused(settings_.backoff_after(attempts));
    if (consumer_.woken()) co_return error;
    const BatchOutcome result =
        co_await dispatcher_.deliver_batch(handler_thread_, batch_, attempts);
    if (!std::holds_alternative<Error>(result.outcome)) co_return result.outcome;
    error = std::get<Error>(result.outcome);
    [[maybe_unused]] const Result<> rolled_back =
        co_await handler_thread_.services.end_deferred_transactions(false);
  }
  if (co_await give_up_batch()) co_return Ack{};
  seek_back();
  batch_.clear();
  co_return error;
}

}  // namespace idemsim::kafka
