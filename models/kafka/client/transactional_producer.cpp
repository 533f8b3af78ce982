#include "models/kafka/client/transactional_producer.hpp"

#include <algorithm>
#include <utility>

namespace idemsim::kafka {

TransactionalProducer::TransactionalProducer(ClientContext& context, sim::Thread& thread,
                                             ProducerFactory& factory)
    : context_(context),
      thread_(thread),
      settings_(context.subscription.settings().producer),
      coordinator_(context.cluster.transactions()),
      link_(context.link_to(context.subscription.coordinator())),
      producer_(context, Operation::publish),
      factory_(factory) {}

Task<sim::Reply<TransactionalProducer::Reply>> TransactionalProducer::call(
    sim::Connection& connection, Operation operation, Duration timeout, const Serve& serve) {
  sim::CallOptions options = context_.call(operation, timeout);
  if (info_of(operation).about_orders) {
    for (const PaymentId order : orders_)
      options.site.subjects.push_back(static_cast<std::uint32_t>(order));
  }
  const auto answer = [&subscription = context_.subscription,
                       serve](const sim::Responder<Reply>& respond) {
    sim::Server& server = subscription.coordinator();
    if (server.read_only()) return respond({ErrorCode::coordinator_not_available});
    const Reply reply = serve();
    const Duration wait = subscription.cluster.wait_for_replicas();
    if (wait == 0s) return respond(reply);
    server.process().after(wait, [respond, reply] { respond(reply); });
  };
  return thread_.await<sim::Reply<Reply>>(
      [&connection, options = std::move(options), answer](auto done) {
        connection.call<Reply>(options, answer, done);
      });
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): a coroutine owns its arguments.
Task<TransactionalProducer::Reply> TransactionalProducer::request(Operation operation,
                                                                  Serve serve) {
  const Time deadline = thread_.now() + settings_.max_block;
  while (thread_.now() < deadline) {
    context_.note_deadline(ClientContext::Deadline::transaction, deadline);
    sim::Connection* connection = link_.connect();
    if (connection == nullptr) {
      co_await thread_.wait(std::min(link_.next_attempt(), deadline));
      continue;
    }
    const Duration timeout = std::min(settings_.request_timeout, deadline - thread_.now());
    auto reply = co_await call(*connection, operation, timeout, serve);
    reply.answer.error = error_of(reply);
    if (!is_retriable(reply.answer.error)) co_return reply.answer;
    co_await thread_.sleep(settings_.retry_backoff);
  }
  co_return Reply{ErrorCode::request_timed_out};
}

Error TransactionalProducer::report(Operation operation, ErrorCode code) const {
  ErrorKind kind = is_retriable(code) ? ErrorKind::timeout : ErrorKind::commit_failed;
  if (code == ErrorCode::producer_fenced) kind = ErrorKind::fenced;
  for (const PaymentId order : orders_)
    context_.trace().emit(event::CallFailed{context_.host(), order, operation, kind});
  return {Service::kafka, kind};
}

TransactionalId TransactionalProducer::new_id() {
  context_.activity().note_change();
  TransactionalId id{.listener = context_.subscription.settings().listener,
                     .suffix = factory_.next_suffix()};
  if (!settings_.shared_transactional_id) id.instance = context_.host();
  return id;
}

Task<std::optional<Error>> TransactionalProducer::begin(std::vector<PaymentId> orders) {
  orders_ = std::move(orders);
  started_ = false;
  failed_to_begin_ = false;
  offsets_pending_ = false;
  error_.reset();
  epoch_ = factory_.take_cached();
  if (!epoch_) {
    const Serve init = [&coordinator = coordinator_, id = new_id(), host = context_.host(),
                        timeout = settings_.transaction_timeout,
                        &timers = context_.subscription.timers()] {
      return Reply{ErrorCode::none, coordinator.init(id, host, timeout, timers)};
    };
    const Reply reply = co_await request(Operation::txn_init, init);
    failed_to_begin_ = reply.error != ErrorCode::none;
    if (failed_to_begin_) co_return report(Operation::txn_init, reply.error);
    epoch_ = reply.epoch;
  }
  producer_.join(*epoch_);
  co_return std::nullopt;
}

// A send that is refused for its epoch leaves the transaction abortable, as any failed send does.
Task<ErrorCode> TransactionalProducer::send_with(Producer& producer, AddressedEntry record) {
  if (error_) co_return ErrorCode::request_timed_out;
  started_ = true;
  producer.join(*epoch_);
  const auto start = [&producer, record](auto done) { producer.send(record, done); };
  const ErrorCode code = co_await thread_.await<ErrorCode>(start);
  if (code != ErrorCode::none) error_ = Error{Service::kafka, ErrorKind::send_failed};
  co_return code;
}

void TransactionalProducer::send_without_waiting(AddressedEntry record) {
  if (error_) return;
  started_ = true;
  producer_.send_after_linger(record, [this](ErrorCode code) {
    if (code != ErrorCode::none) error_ = Error{Service::kafka, ErrorKind::send_failed};
  });
}

Task<std::optional<Error>> TransactionalProducer::send_offsets(Credentials member,
                                                               Positions positions) {
  co_await producer_.wait_for_records(thread_);
  if (error_) co_return error_;
  started_ = true;
  const Serve add = [&coordinator = coordinator_, &group = context_.subscription.group(),
                     who = *epoch_, member, offsets = std::move(positions), orders = orders_] {
    return Reply{coordinator.add_offsets(who, group, member, offsets, orders)};
  };
  const Reply reply = co_await request(Operation::txn_offset_commit, add);
  offsets_pending_ = is_retriable(reply.error);
  if (reply.error == ErrorCode::none) co_return std::nullopt;
  const Error error = report(Operation::txn_offset_commit, reply.error);
  if (!offsets_pending_) error_ = error;
  co_return error;
}

Task<std::optional<Error>> TransactionalProducer::commit() {
  co_await producer_.wait_for_records(thread_);
  if (!error_) co_return co_await end(true);
  close();
  co_return error_;
}

Task<std::optional<Error>> TransactionalProducer::abort() {
  co_await producer_.wait_for_records(thread_);
  // The producer cannot abort once it is fenced, or while a request that timed out is pending.
  const bool is_fenced = error_ && error_->kind == ErrorKind::fenced;
  if (!is_fenced && !offsets_pending_) co_return co_await end(false);
  close();
  co_return Error{Service::kafka, is_fenced ? ErrorKind::fenced : ErrorKind::timeout};
}

Task<std::optional<Error>> TransactionalProducer::end(bool commit) {
  if (started_) {
    const Operation operation = commit ? Operation::txn_commit : Operation::txn_abort;
    const Serve serve = [&coordinator = coordinator_, who = *epoch_, commit] {
      return Reply{coordinator.end(who, commit)};
    };
    const Reply reply = co_await request(operation, serve);
    if (reply.error != ErrorCode::none) {
      close();
      co_return report(operation, reply.error);
    }
    ++epoch_->epoch;
  }
  factory_.give_back(*std::exchange(epoch_, std::nullopt));
  co_return std::nullopt;
}

}  // namespace idemsim::kafka
