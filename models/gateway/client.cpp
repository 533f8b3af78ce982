#include "models/gateway/client.hpp"

#include <type_traits>

namespace idemsim::gateway {
namespace {

// HttpClient's wait when the response has no Retry-After header.
constexpr Duration http_retry_interval = std::chrono::seconds(1);

}  // namespace

Task<sim::Reply<Answer>> Client::send(const Request& request) {
  if (!request.key.empty())
    context_.environment().usage.note(Limit::key_retention, server_.settings().key_retention);
  if (!connection_ || !connection_->is_open()) {
    connection_ =
        sim::Connection::open(context_.process(), server_.endpoint(), sim::OnTimeout::close);
  }
  return context_.call<Answer>(
      *connection_, request.operation, server_.settings().timeout,
      [&server = server_, sent = request](const sim::Responder<Answer>& respond) mutable {
        server.serve(std::move(sent), respond.call().work_time(), respond);
      });
}

template <class Value>
Task<Result<Value>> Client::execute(Request request) {
  request.from = context_.host();
  request.data = context_.new_call_data();
  for (int retries = 0;; ++retries) {
    const auto reply = co_await send(request);
    if (reply.injected() && ErrorKind{reply.error} == ErrorKind::server_error)
      server_.note_server_error(request, reply.failure == sim::Failure::failed_after);
    if (const std::optional<ErrorKind> kind = error_of(reply)) {
      const Error error = context_.fail(request.operation, {Service::gateway, *kind}, request.key);
      if (!should_retry(reply, retries)) co_return error;
      context_.environment().trace.emit(event::HttpRetried{context_.host(), context_.payment()});
      co_await context_.thread().sleep(http_retry_interval);
      continue;
    }
    using Found = event::CallEnded::Found;
    if constexpr (std::is_same_v<Value, Done>) {
      context_.report(request.operation, Found::done, request.key);
      co_return Done{};
    } else {
      context_.report(request.operation,
                      reply.answer.charges > 0 ? Found::existing : Found::nothing, "");
      co_return reply.answer.charges;
    }
  }
}

Task<Result<>> Client::charge(const Record& record, PaymentId payment, std::string key) {
  return execute<Done>({.payment = payment,
                        .key = std::move(key),
                        .payload = sim::key_of(sim::hash_text(record.order_id), record.amount)});
}

// Charges and refunds share their keys, so a refund with the key of its charge is refused.
Task<Result<>> Client::refund(const Record& record, PaymentId payment, std::string key) {
  return execute<Done>(
      {.payment = payment,
       .key = std::move(key),
       .payload = sim::key_of(sim::hash_text(record.order_id), record.amount, Operation::refund),
       .operation = Operation::refund});
}

Task<Result<std::int64_t>> Client::find_charges(PaymentId payment) {
  return execute<std::int64_t>({.payment = payment, .operation = Operation::gateway_find});
}

Task<Result<>> Client::bring_about(EffectId effect, const Record& record, std::string key) {
  return execute<Done>({.payment = record.payment,
                        .key = std::move(key),
                        .operation = Operation::effect,
                        .effect = effect});
}

// A POST is not idempotent, so HttpClient does not repeat it after an I/O error such as a timeout
// or a refused connection. It does repeat any request that is answered with 429 or 503, unless the
// wait is longer than the response timeout.
bool Client::should_retry(const sim::Reply<Answer>& reply, int retries) const {
  const Settings& settings = server_.settings();
  const bool answered_with_503 =
      error_of(reply) == ErrorKind::unavailable && reply.failure != sim::Failure::refused;
  const bool wait_is_too_long = settings.timeout && http_retry_interval > *settings.timeout;
  return answered_with_503 && retries < settings.http_retries && !wait_is_too_long;
}

}  // namespace idemsim::gateway
