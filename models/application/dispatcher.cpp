#include "models/application/dispatcher.hpp"

#include <algorithm>
#include <vector>

namespace idemsim::kafka {
namespace {

// Keeps a handler that fails at once from looping without the clock moving.
constexpr Duration shortest_attempt = 1ms;

}  // namespace

Dispatcher::Dispatcher(ClientContext& context, Application& application, const Workload& workload,
                       TransactionalProducer* transaction)
    : context_(context),
      application_(application),
      settings_(context.client()),
      workload_(workload),
      transaction_(transaction),
      dead_letters_(context, Operation::dead_letter),
      publisher_(context, workload, transaction) {}

Record Dispatcher::receive(Position position, int failures) const {
  const LogEntry& entry = entry_at(position);
  ++context_.cluster.environment().ledger[entry.payment].attempts;
  context_.trace().emit(
      event::Delivered{context_.host(), entry.payment, position.partition, position.offset});
  Record record = workload_.record_of(entry.payment, entry.resend_number);
  context_.cluster.environment().payloads.fill_in(record, entry.contents);
  record.partition = position.partition;
  record.offset = position.offset;
  record.topic = context_.subscription.settings().topic;
  record.attempt = entry.attempt + static_cast<std::uint32_t>(failures);
  return record;
}

Task<Outcome> Dispatcher::deliver(const HandlerThread& handler_thread, Position position,
                                  int failures) {
  sim::Thread& thread = handler_thread.thread;
  // A fault on an asynchronous call of this thread may have paused or killed the process.
  if (!context_.process.running()) co_await thread.wait(thread.now());

  const Time began = thread.now();
  const Record record = receive(position, failures);
  Outcome outcome = Error{Service::kafka, ErrorKind::malformed_record};
  if (!workload_.malformed(record.payment)) {
    if (settings_.processing_time > 0s) co_await thread.sleep(settings_.processing_time);
    handler_thread.services.publish_with(publisher_);
    outcome =
        co_await handler_thread.services.handle(record, application_.count_delivery(record.payment),
                                                context_.subscription.settings().further_listener);
  }
  if (thread.now() < began + shortest_attempt)
    co_await thread.sleep(began + shortest_attempt - thread.now());
  report_outcome(position, outcome);
  co_return outcome;
}

Task<BatchOutcome> Dispatcher::deliver_batch(const HandlerThread& handler_thread,
                                             const Positions& batch, int failures) {
  if (handler_thread.services.has_batch_handler())
    co_return co_await deliver_whole_batch(handler_thread, batch, failures);
  BatchOutcome result{Ack{}};
  for (const Position& position : batch) {
    const Outcome outcome = co_await deliver(handler_thread, position, failures);
    if (!std::holds_alternative<Park>(outcome)) result.outcome = outcome;
    if (std::holds_alternative<Error>(outcome) || std::holds_alternative<RetryLater>(outcome))
      break;
  }
  co_return result;
}

// The listener is taken to do what Spring's manual advises for a record that could not be
// deserialized: it handles the records before that one, and then fails at its index.
Task<BatchOutcome> Dispatcher::deliver_whole_batch(const HandlerThread& handler_thread,
                                                   const Positions& batch, int failures) {
  sim::Thread& thread = handler_thread.thread;
  if (!context_.process.running()) co_await thread.wait(thread.now());
  const Time began = thread.now();
  std::vector<Record> records;
  std::uint32_t first_delivery = 0;
  for (const Position& position : batch) {
    Record record = receive(position, failures);
    if (workload_.malformed(record.payment)) break;
    const std::uint32_t delivery = application_.count_delivery(record.payment);
    if (records.empty()) first_delivery = delivery;
    records.push_back(std::move(record));
  }

  BatchOutcome result{Ack{}};
  if (!records.empty()) {
    if (settings_.processing_time > 0s)
      co_await thread.sleep(settings_.processing_time * std::ssize(records));
    handler_thread.services.publish_with(publisher_);
    result = co_await handler_thread.services.handle_batch(records, first_delivery);
  }
  if (thread.now() < began + shortest_attempt)
    co_await thread.sleep(began + shortest_attempt - thread.now());

  // Spring treats an index that is out of range like an exception without one.
  const bool failed = std::holds_alternative<Error>(result.outcome);
  if (!failed || result.failed_at >= records.size()) result.failed_at.reset();
  if (!failed && !std::holds_alternative<RetryLater>(result.outcome) &&
      records.size() < batch.size())
    result = {Error{Service::kafka, ErrorKind::malformed_record}, records.size()};
  const std::size_t passed = result.failed_at.value_or(0);
  for (std::size_t place = 0; place < (result.failed_at ? passed + 1 : records.size()); ++place)
    report_outcome(batch[place], place < passed ? Ack{} : result.outcome);
  co_return result;
}

void Dispatcher::report_outcome(Position position, const Outcome& outcome) const {
  using As = event::Handled::As;
  const PaymentId payment = entry_at(position).payment;
  if (const auto* error = std::get_if<Error>(&outcome)) return report_failure(position, *error);
  if (std::holds_alternative<RetryLater>(outcome) && settings_.nack_throws())
    return context_.trace().emit(event::NackRefused{context_.host(), payment});

  As as = std::holds_alternative<Ack>(outcome) ? As::acknowledged : As::retry_later;
  if (std::holds_alternative<Park>(outcome)) as = As::parked;
  if (withholds_the_ack(outcome, context_.subscription.settings())) as = As::unacknowledged;
  context_.trace().emit(event::Handled{context_.host(), payment, as});
  if (as == As::acknowledged && workload_.is_a_cancellation(payment))
    context_.cluster.environment().ledger.cancel(workload_.payment_of(payment), context_.host());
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
  const AddressedEntry dead_letter =
      copy_for(context_.subscription.settings().dead_letter_topic(), position);
  if (transaction_ != nullptr && settings_.has_error_handler_in_transaction())
    co_return co_await transaction_->send_with(dead_letters_, dead_letter) == ErrorCode::none;
  const auto send = [this, dead_letter](auto done) { dead_letters_.send(dead_letter, done); };
  co_return co_await thread.await<ErrorCode>(send) == ErrorCode::none;
}

Task<bool> Dispatcher::forward(sim::Thread& thread, Position position, Error error) {
  const Settings& settings = context_.subscription.settings();
  const std::uint16_t attempts = entry_at(position).attempt;
  if (!may_retry(error, attempts)) co_return co_await give_up(thread, position);
  if (SourceLines* lines = context_.cluster.environment().lines)
    lines->forget_effect(context_.host(), entry_at(position).payment);
  AddressedEntry retry =
      copy_for(settings.main_topic() + settings.retry_suffix(attempts), position);
  retry.entry.attempt = static_cast<std::uint16_t>(attempts + 1);
  co_return co_await publisher_.send(thread, retry) == ErrorCode::none;
}

// DeadLetterPublishingRecoverer keeps the partition's number, if the topic has that many.
AddressedEntry Dispatcher::copy_for(const std::string& topic, Position position) const {
  const Topics& topics = context_.cluster.topics();
  const TopicId target = *topics.find(topic);
  const LogEntry& entry = entry_at(position);
  return {.partition = Partition{static_cast<int>(position.partition) % topics[target].partitions},
          .entry = {.payment = entry.payment,
                    .resend_number = entry.resend_number,
                    .hops = entry.hops,
                    .contents = entry.contents},
          .topic = target};
}

}  // namespace idemsim::kafka
