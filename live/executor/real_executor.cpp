#include "live/executor/real_executor.hpp"

#include <fstream>
#include <list>
#include <sstream>

#include <boost/asio/signal_set.hpp>
#include <fmt/format.h>

#include "base/duration.hpp"
#include "harness/engine/executor/simulated_executor.hpp"
#include "harness/engine/faults/fault_injector.hpp"
#include "harness/engine/faults/fault_point_recorder.hpp"
#include "harness/engine/judge/judge.hpp"
#include "harness/engine/judge/measure.hpp"
#include "harness/search/alphabet.hpp"
#include "live/executor/consumers.hpp"
#include "live/executor/ledger_import.hpp"
#include "live/executor/playable.hpp"
#include "live/proxy/gateway.hpp"
#include "live/proxy/proxy.hpp"

namespace idemsim::live {
namespace {

using namespace std::chrono_literals;
using harness::ConsumerId;
using harness::Ending;
using Clock = std::chrono::steady_clock;

constexpr Duration time_to_start = 3min;

std::vector<std::uint32_t> charges_in(const Ledger& ledger) {
  std::vector<std::uint32_t> charges(ledger.accounts().size());
  std::ranges::transform(ledger.accounts(), charges.begin(), &Ledger::Account::charges);
  return charges;
}

EndState simulate(const harness::Scenario& scenario) {
  EndState state{{}, std::vector<std::uint32_t>(scenario.workload.size())};
  const auto count = [&state](const Trace::Entry& entry) {
    if (const auto* charged = std::get_if<event::Charged>(&entry.event))
      ++state.charges[index(charged->payment)];
  };
  state.result =
      harness::SimulatedExecutor().run(scenario, {.listener = count, .describe_at = sim::never});
  for (const auto& row : state.result.snapshot->rows) state.offsets.push_back(row.committed);
  return state;
}

class RealFaultInjector final : public harness::FaultInjector {
 public:
  RealFaultInjector(harness::ProcessManager& processes, harness::OrderProducer& orders,
                    TrafficObserver& observer, KafkaClient& topics, RedisServer& redis)
      : FaultInjector(observer.world, processes, orders),
        observer_(observer),
        topics_(topics),
        redis_(redis) {}

 private:
  void lose_data(const harness::Step& step) override {
    if (step.service == Service::gateway) return FaultInjector::lose_data(step);
    if (redis_.started() && redis_.ready()) redis_.flush_all();
  }

  bool reset_offsets(std::optional<Offset> to) override {
    kafka::Positions positions;
    for (int number = 0; number < observer_.log.partitions(); ++number)
      positions.push_back({Partition{number}, std::min(*to, observer_.log.end(Partition{number}))});
    if (!topics_.set_offsets(positions)) return false;
    for (const auto& [partition, offset] : positions) {
      observer_.committed[index(partition)] = offset;
      observer_.world.trace.emit(event::OffsetReset{partition, offset});
    }
    return true;
  }

  TrafficObserver& observer_;
  KafkaClient& topics_;
  RedisServer& redis_;
};

// One run on real servers. It uses the simulator's own script, gateway and ledger, in a world whose
// clock is made to follow the wall clock.
class Run final : public ProxyContext {
 public:
  Run(const harness::Scenario& scenario, const Plan& plan, const harness::PlayOptions& options,
      const Workspace& workspace, Outcome& outcome)
      : scenario_(scenario),
        plan_(plan),
        options_(options),
        script_(scenario.script),
        workspace_(workspace),
        outcome_(outcome),
        triggers_(script_, [this](const harness::Firing& firing) { injector_->fire(firing); }),
        world_(
            scenario, triggers_, storage_,
            [this](const Trace::Entry& entry) {
              if (zero_) outcome_.trace.push_back(entry);
            },
            &script_),
        observer_(world_),
        redis_(workspace, scenario.redis),
        database_(workspace, scenario.database),
        consumers_(observer_, workspace, plan.command, [this](ConsumerId consumer) {
          return consumer_environment(scenario_, consumer, addresses_[index(consumer)], database_);
        }) {
    for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE}) signals_.add(signal);
    signals_.async_wait(
        [this](boost::system::error_code error, int /*signal*/) { interrupted_ = !error; });
    observer_.on_write = [this](sim::HostId by, Service service) {
      if (service == Service::kafka) return import_dead_letters(world_, *topics_, by);
      uncounted_writer_ =
          import_database_rows(world_, database_, by) ? std::nullopt : std::optional(by);
    };
    std::vector<std::uint16_t> advertised;
    advertised.reserve(scenario.consumers.size());
    for (std::uint32_t place = 0; place < scenario.consumers.size(); ++place)
      advertised.push_back(connect(ConsumerId{place}).front());
    broker_.emplace(workspace, scenario.kafka, std::move(advertised));
  }
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;
  ~Run() = default;

  harness::Playback play() {
    Ending ending = Ending::interrupted;
    if (start_servers() && form_group()) ending = play_script();
    EndState& state = outcome_.real;
    if (zero_) read_final_state();
    const auto committed = [this](Partition partition) {
      return observer_.committed[index(partition)];
    };
    state.result = judge(world_,
                         {ending, injector_ && injector_->has_unfired_step(),
                          injector_ && injector_->had_no_effect()},
                         observer_.log, committed);
    if (injector_) injector_->account_for_steps(triggers_, state.result);
    state.result.metrics = measure(world_, world_.now(), std::nullopt);
    for (const Ledger::Account& account : world_.ledger.accounts())
      state.result.metrics.at_end.dead_letters += account.dead_letters;
    state.result.rebalances = observer_.group.rebalances;
    state.result.simulated = world_.trace.last_event().time_since_epoch();
    for (int number = 0; number < observer_.log.partitions(); ++number)
      state.result.lag +=
          observer_.log.end(Partition{number}) - committed(Partition{number}).value_or(Offset{0});
    state.charges = charges_in(world_.ledger);
    state.offsets = observer_.committed;
    harness::Playback playback{state.result};
    if (recorder_) recorder_->finish(playback);
    return playback;
  }

 private:
  const ProxyPorts& connect(ConsumerId consumer) {
    gateways_.emplace_back(io_, [this, consumer](Socket socket) {
      spawn(io_, serve_gateway(std::move(socket), *this, world_, host_of(consumer)));
    });
    ProxyPorts& ports = addresses_.emplace_back();
    for (std::size_t service = 0; service < ports.size(); ++service)
      ports.at(service) =
          proxies_.emplace_back(io_, *this, observer_, static_cast<Service>(service), consumer)
              .port();
    return ports;
  }

  // Returns false if the run is interrupted first.
  template <class Condition>
  bool wait_until(Condition holds) {
    while (!interrupted_ && !(options_.interrupted && options_.interrupted())) {
      catch_up();
      if (holds()) return true;
      io_.run_for(5ms);
    }
    return false;
  }

  template <class Condition>
  bool prepare(const std::string& what, Condition holds) {
    plan_.say("Waiting for " + what);
    const auto limit = Clock::now() + time_to_start;
    return wait_until([&] {
      if (Clock::now() < limit) return holds();
      throw InputError(
          fmt::format("gave up waiting for {} after {}", what, format_duration(time_to_start)));
    });
  }

  // A store that the strategy did not use in the simulator is started only if a consumer connects.
  bool start_servers() {
    const auto is_used = [this](Service service) {
      return uses(scenario_, outcome_.simulated.result.usage, service);
    };
    return prepare("the servers to start", [&] {
      const std::array ready{broker_->ready(), !is_used(Service::redis) || redis_.ready(),
                             !is_used(Service::database) || database_.ready()};
      if (std::ranges::count(ready, false) > 0) return false;
      if (!topics_) topics_.emplace(broker_->port.number(), scenario_.kafka);
      return !scenario_.kafka.offsets_committed || topics_->set_offsets({});
    });
  }

  // The group must stay stable for a second, which lets each member fetch its committed offsets.
  bool form_group() {
    observer_.committed = topics_->committed();
    processes_.emplace(world_,
                       [this](sim::Process& process) { return consumers_.launch(process); });
    auto unstable = Clock::now();
    return prepare("the consumers to form the group " + scenario_.kafka.group, [&] {
      if (!observer_.group.is_stable(consumers_.running())) unstable = Clock::now();
      return Clock::now() - unstable > 1s;
    });
  }

  Ending play_script() {
    plan_.say("Playing the script");
    observer_.group.rebalances = 0;
    orders_.emplace(world_, [this](Partition partition, const kafka::LogEntry& entry) {
      produce(partition, entry);
    });
    injector_.emplace(*processes_, *orders_, observer_, *topics_, redis_);
    if (harness::FaultPointRecorder::is_needed_for(options_))
      recorder_.emplace(world_, *processes_, *injector_, triggers_, script_, options_);
    if (plan_.describe_at)
      world_.clock.at(*plan_.describe_at, [this] { describer_.emplace(broker_->describe()); });
    zero_ = Clock::now();
    Ending ending = Ending::interrupted;
    wait_until([&] {
      for (RealServer* server : std::array<RealServer*, 3>{&*broker_, &redis_, &database_}) {
        if (server->started()) server->ready();
      }
      if (uncounted_writer_) observer_.on_write(*uncounted_writer_, Service::database);
      if (describer_ && describer_->running()) return false;
      if (is_drained()) ending = Ending::drained;
      const Time progress = std::max(injector_->last_disturbance(), observer_.last_commit_advance);
      if (!is_at_rest() && world_.now() > progress + scenario_.deadline) ending = Ending::deadline;
      return ending != Ending::interrupted || world_.now().time_since_epoch() > plan_.time_limit;
    });
    return ending;
  }

  // The producer does not go through a proxy, so it waits here until a Kafka outage is over.
  void produce(Partition partition, const kafka::LogEntry& entry) {
    if (const Time back = world_.kafka.coordinator().reachable_at(world_.clock.host());
        back > world_.now())
      return world_.clock.at(back, [this, partition, entry] { produce(partition, entry); });
    const Payment payment = scenario_.workload[entry.payment];
    topics_->produce(observer_.record_produced(partition, entry), payment.record_key(),
                     record_value(payment, entry.resend_number));
  }

  bool is_dealt_with(PaymentId order) const {
    const Ledger::Account& account = world_.ledger.accounts()[index(order)];
    return account.charges > 0 || account.parked || account.dead_letters > 0 ||
           (!scenario_.is_valid(order) && account.attempts > 0);
  }

  // Whether every uncommitted record has been dealt with, and the proxies see no call under way.
  bool is_at_rest() const {
    return observer_.pending.use_count() == 1 && world_.now() - observer_.last_activity > 1s &&
           observer_.group.is_stable(consumers_.running()) &&
           std::ranges::all_of(uncommitted(), std::bind_front(&Run::is_dealt_with, this));
  }

  std::vector<PaymentId> uncommitted() const {
    std::vector<PaymentId> orders;
    for (int number = 0; number < observer_.log.partitions(); ++number)
      std::ranges::copy(
          observer_.orders_committed_by({Partition{number}, observer_.log.end(Partition{number})}),
          std::back_inserter(orders));
    return orders;
  }

  // A quiet consumer may only be waiting: to retry, to reach a store, or to commit. So the run is
  // over only once the consumers have been quiet for longer than any of those waits.
  bool is_drained() {
    if (!is_at_rest() || world_.scheduler.next_foreground() != sim::never)
      last_active_ = world_.now();
    const kafka::ClientSettings& client = scenario_.kafka.client;
    const kafka::ConsumerSettings& consumer = scenario_.kafka.consumer;
    Duration quiet = plan_.settle + client.processing_time +
                     client.backoff_after(client.max_attempts.value_or(1000));
    bool unfinished = !uncommitted().empty();
    if (unfinished)
      quiet += std::max({client.commit_interval, client.ack_time, client.poll_timeout,
                         consumer.auto_commit_interval, consumer.api_timeout});
    for (std::uint32_t order = 0; order < scenario_.workload.size(); ++order)
      unfinished = unfinished || !is_dealt_with(PaymentId{order});
    if (unfinished && redis_.started()) quiet += scenario_.redis.timeout.value_or(0s);
    if (unfinished && database_.started()) quiet += scenario_.database.pool_timeout;
    return world_.now() - last_active_ > quiet;
  }

  // The verdict rests on what the servers hold, and not on what the proxies saw.
  void read_final_state() {
    const sim::HostId anyone = host_of(ConsumerId{0});
    observer_.committed = topics_->committed();
    import_dead_letters(world_, *topics_, anyone);
    if (database_.started() && database_.ready() &&
        !import_database_rows(world_, database_, anyone))
      throw InputError("the charges cannot be counted, since a consumer keeps the table locked");
    if (describer_)
      outcome_.description =
          (std::ostringstream() << std::ifstream(workspace_.log("describe")).rdbuf()).str();
  }

  void catch_up() override {
    if (zero_) {
      const Time now(std::chrono::duration_cast<Duration>(Clock::now() - *zero_));
      world_.clock.at(now, [] {});
      while (world_.scheduler.next_event() <= now) world_.scheduler.step();
    }
    sync_with_world();
  }

  void sync_with_world() {
    world_.scheduler.run_deferred();
    consumers_.sync_with_world(zero_.has_value());
    world_.scheduler.run_deferred();
    for (Proxy& proxy : proxies_) proxy.sync_with_world();
  }

  sim::Interference intercept(sim::Phase phase, const Exchange& exchange,
                              sim::Process& caller) override {
    if (!zero_) return {};
    sim::CallSite site = site_of(*exchange.operation);
    for (const PaymentId order : exchange.orders)
      site.subjects.push_back(static_cast<std::uint32_t>(order));
    const sim::Interference fault = triggers_.intercept(phase, site, caller);
    sync_with_world();
    return fault;
  }

  sim::Process* process_of(ConsumerId consumer) override { return consumers_.process_of(consumer); }

  std::optional<std::uint16_t> upstream(Service service, ConsumerId consumer) override {
    if (service == Service::kafka) return broker_->listener(consumer);
    if (service == Service::gateway) return gateways_[index(consumer)].port.number();
    RealServer& store = service == Service::redis ? static_cast<RealServer&>(redis_) : database_;
    return store.ready() ? std::optional(store.port.number()) : std::nullopt;
  }

  const harness::Scenario& scenario_;
  const Plan& plan_;
  const harness::PlayOptions& options_;
  /// The run's own copy of the script, to which a fault hook may add.
  std::vector<harness::Step> script_;
  const Workspace& workspace_;
  Outcome& outcome_;
  /// The wall clock's time at the script's time 0. Empty until the group is first stable.
  std::optional<Clock::time_point> zero_;
  Time last_active_;
  /// The consumer that has written rows which could not be counted yet, because of a lock.
  std::optional<sim::HostId> uncounted_writer_;
  bool interrupted_ = false;

  boost::asio::io_context io_;
  boost::asio::signal_set signals_{io_};
  database::Storage storage_;
  harness::TriggerMatcher triggers_;
  harness::World world_;
  TrafficObserver observer_;
  std::deque<Listener> gateways_;
  std::list<Proxy> proxies_;
  std::vector<ProxyPorts> addresses_;
  std::optional<Broker> broker_;
  RedisServer redis_;
  Postgres database_;
  std::optional<KafkaClient> topics_;
  std::optional<ChildProcess> describer_;
  Consumers consumers_;
  std::optional<harness::ProcessManager> processes_;
  std::optional<harness::OrderProducer> orders_;
  std::optional<RealFaultInjector> injector_;
  std::optional<harness::FaultPointRecorder> recorder_;
};

}  // namespace

RealExecutor::RealExecutor(Plan plan) : plan_(std::move(plan)) {
  if (find_program(plan_.command.front()).empty())
    throw InputError(plan_.command.front() + ": there is no such program");
}

harness::Capabilities RealExecutor::capabilities() const {
  // The other half of the time is for the consumers to recover in.
  return {
      .deterministic = false, .faults = playable_faults(), .longest_fault = plan_.time_limit / 2};
}

harness::Playback RealExecutor::play(const harness::Scenario& scenario,
                                     const harness::PlayOptions& options) {
  require_playable(scenario, scenario.name, plan_.time_limit);
  harness::Playback playback;
  play(scenario, options, playback);
  return playback;
}

Outcome RealExecutor::compare(const harness::Scenario& scenario) {
  harness::Playback playback;
  return play(scenario, {}, playback);
}

Outcome RealExecutor::play(const harness::Scenario& scenario, const harness::PlayOptions& options,
                           harness::Playback& playback) {
  Outcome outcome{.simulated = simulate(scenario)};
  Workspace workspace;
  const auto keep_logs = [&] {
    if (const std::string folder = workspace.keep_logs(); !folder.empty())
      plan_.say("The logs are in " + folder);
  };
  try {
    playback = Run(scenario, plan_, options, workspace, outcome).play();
  } catch (...) {
    keep_logs();
    throw;
  }
  if (outcome.real.result.verdict != Verdict::safe || !outcome.real.agree_with(outcome.simulated))
    keep_logs();
  return outcome;
}

}  // namespace idemsim::live
