#include "models/gateway/client.hpp"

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
      *connection_, Operation::charge, server_.settings().timeout,
      [&server = server_, sent = request](const sim::Responder<Answer>& respond) mutable {
        server.charge(std::move(sent), respond.call().work_time(), respond);
      });
}

Task<Result<>> Client::charge(const Record& record, std::string key) {
  const Request request{.payment = record.payment,
                        .key = std::move(key),
                        .from = context_.host(),
                        .payload = sim::key_of(sim::hash_text(record.order_id), record.amount)};
  for (int retries = 0;; ++retries) {
    const auto reply = co_await send(request);
    if (reply.injected() && ErrorKind{reply.error} == ErrorKind::server_error)
      server_.note_server_error(request, reply.failure == sim::Failure::failed_after);
    const std::optional<ErrorKind> kind = error_of(reply);
    if (!kind) break;
    const Error error = context_.fail(Operation::charge, {Service::gateway, *kind}, request.key);
    if (!should_retry(reply, retries)) co_return error;
    context_.environment().trace.emit(event::HttpRetried{context_.host(), record.payment});
    co_await context_.thread().sleep(http_retry_interval);
  }
  context_.report(Operation::charge, event::CallEnded::Found::done, request.key);
  co_return Done{};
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
