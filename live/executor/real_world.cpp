#include "live/executor/real_world.hpp"

#include <fmt/format.h>

#include "base/duration.hpp"
#include "base/require.hpp"
#include "live/proxy/mail_server.hpp"
#include "live/servers/registry.hpp"
#include "live/wire/kafka_messages.hpp"

namespace idemsim::live {
namespace {

using namespace std::chrono_literals;
using harness::ConsumerId;

harness::Scenario with_room_for(harness::Scenario scenario, std::uint32_t orders) {
  scenario.workload = {.listed = std::vector<Payment>(orders)};
  return scenario;
}

Awaitable<> send_to_broker(boost::asio::io_context& io, std::uint16_t port, std::string request) {
  Socket socket(io);
  const bool connected = co_await connect(socket, port);
  if (!connected) co_return;
  co_await write(socket, std::move(request));
  std::string response;
  co_await read_more(socket, response);
}

}  // namespace

RealWorld::RealWorld(harness::Scenario settings, std::uint32_t most_orders, const Plan& how,
                     const Workspace& files, MovedClock& moved)
    : plan(how),
      workspace(files),
      clock(moved),
      scenario(with_room_for(std::move(settings), most_orders)),
      triggers(script, [this](const harness::Firing& firing) { injector->fire(firing); }),
      world(scenario, triggers, storage, std::bind_front(&RealWorld::record, this), &script),
      observer(world, plan.service),
      redis(workspace, scenario.redis),
      database(server_for(Service::database, plan.service)
                   .make_database(workspace, scenario.database, plan.service)),
      effects(observer, *database),
      consumers(observer, workspace, std::bind_front(&RealWorld::launch_of_an_instance, this),
                std::bind_front(&RealWorld::on_exit, this)),
      http_(observer, count_effect_) {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE}) signals_.add(signal);
  signals_.async_wait(
      [this](boost::system::error_code error, int /*signal*/) { was_signalled_ = !error; });
  observer.is_an_instance_starting = [this] { return consumers.is_one_starting(); };
  observer.admit = [this](const Login& login) { return database->admit(login); };
  // In production the service's topics exist. kafka-go gets no partition at all, and never joins
  // again, if one of them is still being created.
  observer.on_topic_needed = [this](const std::string& topic) {
    if (!zero_ && plan.service.is_a_file()) kafka_client->wait_for_topic(topic);
  };
  observer.on_transaction_end = [this](sim::HostId by) {
    if (zero_)
      uncounted_writer_ = effects.count_rows(watched_orders, by) ? std::nullopt : std::optional(by);
  };
  if (const auto& book = workspace.confinement.address_book)
    dispatcher_.emplace(io_, *this, *book, observer);
  std::vector<std::vector<std::uint16_t>> advertised(index(scenario.kafka.broker.count));
  for (std::uint32_t place = 0; place < scenario.consumers.size(); ++place) {
    add_proxies(ConsumerId{place});
    for (std::size_t broker = 0; broker < advertised.size(); ++broker)
      advertised[broker].push_back(endpoints_.back().brokers[broker]);
  }
  cluster.emplace(workspace, scenario.kafka, advertised);
}

// The consumers die before their proxies close, so that their logs do not end with that.
RealWorld::~RealWorld() {
  on_event = nullptr;
  processes.reset();
}

void RealWorld::add_proxies(ConsumerId consumer) {
  own_servers_.try_emplace({consumer, "http"}, io_, [this, consumer](Socket socket) {
    spawn(io_, http_.serve(std::move(socket), *this, host_of(consumer)));
  });
  own_servers_.try_emplace({consumer, "smtp"}, io_, [this, consumer](Socket socket) {
    spawn(io_, serve_mail(std::move(socket), observer, host_of(consumer), count_effect_));
  });
  Endpoints& endpoints = endpoints_.emplace_back();
  std::vector<Proxy*> own;
  for (const ServerKind* kind : kinds_for(plan.service)) {
    const std::size_t count = kind->role == Service::kafka ? index(scenario.kafka.broker.count) : 1;
    for (std::size_t number = 0; number < count; ++number) {
      own.push_back(&proxies_.emplace_back(io_, *this, observer, *kind, consumer, number));
      endpoints.proxies.emplace(kind->key, own.back()->port());
      if (kind->role == Service::kafka) endpoints.brokers.push_back(own.back()->port());
    }
  }
  if (dispatcher_) dispatcher_->add_instance(std::to_string(index(consumer)), std::move(own));
}

// A service may exit at each start for as long as a server is down. Kubernetes backs off to five
// minutes. Each start costs seconds of real time, so in a long fault the back-off goes further.
Duration RealWorld::time_to_restart(ConsumerId consumer) {
  Duration& back_off = back_offs_[consumer];
  const Duration left_of_the_faults = world.environment.faults_end - world.now();
  back_off = std::clamp<Duration>(4 * back_off, 1s, std::max<Duration>(5min, left_of_the_faults));
  return back_off;
}

// A consumer that has exited cannot charge twice, so the rest of the run would look safe. A service
// that a fault or a bad record has made exit is started again, as Kubernetes or systemd would.
std::optional<std::string> RealWorld::on_exit(ConsumerId consumer) {
  if (!zero_) return "exited before the group had formed";
  if (plan.service.is_a_file() && may_have_to_exit_) {
    ++exits;
    world.clock.after(time_to_restart(consumer), [this, consumer] { processes->start(consumer); });
  } else if (scenario.kafka.client.on_exhausted != kafka::OnExhausted::stop) {
    return "exited by itself, but it must run until it gets SIGTERM";
  }
  return std::nullopt;
}

bool RealWorld::is_kafka_whole() {
  if (!cluster->ready()) return was_kafka_whole_ = false;
  for (int number = 0; !was_kafka_whole_ && number < observer.topic.partitions(); ++number) {
    if (kafka_client->in_sync_replicas(Partition{number}).empty()) return false;
  }
  return was_kafka_whole_ = true;
}

// Until the controller notices a crash, the other brokers still count on the dead one.
bool RealWorld::takes_records(Partition partition) {
  if (is_kafka_whole()) return true;
  bool is_one_up = false;
  for (int broker = 0; broker < scenario.kafka.broker.count; ++broker)
    is_one_up = is_one_up || cluster->broker(index(broker)).ready();
  if (!is_one_up) return false;
  const std::vector<std::size_t> replicas = kafka_client->in_sync_replicas(partition);
  return !replicas.empty() && std::ranges::all_of(replicas, [this](std::size_t broker) {
    return cluster->broker(broker).ready();
  });
}

void RealWorld::leave_the_group_for(sim::HostId host) {
  for (const GroupObserver::Member& member : observer.group.members_on(host)) {
    // The brokers that do not coordinate the group refuse the request.
    for (int broker = 0; broker < scenario.kafka.broker.count; ++broker) {
      spawn(io_, send_to_broker(io_, cluster->broker(index(broker)).port.number(),
                                leave_request(member.group, member.id)));
    }
  }
}

bool RealWorld::reset_silent_connections() {
  bool has_reset_one = false;
  for (Proxy& proxy : proxies_) has_reset_one |= proxy.reset_silent_connections();
  return has_reset_one;
}

bool RealWorld::wait_until(const std::function<bool()>& holds) {
  for (bool is_the_first = true; !is_interrupted(); is_the_first = false) {
    catch_up();
    if (is_the_first || Clock::now() - servers_looked_after_ > 10ms) look_after_the_servers();
    if (timekeeper.take_a_turn(holds, is_the_first)) return true;
  }
  return false;
}

void RealWorld::look_after_the_servers() {
  cluster->ready();
  timekeeper.is_held = false;
  for (RealServer* server : std::array<RealServer*, 2>{&redis, database.get()})
    timekeeper.is_held |= server->started() && !server->ready();
  if (uncounted_writer_) observer.on_transaction_end(*uncounted_writer_);
  servers_looked_after_ = Clock::now();
}

PaymentId RealWorld::add_order(const Payment& payment, Time at) {
  require(orders_added_ < scenario.workload.size(), "a real world has room for all its orders");
  const PaymentId order{orders_added_++};
  scenario.workload.listed[index(order)] = payment;
  may_have_to_exit_ = may_have_to_exit_ || !scenario.is_valid(order) || !payment.type.empty();
  world.clock.at(at, [this, order] { producer_->send_order(order); });
  return order;
}

std::uint32_t RealWorld::add_step(const harness::Step& step) {
  const auto number = static_cast<std::uint32_t>(script.size());
  script.push_back(step);
  triggers.watch(number);
  injector->add(number);
  return number;
}

bool RealWorld::count_effects(const std::set<PaymentId>& orders) {
  return effects.count_rows(orders, host_of(ConsumerId{0})) && is_kafka_whole() &&
         kafka_client->has_read_everything();
}

// A call that a fault strikes may never return, so the story first says which call that is.
void RealWorld::record(const Trace::Entry& entry) {
  if (!on_event) return;
  timekeeper.on_event(entry);
  if (holds_alternative<event::StepFired>(entry.event)) {
    may_have_to_exit_ = true;
    if (const auto call = std::exchange(call_at_hand_, {})) on_event(*call);
  }
  on_event(entry);
}

void RealWorld::catch_up() {
  if (zero_) {
    const Time due(std::chrono::duration_cast<Duration>(clock.now() - *zero_));
    world.clock.at(due, [] {});
    while (world.scheduler.next_event() <= due) world.scheduler.step();
    for (const StoredRecord& stored : kafka_client->new_records()) effects.add(stored);
  }
  sync_with_world();
}

void RealWorld::sync_with_world() {
  world.scheduler.run_deferred();
  consumers.sync_with_world();
  world.scheduler.run_deferred();
  for (Proxy& proxy : proxies_) proxy.sync_with_world();
}

sim::Interference RealWorld::intercept(sim::Phase phase, const Call& call, sim::Process& caller) {
  if (!zero_) return {};
  sim::CallSite site = site_of(call.operation);
  Call of_records = call;
  for (PaymentId& order : of_records.orders) {
    order = observer.latest_record_of(order);
    site.subjects.push_back(static_cast<std::uint32_t>(order));
  }
  if (on_call) on_call(phase, of_records, caller.host().id());
  if (!call.text.empty()) {
    call_at_hand_ = Trace::Entry{
        world.now(),
        event::RealCallEnded{caller.host().id(), call.orders.front(), call.operation, false,
                             call.place},
        call.text + (phase == sim::Phase::before ? ": not yet at the server"
                                                 : ": handled, but the reply has yet to arrive")};
  }
  const sim::Interference fault = triggers.intercept(phase, site, caller);
  call_at_hand_.reset();
  sync_with_world();
  return fault;
}

// Under the contract a client has the scenario's timeout. Most close the connection then, and the
// proxy closes it for those that do not. Otherwise it lasts until TCP gives up retransmitting. To
// close it for a service with a service file would hide that the service has no timeout.
Timeout RealWorld::longest_hang(Service service) const {
  const auto timeout_in = server_for(service, plan.service).timeout_in;
  if (timeout_in != nullptr && plan.service.is_a_file()) return observer.trial_change.timeout;
  return (timeout_in != nullptr ? timeout_in(scenario) : Timeout()).value_or(15min) + 250ms;
}

std::optional<std::uint16_t> RealWorld::upstream(const ServerKind& kind, ConsumerId consumer,
                                                 std::size_t broker) {
  const Service service = kind.role;
  if (service == Service::kafka) return cluster->broker(broker).listener(consumer);
  if (service == Service::gateway) return own_servers_.at({consumer, kind.key}).port.number();
  RealServer& store = service == Service::redis ? static_cast<RealServer&>(redis) : *database;
  return store.ready() ? std::optional(store.port.number()) : std::nullopt;
}

}  // namespace idemsim::live
