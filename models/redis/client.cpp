#include "models/redis/client.hpp"

#include <algorithm>
#include <type_traits>

#include "models/common/counter.hpp"

namespace idemsim::redis {
namespace {

using Found = event::CallEnded::Found;
using Kind = Command::Kind;

// The reconnect back-off of Lettuce's Delay.exponential().
constexpr sim::Backoff reconnect{std::chrono::milliseconds(1), std::chrono::seconds(30)};

Found found_by(Kind kind, const Answer& answer) {
  if (answer.changed) return Found::done;
  return answer.value || kind == Kind::set_nx ? Found::existing : Found::nothing;
}

CallData after_a_write(Server& server, const Command& command, CallData data) {
  const Time now = server.endpoint.now();
  if (const auto held = server.keyspace.peek(command.key, now)) {
    data.written = Row("", held->first);
    if (held->second != sim::never) data.ttl = held->second - now;
  }
  return data;
}

template <class Value>
Value value_of(const Answer& answer) {
  if constexpr (std::is_same_v<Value, Claim>) {
    return answer.changed ? Claim::won : Claim::exists;
  } else if constexpr (std::is_same_v<Value, bool>) {
    return answer.changed;
  } else if constexpr (std::is_same_v<Value, Done>) {
    return {};
  } else if constexpr (std::is_same_v<Value, std::int64_t>) {
    return whole_number_in(*answer.value).value_or(0);
  } else {
    return answer.value;
  }
}

}  // namespace

Client::Client(HandlerContext& context, Server& server)
    : context_(context),
      server_(server),
      timeout_(server.settings.timeout),
      link_(context.process(), server.endpoint, sim::OnTimeout::keep_open, reconnect) {
  connect();
}

sim::Connection* Client::connect() {
  if (server_.settings.client == ClientKind::lettuce) return link_.connect();
  if (!connection_ || !connection_->is_open()) {
    connection_ =
        sim::Connection::open(context_.process(), server_.endpoint, sim::OnTimeout::close);
  }
  return connection_.get();
}

Task<sim::Reply<Answer>> Client::send(sim::Connection& connection, Operation operation,
                                      const Command& command, Time deadline) {
  const Timeout left = deadline == sim::never ? Timeout() : deadline - context_.thread().now();
  auto serve = [&server = server_, command, behaviour = context_.environment().behaviour,
                stored = event::Stored{context_.host(), context_.payment(), operation},
                &trace = context_.environment().trace,
                data = context_.new_call_data()](const sim::Responder<Answer>& respond) {
    Answer answer = server.serve(command);
    if (answer.changed && data)
      trace.tell_the_listener(stored, command.key, after_a_write(server, command, *data));
    if (answer.changed && behaviour != nullptr)
      behaviour->note_stored(stored.payment, sim::key_of(command.kind, shape_of(command.value)));
    respond(std::move(answer));
  };
  return context_.call<Answer>(connection, operation, left, std::move(serve));
}

template <class Value>
Task<Result<Value>> Client::execute(Operation operation, Command command) {
  sim::Thread& thread = context_.thread();
  const Time deadline = timeout_ ? thread.now() + *timeout_ : sim::never;
  Usage& usage = context_.environment().usage;
  usage.note(Limit::redis_timeout, timeout_);
  usage.note(Limit::redis_ttl, command.ttl);

  ErrorKind error = ErrorKind::timeout;
  while (thread.now() < deadline) {
    sim::Connection* connection = connect();
    if (connection == nullptr) {
      co_await thread.wait(std::min(link_.next_attempt(), deadline));
      continue;
    }
    const auto reply = co_await send(*connection, operation, command, deadline);
    if (reply.failure == sim::Failure::disconnected &&
        server_.settings.client == ClientKind::lettuce)
      continue;
    if (const auto failure = error_of(reply)) {
      error = *failure;
      break;
    }
    const std::shared_ptr<CallData> data = context_.new_call_data();
    if (data && command.kind == Kind::get && reply.answer.value)
      data->found = Row("", *reply.answer.value);
    context_.report(operation, found_by(command.kind, reply.answer), command.key, data.get());
    co_return value_of<Value>(reply.answer);
  }
  co_return context_.fail(operation, {Service::redis, error}, command.key);
}

Task<Result<std::optional<std::string>>> Client::get(std::string key) {
  return execute<std::optional<std::string>>(Operation::redis_get, {Kind::get, std::move(key)});
}

Task<Result<>> Client::set(std::string key, std::string value, Ttl ttl) {
  return execute<Done>(Operation::redis_set, {Kind::set, std::move(key), std::move(value), ttl});
}

Task<Result<Claim>> Client::set_nx(std::string key, std::string value, Ttl ttl) {
  return execute<Claim>(Operation::redis_set_nx,
                        {Kind::set_nx, std::move(key), std::move(value), ttl});
}

Task<Result<bool>> Client::del(std::string key) {
  return execute<bool>(Operation::redis_del, {Kind::del, std::move(key)});
}

Task<Result<bool>> Client::del_if(std::string key, std::string value) {
  return execute<bool>(Operation::redis_eval, {Kind::del_if, std::move(key), std::move(value)});
}

Task<Result<bool>> Client::expire(std::string key, Duration ttl) {
  return execute<bool>(Operation::redis_expire, {Kind::expire, std::move(key), "", ttl});
}

Task<Result<std::int64_t>> Client::incr(std::string key) {
  return execute<std::int64_t>(Operation::redis_incr, {Kind::incr, std::move(key)});
}

void Client::add_to(sim::StateDigest& digest) const {
  // If it has closed, the next command opens another at once.
  digest.leave_out(connection_);

  digest.add(timeout_.value_or(Duration::zero()).count());
  link_.add_to(digest);
}

}  // namespace idemsim::redis
