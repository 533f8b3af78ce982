#include "models/gateway/client.hpp"

namespace idemsim::gateway {

Task<sim::Reply<Answer>> Client::send(PaymentId payment, const std::string& key) {
  if (!key.empty())
    context_.environment().usage.note(Limit::key_retention, server_.settings().key_retention);
  if (!connection_ || !connection_->is_open()) {
    connection_ =
        sim::Connection::open(context_.process(), server_.endpoint(), sim::OnTimeout::close);
  }
  return context_.call<Answer>(
      *connection_, Operation::charge, server_.settings().timeout,
      [&server = server_, request = Request{payment, key, context_.host()}](
          const sim::Responder<Answer>& respond) mutable {
        server.charge(std::move(request), respond.call().work_time(), respond);
      });
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): a coroutine owns its arguments.
Task<Result<>> Client::charge(PaymentId payment, std::string key) {
  const auto reply = co_await send(payment, key);
  if (const auto error = error_of(reply)) {
    co_return context_.fail(Operation::charge, {Service::gateway, *error}, key);
  }
  context_.report(Operation::charge, event::CallEnded::Found::done, key);
  co_return Done{};
}

}  // namespace idemsim::gateway
