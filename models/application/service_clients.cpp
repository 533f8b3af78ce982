#include "models/application/service_clients.hpp"

#include <algorithm>

#include "base/input_error.hpp"

namespace idemsim {

ServiceClients::ServiceClients(Environment& environment, sim::Thread& thread,
                               const Backends& backends, HandlerSet& handlers)
    : ClientSet(environment, thread, backends),
      Services(redis_client, database_client),
      charge_(backends.charge),
      workload_(backends.workload),
      records_lines_(backends.records_lines),
      handlers_(handlers) {}

Task<Outcome> ServiceClients::handle(const Record& record, std::uint32_t occurrence,
                                     std::optional<std::size_t> listener) {
  context.begin(record, occurrence);
  database_client.begin_delivery();
  sleeps_ = 0;
  has_several_orders_ = false;
  const Handler& handler = listener ? handlers_.listeners[*listener].handle : handlers_.handle;
  Outcome outcome = co_await handler(*this, record);
  if (database_client.has_open_transaction()) co_await database_client.roll_back_open(true);
  if (!defers_commits_) database_client.forget_transactions();
  if (std::holds_alternative<Park>(outcome)) outcome = co_await park(std::span(&record, 1));
  context.end(outcome.index());
  co_return outcome;
}

Task<BatchOutcome> ServiceClients::handle_batch(std::span<const Record> records,
                                                std::uint32_t occurrence) {
  context.begin(records.front(), occurrence);
  database_client.begin_delivery();
  sleeps_ = 0;
  has_several_orders_ = true;
  BatchOutcome result = co_await handlers_.handle_batch(*this, records);
  co_await database_client.roll_back_open(true);
  if (!defers_commits_) database_client.forget_transactions();
  if (std::holds_alternative<Park>(result.outcome)) result.outcome = co_await park(records);
  context.end(result.outcome.index());
  co_return result;
}

// Parking is an INSERT with autocommit. If it fails, the handler has failed with that error.
Task<Outcome> ServiceClients::park(std::span<const Record> records) {
  for (const Record& record : records) {
    turn_to(record);
    const Result<> parked = co_await database_client.park();
    if (!parked) co_return parked.error();
  }
  co_return Park{};
}

Task<> ServiceClients::run_job(const HandlerSet::Job& job, std::uint64_t key) {
  context.begin_job(key);
  sleeps_ = 0;
  has_several_orders_ = true;
  // The call that failed is in the trace already.
  const Result<> result = co_await job.run(*this);
  if (database_client.has_open_transaction()) co_await database_client.roll_back_open();
  database_client.forget_transactions();
  context.end(result ? 0 : 1);
}

Task<Result<>> ServiceClients::end_deferred_transactions(bool commit) {
  Result<> result = Done{};
  if (commit) result = co_await database_client.commit_marked();
  co_await database_client.roll_back_open();
  database_client.forget_transactions();
  co_return result;
}

Task<Result<>> ServiceClients::charge(const Record& record, std::string key,
                                      Transaction* transaction) {
  if (charge_ == ChargeKind::none)
    throw InputError("the handler charges, but the setting `charge` is none");
  turn_to(record);
  const PaymentId payment = workload_.payment_of(record.payment);
  if (charge_ == ChargeKind::gateway) return gateway_client.charge(record, payment, std::move(key));
  return database_client.charge(payment, transaction);
}

void ServiceClients::require_a_gateway(std::string_view call) const {
  if (charge_ == ChargeKind::gateway) return;
  throw InputError(std::string(call) +
                   " is a call to the gateway, so it needs the setting charge=gateway");
}

Task<Result<std::int64_t>> ServiceClients::find_charges(const Record& record) {
  require_a_gateway("looking up a charge");
  turn_to(record);
  return gateway_client.find_charges(workload_.payment_of(record.payment));
}

Task<Result<>> ServiceClients::refund(const Record& record, std::string key) {
  require_a_gateway("a refund");
  turn_to(record);
  return gateway_client.refund(record, workload_.payment_of(record.payment), std::move(key));
}

// An effect that is first heard of when it happens could never be found missing.
Task<Result<>> ServiceClients::effect(std::string name, const Record& record, std::string key) {
  const auto effects = context.environment().ledger.effects();
  const auto found = std::ranges::find(effects, name, &ExpectedEffect::name);
  if (found == effects.end()) {
    throw InputError("the effect \"" + name +
                     "\" is not known before the run; write its name as a "
                     "plain string in the call, or add it to the setting `effects`");
  }
  if (!found->topic.empty())
    throw InputError("the effect \"" + name + "\" is a record in a topic; send it with produce");
  turn_to(record);
  return gateway_client.bring_about(static_cast<EffectId>(found - effects.begin()), record,
                                    std::move(key));
}

kafka::AddressedEntry ServiceClients::begin_to_produce(std::string_view topic, const Record& record,
                                                       Contents contents) {
  turn_to(record);
  const kafka::AddressedEntry addressed = publisher_->address(topic, record, std::move(contents));
  if (SourceLines* lines = context.environment().lines)
    lines->note_call(context.host(), context.payment(), Operation::publish);
  return addressed;
}

Task<Result<>> ServiceClients::produce(std::string topic, const Record& record, Contents contents) {
  const kafka::AddressedEntry addressed = begin_to_produce(topic, record, std::move(contents));
  return send(addressed, std::move(topic));
}

Task<> ServiceClients::produce_without_waiting(std::string topic, const Record& record,
                                               Contents contents) {
  const kafka::AddressedEntry addressed = begin_to_produce(topic, record, std::move(contents));
  return queue(addressed, std::move(topic));
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): a coroutine owns its arguments.
Task<> ServiceClients::queue(kafka::AddressedEntry record, std::string topic) {
  publisher_->send_without_waiting(record);
  context.report(Operation::publish, event::CallEnded::Found::queued, topic);
  co_return;
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): a coroutine owns its arguments.
Task<Result<>> ServiceClients::send(kafka::AddressedEntry record, std::string topic) {
  const kafka::ErrorCode code = co_await publisher_->send(context.thread(), record);
  if (code != kafka::ErrorCode::none)
    co_return context.fail(Operation::publish, {Service::kafka, ErrorKind::send_failed}, topic);
  context.report(Operation::publish, event::CallEnded::Found::done, topic);
  co_return Done{};
}

std::optional<Record> ServiceClients::order(std::string_view id) {
  std::optional<PaymentId> payment = workload_.find_order(id);
  if (!payment) payment = workload_.find(id);
  if (!payment || context.environment().ledger[*payment].arrived == sim::never) return std::nullopt;
  Record record = workload_.record_of(*payment);
  context.environment().payloads.fill_in(record);
  turn_to(record);
  return record;
}

void ServiceClients::turn_to(const Record& record) {
  if (has_several_orders_) context.turn_to(record.payment);
}

// A loop inside one delivery may keep a count in a local variable. Numbering the sleeps, as the
// calls are numbered, keeps it from looking like a repetition.
Task<> ServiceClients::sleep(Duration duration) {
  context.environment().activity().note_action(sim::key_of(context.host(), ++sleeps_),
                                               context.thread().now());
  return context.thread().sleep(duration);
}

// The handler may do anything with the time, so its next attempt may differ from this one.
Time ServiceClients::now() const {
  context.environment().activity().note_change();
  return timestamp();
}

Time ServiceClients::timestamp() const {
  context.environment().handler_read_the_clock = true;
  return context.read_the_time();
}

bool ServiceClients::has_passed(Time deadline) const {
  if (timestamp() > deadline) return true;
  context.environment().activity().note_fixed_deadline(deadline);
  return false;
}

std::string ServiceClients::new_id() {
  const sim::Random& random = context.environment().network.random;
  return sim::uuid_from(random.bits(context.next_key()));
}

void ServiceClients::log(std::string_view text) {
  context.environment().trace.emit(event::Logged{context.host(), context.payment()}, text);
}

void ServiceClients::note_time_limit(Duration limit) {
  context.environment().usage.note(Limit::set_by_handler, limit);
}

void ServiceClients::at_line(int line) { context.at_line(line); }

}  // namespace idemsim
