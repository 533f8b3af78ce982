// The real servers, the consumers and the proxies between them. They use the simulator's own
// script, gateway and ledger, in a world whose clock is made to follow the moved one.
#pragma once

#include <list>

#include <boost/asio/signal_set.hpp>

#include "harness/engine/faults/fault_injector.hpp"
#include "live/coverage/line_agent.hpp"
#include "live/executor/consumers.hpp"
#include "live/executor/contract.hpp"
#include "live/executor/effect_counter.hpp"
#include "live/executor/order_sender.hpp"
#include "live/executor/plan.hpp"
#include "live/executor/timekeeper.hpp"
#include "live/proxy/dispatcher.hpp"
#include "live/proxy/http_server.hpp"
#include "live/proxy/proxy.hpp"
#include "live/servers/certificate_authority.hpp"
#include "live/servers/kafka_cluster.hpp"
#include "live/servers/redis.hpp"

namespace idemsim::live {

/// Every process that it starts is gone when it is destroyed.
class RealWorld final : public ProxyContext {
 private:
  /// It comes first, because the sockets below must be destroyed before it.
  boost::asio::io_context io_;

 public:
  /// Orders and steps are added later, so those of `settings` are not played.
  RealWorld(harness::Scenario settings, std::uint32_t most_orders, const Plan& how,
            const Workspace& files, MovedClock& moved);
  RealWorld(const RealWorld&) = delete;
  RealWorld& operator=(const RealWorld&) = delete;
  ~RealWorld();

  /// Starts the servers and the members, waits for the group, and starts the clock. A store that is
  /// not `needed` starts only if a consumer connects to it. Returns false if it is interrupted.
  bool start(const std::set<Service>& needed);
  /// The first half of `start`, which does not wait for the group.
  bool launch(const std::set<Service>& needed);
  /// Starts the members that are not running, and waits until the group is stable.
  bool restore_the_group();
  /// Kills every consumer, and moves the group past every record.
  bool abandon_all_records();
  /// Does that too, and then starts the consumers on a new database and an empty Redis.
  bool start_again_with_no_data();
  /// Keeps the proxies going until `holds()`. Returns false if it is interrupted first.
  bool wait_until(const std::function<bool()>& holds);

  PaymentId add_order(const Payment& payment, Time at);
  std::uint32_t add_step(const harness::Step& step);
  /// Counts the effects of these orders. Returns false if a lock or a transaction is in the way.
  bool count_effects(const std::set<PaymentId>& orders);
  /// Resets the connections on which a call was dropped. Returns whether there was one.
  bool reset_silent_connections();
  /// Sends LeaveGroup for the consumer's members, so that nobody waits for their sessions to
  /// expire.
  void leave_the_group_for(sim::HostId host);

  /// False from the crash of a broker until every broker is back, and the topic has its leaders.
  bool is_kafka_whole();
  bool is_stable() const { return observer.group.is_stable(consumers.running()); }
  bool was_signalled() const { return was_signalled_; }
  /// By a signal, or by the plan's deadline.
  bool is_interrupted() const { return was_signalled_ || is_past_the_deadline(); }
  std::uint32_t orders_added() const { return orders_added_; }

  const Plan& plan;
  const Workspace& workspace;
  MovedClock& clock;
  harness::Scenario scenario;
  std::vector<harness::Step> script;

  // These are set by whoever plays cases here.
  std::function<void(const Trace::Entry&)> on_event;
  std::function<void(sim::Phase, const Call&, sim::HostId)> on_call;
  /// If this is set before the start, the instances log the lines that they run.
  std::optional<LineAgent> line_agent;
  /// The orders whose rows are counted after each transaction.
  std::set<PaymentId> watched_orders;
  /// The offsets that a `rewind` counts from.
  std::vector<Offset> first_offsets;
  /// Why the clock is not moved, as a clause about the service. It is empty if it is, or if the
  /// plan asks for real time.
  std::string why_in_real_time;
  /// How often a consumer has exited unasked.
  std::uint32_t exits = 0;

  database::Storage storage;
  harness::TriggerMatcher triggers;
  harness::World world;
  TrafficObserver observer;
  Timekeeper timekeeper{io_, clock, observer};
  RedisServer redis;
  const std::unique_ptr<DatabaseServer> database;
  EffectCounter effects;
  std::optional<KafkaCluster> cluster;
  std::optional<KafkaClient> kafka_client;
  Consumers consumers;
  std::optional<harness::ProcessManager> processes;
  std::unique_ptr<harness::FaultInjector> injector;

 private:
  struct Endpoints {
    ProxyPorts proxies{};
    /// A proxy for each broker. The first is also in `proxies`.
    std::vector<std::uint16_t> brokers;
    /// For the service's own HTTP server.
    Port free_port;
  };

  void add_proxies(harness::ConsumerId consumer);
  LaunchOptions launch_for(const std::vector<std::string>& command,
                           harness::ConsumerId consumer) const;
  LaunchOptions launch_of_an_instance(harness::ConsumerId consumer) const;
  std::optional<std::string> on_exit(harness::ConsumerId consumer);
  Duration time_to_restart(harness::ConsumerId consumer);
  void record(const Trace::Entry& entry);
  bool start_servers(const std::set<Service>& needed);
  bool commit_all_records();
  bool run_setup();
  bool run_setup_after_start();
  bool takes_records(Partition partition);
  bool wait_for_the_group();
  bool is_past_the_deadline() const { return plan.deadline && Clock::now() > *plan.deadline; }
  void sync_with_world();

  void look_after_the_servers();
  Clock::time_point now() const override { return clock.now(); }
  Awaitable<> next_turn() override { return timekeeper.next_turn(); }
  void stop_after(Duration delay) override {
    world.clock.after(delay, [] {});
  }
  std::shared_ptr<void> hold_the_clock() override { return timekeeper.hold(); }
  void catch_up() override;
  sim::Interference intercept(sim::Phase phase, const Call& call, sim::Process& caller) override;
  Timeout longest_hang(Service service) const override;
  CertificateAuthority* authority() override { return authority_ ? &*authority_ : nullptr; }
  std::string address_dialled_from(std::uint16_t port) const override {
    const std::optional<AddressBook>& book = workspace.confinement.address_book;
    return book ? book->address_dialled_from(port) : "";
  }
  sim::Process* process_of(harness::ConsumerId consumer) override {
    return setup_process_ != nullptr ? setup_process_ : consumers.process_of(consumer);
  }
  std::optional<std::uint16_t> upstream(const ServerKind& kind, harness::ConsumerId consumer,
                                        std::size_t broker) override;

  boost::asio::signal_set signals_{io_};
  bool was_signalled_ = false;
  /// The moved clock's time at the world's time 0. Empty until the group is first stable.
  std::optional<Clock::time_point> zero_;
  std::uint32_t orders_added_ = 0;
  /// There has been a fault, a declined card or a malformed record.
  bool may_have_to_exit_ = false;
  /// How long each consumer last waited to be started again, in the case at hand.
  std::map<harness::ConsumerId, Duration> back_offs_;
  bool was_kafka_whole_ = true;
  /// The consumer that has written rows which could not be counted yet, because of a lock.
  std::optional<sim::HostId> uncounted_writer_;
  /// Set while setup.command runs.
  sim::Process* setup_process_ = nullptr;
  Clock::time_point servers_looked_after_;
  /// The line that tells the call at which the script is being consulted.
  std::optional<Trace::Entry> call_at_hand_;

  const HttpServer::OnEffect count_effect_ = [this](const Effect& effect, PaymentId order,
                                                    sim::HostId by) {
    effects.add(effect, order, by);
  };
  HttpServer http_;
  /// The servers that idemsim plays itself, for each consumer and `ServerKind::key`.
  std::map<std::pair<harness::ConsumerId, std::string_view>, Listener> own_servers_;
  std::list<Proxy> proxies_;
  /// These two exist only in a private network.
  std::optional<Dispatcher> dispatcher_;
  std::optional<CertificateAuthority> authority_;
  std::deque<Endpoints> endpoints_;
  std::optional<OrderSender> sender_;
  std::optional<harness::OrderProducer> producer_;
};

}  // namespace idemsim::live
