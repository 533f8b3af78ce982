#include "live/proxy/proxy.hpp"

#include <array>
#include <deque>

namespace idemsim::live {
namespace {

using namespace std::chrono_literals;

constexpr Duration glance = 2ms;

bool writes(Operation operation) {
  return is_handler_operation(operation) && operation != Operation::redis_get &&
         operation != Operation::db_select && operation != Operation::db_commit &&
         operation != Operation::db_rollback;
}

// Heartbeats, fetches and commits of nothing new go on for ever.
bool keeps_the_run_going(const Exchange& exchange) {
  return exchange.operation > Operation::offset_commit ||
         (exchange.operation == Operation::offset_commit && !exchange.orders.empty());
}

// Most callers close a silent connection at their timeout, and for the others we do.
Duration patience_with(Service service, const harness::Scenario& scenario) {
  const std::array timeouts{Timeout(), scenario.redis.timeout, scenario.database.timeout,
                            scenario.gateway.timeout};
  return timeouts.at(index(service)).value_or(15min) + 1s;
}

}  // namespace

// One connection. Each direction is a coroutine, which keeps it alive.
class Proxy::Conduit {
 public:
  Conduit(Proxy& proxy, Socket client, sim::Process& caller)
      : proxy_(proxy),
        world_(proxy.witness_.world),
        caller_(caller),
        client_(std::move(client)),
        server_(proxy.io_) {
    constexpr std::array dialects{kafka_dialect, redis_dialect, postgres_dialect, gateway_dialect};
    dialect_ = dialects.at(index(proxy.service_))(proxy.witness_, caller.host().id());
  }

  static Wait<> run(std::shared_ptr<Conduit> self) {
    Proxy& proxy = self->proxy_;
    while (!proxy.scene_.upstream(proxy.service_, proxy.consumer_)) {
      proxy.witness_.last_activity = self->world_.now();
      co_await sleep(20ms);
    }
    const std::uint16_t port = *proxy.scene_.upstream(proxy.service_, proxy.consumer_);
    const bool connected = co_await connect(self->server_, port);
    if (!connected || !self->client_.is_open()) co_return self->cut();
    spawn(proxy.io_, carry_replies(self));
    co_await self->carry_requests();
  }

  void cut() {
    reset(client_);
    reset(server_);
    silence_.reset();
  }
  bool has_outlasted_its_caller() const { return silence_ && world_.now() >= silence_->until; }

 private:
  struct Silence {
    Time until;
    std::shared_ptr<bool> pending;
  };

  Wait<> carry_requests() {
    std::string buffer;
    for (bool open = true; open && client_.is_open();) {
      const std::size_t size = dialect_->request_size(buffer);
      if (size == 0) {
        open = co_await read_more(client_, buffer);
        continue;
      }
      Exchange exchange;
      exchange.request = buffer.substr(0, size);
      buffer.erase(0, size);
      if (!silent_) co_await send(std::move(exchange));
    }
    silence_.reset();
    // What was sent is still served, and the server learns of the end only when it can be reached.
    co_await cross(0s);
    boost::system::error_code ignored;
    ignored = server_.shutdown(Socket::shutdown_send, ignored);
  }

  Wait<> send(Exchange exchange) {
    proxy_.scene_.catch_up();
    const bool was_alive = caller_.alive();
    // What a dead process had sent says nothing of the group, or of its successor.
    if (!was_alive && proxy_.service_ == Service::kafka) co_return;
    dialect_->describe(exchange);
    if (keeps_the_run_going(exchange)) exchange.pending = proxy_.witness_.pending;
    if (was_alive && exchange.operation >= Operation::redis_get && !exchange.orders.empty())
      proxy_.witness_.see_call(caller_.host().id(), exchange.orders.front(), *exchange.operation);

    const sim::Interference fault = strike(sim::Phase::before, exchange);
    while (caller_.alive() && caller_.paused()) co_await sleep(glance);
    if (silent_ || (was_alive && !caller_.alive())) co_return;
    const bool cut_off = is_cut_off();
    co_await cross(fault.delay);
    if (cut_off && peer_has_closed(client_)) co_return;

    if (!exchange.error && proxy_.model_.read_only() && exchange.operation &&
        writes(*exchange.operation))
      exchange.error = static_cast<std::uint8_t>(ErrorKind::read_only);
    std::string bytes = exchange.error ? dialect_->stand_in(exchange) : exchange.request;
    if (exchange.has_reply) awaited_.push_back(std::move(exchange));
    co_await write(server_, std::move(bytes));
  }

  static Wait<> carry_replies(std::shared_ptr<Conduit> self) {
    std::string buffer;
    for (bool open = true; open;) {
      const std::size_t size = self->dialect_->reply_size(
          buffer, self->awaited_.empty() ? nullptr : &self->awaited_.front());
      if (size == 0) {
        open = co_await read_more(self->server_, buffer);
        continue;
      }
      std::string reply = buffer.substr(0, size);
      buffer.erase(0, size);
      co_await self->answer(std::move(reply));
    }
    self->awaited_.clear();
    self->dialect_->closed();
    if (self->silent_) co_return;
    co_await self->cross(0s);
    co_await write(self->client_, std::move(buffer));
    boost::system::error_code ignored;
    ignored = self->client_.shutdown(Socket::shutdown_both, ignored);
  }

  Wait<> answer(std::string reply) {
    proxy_.scene_.catch_up();
    Exchange exchange;
    if (!awaited_.empty()) {
      exchange = std::move(awaited_.front());
      awaited_.pop_front();
    }
    sim::Interference fault;
    if (!exchange.error && !exchange.request.empty()) {
      dialect_->answered(exchange, reply);
      fault = strike(sim::Phase::after, exchange);
    }
    if (silent_) co_return;
    co_await cross(fault.delay);
    if (exchange.error) reply = dialect_->failure(exchange, reply);
    if (exchange.operation && caller_.alive() && !peer_has_closed(client_))
      dialect_->heard(exchange, reply);
    if (exchange.operation >= Operation::redis_get) proxy_.witness_.last_activity = world_.now();
    co_await write(client_, std::move(reply));
  }

  sim::Interference strike(sim::Phase phase, Exchange& exchange) {
    if (!exchange.operation) return {};
    const sim::Interference fault = proxy_.scene_.intercept(phase, exchange, caller_);
    exchange.error = fault.error;
    if (fault.drop) {
      silent_ = true;
      silence_ = Silence{world_.now() + patience_with(proxy_.service_, world_.scenario),
                         proxy_.witness_.pending};
    }
    if (fault.reset) cut();
    return fault;
  }

  bool is_cut_off() const { return world_.now() < proxy_.model_.isolated_until(caller_.host()); }

  // The real servers have latencies of their own, so only one far above the defaults is added.
  Wait<> cross(Duration delay) {
    const Duration one_way = proxy_.model_.typical_one_way();
    if (one_way > glance) delay += one_way;
    if (delay > 0s) co_await sleep(delay);
    while (is_cut_off() || proxy_.model_.process().paused()) co_await sleep(glance);
  }

  Proxy& proxy_;
  harness::World& world_;
  sim::Process& caller_;
  Socket client_;
  Socket server_;
  std::unique_ptr<Dialect> dialect_;
  std::deque<Exchange> awaited_;
  bool silent_ = false;
  /// While the caller still waits on a silent connection.
  std::optional<Silence> silence_;
};

Proxy::Proxy(boost::asio::io_context& io, Scene& scene, Witness& witness, Service service,
             harness::ConsumerId consumer)
    : io_(io),
      scene_(scene),
      witness_(witness),
      service_(service),
      consumer_(consumer),
      model_(*witness.world.servers_of(service).front()),
      listener_(io, [this](Socket socket) { serve(std::move(socket)); }) {}

void Proxy::serve(Socket socket) {
  sim::Process* caller = scene_.process_of(consumer_);
  if (caller == nullptr) return;
  auto conduit = std::make_shared<Conduit>(*this, std::move(socket), *caller);
  conduits_.push_back(conduit);
  spawn(io_, Conduit::run(std::move(conduit)));
}

void Proxy::follow_world() {
  listener_.listen(!model_.refusing());
  std::erase_if(conduits_, [](const auto& conduit) { return conduit.expired(); });
  for (const auto& each : conduits_) {
    const auto conduit = each.lock();
    if (model_.refusing() || conduit->has_outlasted_its_caller()) conduit->cut();
  }
}

}  // namespace idemsim::live
