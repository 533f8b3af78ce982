#include "models/application/dispatcher.hpp"

namespace idemsim::kafka {
namespace {

// Keeps a handler that fails at once from looping without the clock moving.
constexpr Duration shortest_attempt = 1ms;

}  // namespace

Dispatcher::Dispatcher(ClientContext& context, const Workload& workload)
    : context_(context),
      settings_(context.client()),
      workload_(workload),
      dead_letters_(context, Operation::dead_letter) {}

Record Dispatcher::read(Position position) const {
  const LogEntry& entry = entry_at(position);
  Payment payment = workload_[entry.payment];
  if (entry.resend_number > 0) payment.event_id = payment.event_id_of(entry.resend_number);
  return {.order_id = std::move(payment.order_id),
          .event_id = std::move(payment.event_id),
          .amount = payment.amount,
          .partition = position.partition,
          .offset = position.offset,
          .payment = entry.payment};
}

Task<Outcome> Dispatcher::deliver(const HandlerThread& handler_thread, Position position) {
  using As = event::Handled::As;
  sim::Thread& thread = handler_thread.thread;
  // A fault on an asynchronous call of this thread may have paused or killed the process.
  if (!context_.process.running()) co_await thread.wait(thread.now());

  const Time began = thread.now();
  const Record record = read(position);
  Ledger& ledger = context_.cluster.environment().ledger;
  ++ledger[record.payment].attempts;
  context_.trace().emit(
      event::Delivered{context_.host(), record.payment, position.partition, position.offset});

  Outcome outcome = Error{Service::kafka, ErrorKind::malformed_record};
  if (!workload_.malformed(record.payment)) {
    if (settings_.processing_time > 0s) co_await thread.sleep(settings_.processing_time);
    outcome = co_await handler_thread.listener(record);
  }
  if (thread.now() < began + shortest_attempt)
    co_await thread.sleep(began + shortest_attempt - thread.now());

  if (const auto* error = std::get_if<Error>(&outcome)) {
    report_failure(position, *error);
    co_return outcome;
  }
  if (std::holds_alternative<RetryLater>(outcome) && settings_.nack_throws()) {
    context_.trace().emit(event::NackRefused{context_.host(), record.payment});
    co_return outcome;
  }
  As as = std::holds_alternative<Ack>(outcome) ? As::acknowledged : As::retry_later;
  if (std::holds_alternative<Park>(outcome)) as = As::parked;
  context_.trace().emit(event::Handled{context_.host(), record.payment, as});
  co_return outcome;
}

void Dispatcher::report_failure(Position position, Error error) const {
  context_.trace().emit(event::AttemptFailed{context_.host(), entry_at(position).payment, error});
}

bool Dispatcher::may_retry(Error error, int attempts) const {
  if (settings_.kind == ClientKind::spring && error.kind == ErrorKind::malformed_record)
    return false;
  const bool counts_attempts = settings_.max_attempts || settings_.backoff_after(attempts) !=
                                                             settings_.backoff_after(attempts + 1);
  if (counts_attempts) context_.activity().note_change();
  return !settings_.max_attempts || attempts < *settings_.max_attempts;
}

Task<bool> Dispatcher::give_up(sim::Thread& thread, Position position) {
  context_.trace().emit(
      event::Exhausted{context_.host(), entry_at(position).payment, settings_.on_exhausted});
  if (settings_.on_exhausted != OnExhausted::dead_letter) co_return true;
  const AddressedEntry dead_letter{position.partition, entry_at(position)};
  const auto send = [this, dead_letter](auto done) { dead_letters_.send(dead_letter, done); };
  co_return co_await thread.await<bool>(send);
}

}  // namespace idemsim::kafka
