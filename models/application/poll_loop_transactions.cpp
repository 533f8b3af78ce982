// The part of PollLoop that runs the listener in Kafka transactions. It follows
// KafkaMessageListenerContainer with a KafkaTransactionManager and a DefaultAfterRollbackProcessor.
#include <utility>

#include "models/application/poll_loop.hpp"
#include "models/kafka/common/positions.hpp"

namespace idemsim::kafka {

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
      // The container takes the fence for a rebalance, so it drops the rest of the poll and does
      // not seek. If the partition stays, the next commit passes those records.
      for (; next_ < batch_.size(); ++next_)
        context_.trace().emit(
            event::ProducerFenced{context_.host(), dispatcher_.entry_at(batch_[next_]).payment});
      if (settings_.stops_when_fenced) consumer_.wake_up();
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

Task<Outcome> PollLoop::run_transaction(const Positions& records) {
  std::vector<PaymentId> orders;
  orders.reserve(records.size());
  for (const Position& record : records) orders.push_back(dispatcher_.entry_at(record).payment);
  if (const auto error = co_await transaction_->begin(std::move(orders))) {
    dispatcher_.report_failure(records.front(), *error);
    co_return *error;
  }

  Outcome outcome;
  if (settings_.listener == ListenerKind::batch) {
    const BatchOutcome result =
        co_await dispatcher_.deliver_batch(handler_thread_, records, rollbacks_);
    outcome = result.outcome;
  } else {
    outcome = co_await dispatcher_.deliver(handler_thread_, records.front(),
                                           failures_.failures_of(records.front()));
  }

  std::optional<Error> failure;
  if (std::holds_alternative<Error>(outcome)) {
    // An exception from the abort replaces the listener's own.
    failure = co_await transaction_->abort();
  } else {
    failure = co_await commit_transaction(records, !std::holds_alternative<RetryLater>(outcome));
  }
  const bool committed = !failure && !std::holds_alternative<Error>(outcome);
  const Result<> database = co_await handler_thread_.services.end_deferred_transactions(committed);
  if (!database) failure = database.error();
  if (!failure) co_return outcome;
  if (failure->kind != ErrorKind::fenced) dispatcher_.report_failure(records.front(), *failure);
  co_return *failure;
}

Task<std::optional<Error>> PollLoop::commit_transaction(const Positions& records,
                                                        bool sends_offsets) {
  if (sends_offsets) {
    Positions offsets;
    for (const Position& record : records) put(offsets, {record.partition, record.offset + 1});
    const auto refused =
        co_await transaction_->send_offsets(consumer_.group_metadata(), std::move(offsets));
    if (refused) {
      const std::optional<Error> failed_abort = co_await transaction_->abort();
      co_return failed_abort ? failed_abort : refused;
    }
  }
  co_return co_await transaction_->commit();
}

}  // namespace idemsim::kafka
