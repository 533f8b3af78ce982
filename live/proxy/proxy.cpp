#include "live/proxy/proxy.hpp"

#include <array>
#include <deque>

#include <fmt/format.h>

#include "base/input_error.hpp"
#include "harness/spec/names.hpp"

namespace idemsim::live {
namespace {

using namespace std::chrono_literals;

// An idle consumer still sends heartbeats, fetches and repeated commits, so these are not activity.
bool keeps_the_run_going(const Call& call) {
  return !info_of(call.operation).is_routine ||
         (call.operation == Operation::offset_commit && !call.orders.empty());
}

[[noreturn]] void refuse_tls(const ServerKind& kind) {
  throw InputError(
      fmt::format("the service connects to {} with TLS, which idemsim {}. {}", kind.name,
                  kind.can_have_tls ? "serves only in a private network" : "does not serve",
                  kind.how_to_turn_tls_off));
}

}  // namespace

// One client connection. A coroutine reads each direction, and shows each message to the script as
// it arrives. A message that must wait goes into a queue, and those behind it keep their order.
class Proxy::Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(Proxy& proxy, std::unique_ptr<ClientStream> client, sim::Process& caller)
      : proxy_(proxy),
        world_(proxy.observer_.world),
        caller_(caller),
        stream_(std::move(client)),
        server_(proxy.io_),
        protocol_(proxy.kind_.protocol(proxy.observer_, caller.host().id())) {
    protocol_->can_serve_tls = proxy.kind_.can_have_tls && proxy.context_.authority() != nullptr;
    protocol_->proxy_port = proxy.port();
  }

  static Awaitable<> run(std::shared_ptr<Connection> self, std::string received) {
    Proxy& proxy = self->proxy_;
    while (!proxy.context_.upstream(proxy.kind_, proxy.consumer_, proxy.broker_)) {
      const auto held = proxy.context_.hold_the_clock();
      proxy.observer_.note_activity({});
      co_await sleep(20ms);
    }
    const std::uint16_t port =
        *proxy.context_.upstream(proxy.kind_, proxy.consumer_, proxy.broker_);
    const bool connected = co_await connect(self->server_, port);
    if (!connected || !self->client_.is_open()) co_return self->reset_both_ends();
    if (self->dialled_.ends_with(fmt::format(":{}", proxy.kind_.tls_port))) {
      std::string nothing_yet;
      co_await self->accept_tls(nothing_yet);
    }
    spawn(proxy.io_, forward_replies(self));
    co_await self->forward_requests(std::move(received));
  }

  void reset_both_ends() {
    boost::system::error_code ignored;
    if (proxy_.kind_.is_closed_in_order) ignored = client_.close(ignored);
    reset(client_);
    reset(server_);
    dropped_call_.reset();
  }
  // A reply that has left the server still arrives, and a silent connection passes on no reset.
  void on_server_down() {
    if (!dropping_ && !is_reading_a_reply_ && replies_.empty()) return reset_both_ends();
    reset(server_);
  }
  bool must_be_reset() const { return dropped_call_ && world_.now() >= dropped_call_->until; }
  bool is_silent() const { return dropping_ && client_.is_open(); }

  bool has_spoken() const { return has_spoken_; }
  bool has_been_open_for(Duration duration) const {
    return client_.is_open() && caller_.running() && proxy_.context_.now() - opened_ > duration;
  }

 private:
  struct DroppedCall {
    Time until;
    std::vector<std::shared_ptr<bool>> pending;
    Time since;
    /// A copy of `Activity::hanging`, if only the caller's own timeout may end the call.
    std::shared_ptr<bool> hanging;
  };

  struct Transit {
    Clock::time_point since;
    Duration length{};
    /// It does not end while the server hangs.
    bool needs_the_server = true;
  };
  struct Request {
    Exchange exchange;
    Transit transit;
    /// The caller is paused, and counts as not having sent the request yet.
    bool is_held = false;
    bool was_cut_off = false;
  };
  struct Reply {
    Exchange exchange;
    std::string bytes;
    Transit transit;
  };

  // A client that has timed out closes its connection. Lettuce keeps it, and sends its next command
  // there, which then meets a reset.
  void on_the_caller_moving_on() {
    std::optional<Duration> waited;
    if (dropped_call_) waited = world_.now() - dropped_call_->since;
    if (!requests_.empty() && !requests_.front().is_held)
      waited = std::chrono::ceil<Duration>(proxy_.context_.now() - requests_.front().transit.since);
    if (waited < 100ms || proxy_.service_ == Service::kafka || !caller_.alive()) return;
    proxy_.observer_.last_timeout.emplace(world_.now(), *waited);
    if (dropped_call_ && dropped_call_->hanging) dropped_call_->until = world_.now();
  }

  // The service sees these calls fail, so the story needs them. If a fault has closed the
  // connection, that has a line of its own.
  void report_unanswered_calls() {
    if (proxy_.service_ == Service::kafka || !client_.is_open() || !caller_.alive() ||
        std::exchange(has_reported_the_close_, true))
      return;
    const auto report = [this](const std::vector<Call>& calls) {
      for (const Call& call : calls) {
        protocol_->report(call, /*failed=*/true,
                          has_the_server_closed_ ? "no reply; the server has closed the connection"
                                                 : "no reply; the service closes the connection");
      }
    };
    for (const Reply& reply : replies_) report(reply.exchange.calls);
    report(lost_calls_);
    for (const Exchange& exchange : awaited_) report(exchange.calls);
    for (const Request& request : requests_) report(request.exchange.calls);
  }

  Awaitable<> forward_requests(std::string buffer) {
    has_spoken_ = !buffer.empty();
    for (bool open = true; open && client_.is_open();) {
      const std::size_t size = protocol_->request_size(buffer);
      if (size == 0) {
        std::string interim = dropping_ ? "" : protocol_->interim_reply(buffer);
        if (!interim.empty()) co_await stream_->write(std::move(interim));
        open = co_await stream_->read_more(buffer);
        if (!std::exchange(has_spoken_, true) && is_a_tls_handshake(buffer))
          open = co_await accept_tls(buffer);
        continue;
      }
      if (auto agreement = protocol_->agreement_to_tls(std::string_view(buffer).substr(0, size))) {
        buffer.erase(0, size);
        co_await stream_->write(std::move(*agreement));
        open = co_await accept_tls(buffer);
        continue;
      }
      if (!std::exchange(has_had_a_request_, true)) proxy_.observer_.has_trusted[dialled_] = true;
      on_the_caller_moving_on();
      const bool is_queued = !dropping_ && take_request(buffer.substr(0, size));
      buffer.erase(0, size);
      if (!is_queued || requests_.size() > 1) continue;
      if (requests_.front().is_held || !has_ended(requests_.front().transit)) {
        spawn(proxy_.io_, send_requests(shared_from_this()));
      } else {
        co_await send_requests(shared_from_this());
      }
    }
    if (stream_->has_begun_tls() && client_.is_open() && caller_.alive())
      proxy_.observer_.has_trusted.try_emplace(dialled_, false);
    on_the_caller_moving_on();
    report_unanswered_calls();
    dropped_call_.reset();
    // The server still handles what was sent, and sees the close only once the network allows it.
    while (!requests_.empty()) co_await proxy_.context_.next_turn();
    co_await wait_for(transit_from_now());
    boost::system::error_code ignored;
    ignored = server_.shutdown(Socket::shutdown_send, ignored);
  }

  Awaitable<bool> accept_tls(std::string& received) {
    if (!protocol_->can_serve_tls) refuse_tls(proxy_.kind_);
    return stream_->accept_tls(*proxy_.context_.authority(), dialled_, std::exchange(received, ""));
  }

  // Returns whether the request was queued.
  bool take_request(std::string bytes) {
    proxy_.context_.catch_up();
    const bool was_alive = caller_.alive();
    // A request from a crashed consumer must not be taken for one from its restarted process.
    if (!was_alive && proxy_.service_ == Service::kafka) return false;
    Exchange exchange;
    exchange.request = std::move(bytes);
    protocol_->parse_request(exchange);
    for (const Call& call : exchange.calls) {
      if (keeps_the_run_going(call)) mark_as_pending(exchange, call);
      if (was_alive && !call.is_a_jobs &&
          (is_handler_operation(call.operation) || call.operation == Operation::publish))
        proxy_.observer_.on_handler_call(caller_.host().id(), call.orders.front(), call.operation);
    }

    const sim::Interference fault = inject_fault(sim::Phase::before, exchange);
    if (dropping_ || fault.drop || (was_alive && !caller_.alive())) return false;
    requests_.push_back({.exchange = std::move(exchange),
                         .transit = transit_from_now(fault.delay),
                         .is_held = caller_.paused(),
                         .was_cut_off = is_cut_off()});
    return true;
  }

  static Awaitable<> send_requests(std::shared_ptr<Connection> self) {
    for (; !self->requests_.empty(); self->requests_.pop_front()) co_await self->send_first();
  }

  Awaitable<> send_first() {
    auto& [exchange, transit, is_held, was_cut_off] = requests_.front();
    if (is_held) {
      while (caller_.paused()) co_await proxy_.context_.next_turn();
      if (!caller_.alive()) co_return;
      transit.since = proxy_.context_.now();
    }
    co_await wait_for(transit);
    if (was_cut_off && peer_has_closed(client_)) co_return;

    exchange.is_refused_as_a_write =
        writes(exchange) && !exchange.error && proxy_.model_.read_only();
    if (exchange.is_refused_as_a_write)
      exchange.error = static_cast<std::uint8_t>(ErrorKind::read_only);
    if (!exchange.has_reply && !exchange.calls.empty())
      co_return co_await send_unanswered(exchange);
    std::string bytes = exchange.error ? protocol_->substitute_request(exchange) : exchange.request;
    exchange.was_handled = !exchange.error;
    if (exchange.has_reply) awaited_.push_back(std::move(exchange));
    co_await write(server_, std::move(bytes));
  }

  // A broker can tell a producer with acks=0 of an error only by closing the connection.
  Awaitable<> send_unanswered(Exchange& exchange) {
    if (exchange.error) co_return reset_both_ends();
    protocol_->on_sent_without_a_reply(exchange);
    for (const Call& call : exchange.calls) proxy_.observer_.note_activity(call.orders);
    co_await write(server_, exchange.request);
    inject_fault(sim::Phase::after, exchange);
  }

  // A COMMIT is a write if its transaction has written.
  bool writes(const Exchange& exchange) {
    const bool is_one = std::ranges::any_of(exchange.calls, is_a_write, &Call::operation);
    const bool commits = exchange.has(Operation::db_commit);
    const bool has_written = has_written_ || is_one;
    has_written_ = has_written && !commits && !exchange.has(Operation::db_rollback);
    return is_one || (commits && has_written);
  }

  static Awaitable<> forward_replies(std::shared_ptr<Connection> self) {
    std::string buffer;
    for (bool open = true; open;) {
      const std::size_t size = self->protocol_->reply_size(
          buffer, self->awaited_.empty() ? nullptr : &self->awaited_.front());
      if (size == 0) {
        open = co_await read_more(self->server_, buffer);
        continue;
      }
      const bool is_queued = self->take_reply(buffer.substr(0, size));
      buffer.erase(0, size);
      if (!is_queued || self->replies_.size() > 1) continue;
      if (self->has_ended(self->replies_.front().transit)) {
        co_await send_replies(self);
      } else {
        spawn(self->proxy_.io_, send_replies(self));
      }
    }
    self->has_the_server_closed_ = !self->dropping_;
    while (!self->replies_.empty()) co_await self->proxy_.context_.next_turn();
    for (const Exchange& exchange : std::exchange(self->awaited_, {})) self->lose(exchange);
    self->protocol_->on_close();
    if (self->dropping_) co_return;
    co_await self->wait_for(self->transit_from_now());
    self->report_unanswered_calls();
    co_await self->stream_->write(std::move(buffer));
    boost::system::error_code ignored;
    ignored = self->client_.shutdown(Socket::shutdown_both, ignored);
  }

  // Returns whether the reply was queued. The server has answered, so an outage or a slowdown that
  // this very reply sets off comes too late for it.
  bool take_reply(std::string bytes) {
    proxy_.context_.catch_up();
    Reply reply{.bytes = std::move(bytes), .transit = transit_from_now()};
    reply.transit.needs_the_server = proxy_.model_.process().paused();
    Exchange& exchange = reply.exchange;
    if (!awaited_.empty() && !protocol_->is_a_push(reply.bytes)) {
      exchange = std::move(awaited_.front());
      awaited_.pop_front();
    }
    protocol_->adapt_reply(exchange, reply.bytes);
    if ((!exchange.error || exchange.is_refused_as_a_write) && !exchange.request.empty()) {
      if (!exchange.error) protocol_->on_reply_from_server(exchange, reply.bytes);
      for (Call& call : exchange.calls) call.is_uncommitted = protocol_->is_in_a_transaction();
      is_reading_a_reply_ = true;
      reply.transit.length += inject_fault(sim::Phase::after, exchange).delay;
      is_reading_a_reply_ = false;
    }
    if (!dropping_) replies_.push_back(std::move(reply));
    return !dropping_;
  }

  static Awaitable<> send_replies(std::shared_ptr<Connection> self) {
    for (; !self->replies_.empty(); self->replies_.pop_front()) co_await self->return_first();
  }

  Awaitable<> return_first() {
    auto& [exchange, bytes, transit] = replies_.front();
    co_await wait_for(transit);
    if (exchange.error && exchange.was_handled && !protocol_->can_fail_after(exchange))
      co_return reset_both_ends();
    if (exchange.error) bytes = protocol_->error_reply(exchange, bytes);
    if (!exchange.request.empty() && caller_.alive() && !peer_has_closed(client_))
      protocol_->on_reply_to_client(exchange, bytes);
    for (const Call& call : std::exchange(exchange.calls, {})) {
      if (!info_of(call.operation).is_routine) proxy_.observer_.note_activity(call.orders);
    }
    co_await stream_->write(std::move(bytes));
  }

  void mark_as_pending(Exchange& exchange, const Call& call) {
    exchange.pending.push_back(proxy_.observer_.activity.pending);
    for (const PaymentId order : call.orders)
      exchange.pending.push_back(proxy_.observer_.activity_of[order].pending);
  }

  void lose(const Exchange& exchange) {
    lost_calls_.insert(lost_calls_.end(), exchange.calls.begin(), exchange.calls.end());
  }

  void drop(Exchange& exchange, const Call& call) {
    TrafficObserver& observer = proxy_.observer_;
    mark_as_pending(exchange, call);
    if (!dropping_) lose(exchange);
    dropping_ = true;
    const Timeout longest = proxy_.context_.longest_hang(proxy_.service_);
    dropped_call_ = {.until = longest ? world_.now() + *longest : sim::never,
                     .pending = exchange.pending,
                     .since = world_.now()};
    if (!longest) dropped_call_->hanging = observer.activity.hanging;
  }

  // A fault at any of a request's calls strikes the whole request.
  sim::Interference inject_fault(sim::Phase phase, Exchange& exchange) {
    sim::Interference all;
    for (const Call& call : exchange.calls) {
      if (phase == sim::Phase::before && call.is_a_second_try) continue;
      const sim::Interference fault = proxy_.context_.intercept(phase, call, caller_);
      all = {.drop = all.drop || fault.drop,
             .reset = all.reset || fault.reset,
             .delay = all.delay + fault.delay,
             .error = all.error ? all.error : fault.error};
      if (fault.drop && exchange.has_reply) drop(exchange, call);
    }
    if (all.error) exchange.error = all.error;
    if (all.reset && dropping_) reset(server_);
    if (all.reset && !dropping_) reset_both_ends();
    return all;
  }

  bool is_cut_off() const { return world_.now() < proxy_.model_.isolated_until(caller_.host()); }

  // The real servers have their own latency, so the scenario's is added only if it is far above the
  // defaults.
  Transit transit_from_now(Duration delay = {}) const {
    const Duration one_way = proxy_.model_.typical_one_way();
    return {proxy_.context_.now(), one_way > 2ms ? delay + one_way : delay};
  }

  bool has_ended(const Transit& transit) const {
    return proxy_.context_.now() - transit.since >= transit.length && !is_cut_off() &&
           !(transit.needs_the_server && proxy_.model_.process().paused());
  }

  Awaitable<> wait_for(Transit transit) {
    const auto left = transit.since + transit.length - proxy_.context_.now();
    if (left > 0s) proxy_.context_.stop_after(std::chrono::ceil<Duration>(left));
    while (!has_ended(transit)) co_await proxy_.context_.next_turn();
  }

  Proxy& proxy_;
  harness::World& world_;
  sim::Process& caller_;
  std::unique_ptr<ClientStream> stream_;
  Socket& client_ = stream_->socket;
  const std::string dialled_ = proxy_.context_.address_dialled_from(port_of_peer(client_));
  Socket server_;
  std::unique_ptr<Protocol> protocol_;
  std::deque<Request> requests_;
  std::deque<Exchange> awaited_;
  std::deque<Reply> replies_;
  /// Those that were dropped, or that the server had not answered when it closed the connection.
  std::vector<Call> lost_calls_;
  const Clock::time_point opened_ = proxy_.context_.now();
  bool has_spoken_ = false;
  bool has_had_a_request_ = false;
  bool has_written_ = false;
  bool dropping_ = false;
  bool is_reading_a_reply_ = false;
  bool has_the_server_closed_ = false;
  bool has_reported_the_close_ = false;
  /// Set while the client still waits for the reply to a dropped call.
  std::optional<DroppedCall> dropped_call_;
};

Proxy::Proxy(boost::asio::io_context& io, ProxyContext& context, TrafficObserver& observer,
             const ServerKind& kind, harness::ConsumerId consumer, std::size_t broker)
    : io_(io),
      context_(context),
      observer_(observer),
      service_(kind.role),
      kind_(kind),
      consumer_(consumer),
      broker_(broker),
      model_(*observer.world.servers_of(kind.role)[broker]),
      listener_(io, [this](Socket socket) {
        serve(std::make_unique<ClientStream>(std::move(socket)), "");
      }) {}

bool Proxy::is_caller_running() const {
  const sim::Process* caller = context_.process_of(consumer_);
  return caller != nullptr && caller->running();
}

void Proxy::serve(std::unique_ptr<ClientStream> client, std::string received) {
  if (client->has_begun_tls() && !kind_.can_have_tls) refuse_tls(kind_);
  sim::Process* caller = context_.process_of(consumer_);
  if (caller == nullptr || model_.refusing()) return reset(client->socket);
  auto connection = std::make_shared<Connection>(*this, std::move(client), *caller);
  connections_.push_back(connection);
  spawn(io_, Connection::run(std::move(connection), std::move(received)));
}

bool Proxy::reset_silent_connections() {
  bool has_reset_one = false;
  for (const auto& each : connections_) {
    const auto connection = each.lock();
    if (!connection || !connection->is_silent()) continue;
    connection->reset_both_ends();
    has_reset_one = true;
  }
  return has_reset_one;
}

void Proxy::sync_with_world() {
  listener_.listen(!model_.refusing());
  std::erase_if(connections_, [](const auto& connection) { return connection.expired(); });
  bool has_an_old_connection = false;
  for (const auto& each : connections_) {
    const auto connection = each.lock();
    if (model_.refusing()) connection->on_server_down();
    if (connection->must_be_reset()) connection->reset_both_ends();
    has_heard_the_client_ |= connection->has_spoken();
    has_an_old_connection |= connection->has_been_open_for(10s);
  }
  // A client that has spoken first on any connection waits for no greeting. A pause may still have
  // caught it between opening another connection and writing to it.
  if (has_an_old_connection && !has_heard_the_client_ && !kind_.if_the_client_is_silent.empty())
    throw InputError(std::string(kind_.if_the_client_is_silent));
}

}  // namespace idemsim::live
