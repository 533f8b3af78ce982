#include "models/gateway/client.hpp"

namespace idemsim::gateway {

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
  const auto reply = co_await send(request);
  if (reply.injected() && ErrorKind{reply.error} == ErrorKind::server_error)
    server_.note_server_error(request, reply.failure == sim::Failure::failed_after);
  if (const auto error = error_of(reply)) {
    co_return context_.fail(Operation::charge, {Service::gateway, *error}, request.key);
  }
  context_.report(Operation::charge, event::CallEnded::Found::done, request.key);
  co_return Done{};
}

}  // namespace idemsim::gateway
