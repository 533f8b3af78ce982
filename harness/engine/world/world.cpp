#include "harness/engine/world/world.hpp"

#include <algorithm>

#include "sim/connection.hpp"
#include "strategies/catalogue/program.hpp"

namespace idemsim::harness {
namespace {

std::vector<sim::Host> make_hosts(const Scenario& scenario) {
  std::vector<sim::Host> hosts;
  hosts.reserve(fixed_hosts + scenario.consumers.size());
  const auto add = [&hosts](std::string name) {
    hosts.emplace_back(static_cast<sim::HostId>(hosts.size()), std::move(name));
  };
  for (const char* name : {"script", "producer", "kafka", "redis", "database", "gateway"})
    add(name);
  for (const std::string& name : scenario.consumers) add(name);
  return hosts;
}

// A store keeps the history of its writes only if a step may make it lose the latest ones.
bool needs_history(const Scenario& scenario, Service service) {
  return std::ranges::any_of(scenario.script, [service](const Step& step) {
    return step.service == service && (step.last || step.action == Action::restart);
  });
}

std::uint32_t application_behind(const Event& event, const Scenario& scenario) {
  const auto application_of = [&scenario](const auto& each) -> std::uint32_t {
    if constexpr (requires { each.application; }) {
      return each.application;
    } else if constexpr (requires { each.host; }) {
      const std::optional<ConsumerId> consumer = consumer_on(each.host);
      return consumer && consumer != scenario.relay ? scenario.application_of(*consumer) : 0;
    } else {
      return 0;
    }
  };
  return visit(application_of, event);
}

}  // namespace

World::World(const Scenario& played, sim::CallInterceptor& faults, database::Storage& storage,
             const Trace::Listener& listener, const std::vector<Step>* growing_script)
    : scenario(played),
      script(growing_script != nullptr ? *growing_script : played.script),
      pipeline(pipeline_of(played)),
      first_arrival_(played.workload.size() > 0 ? played.workload.first_arrival() : Time()),
      hosts_(make_hosts(played)),
      network_{scheduler, sim::Random(played.seed), faults},
      clock(spawn(host_of(FixedHost::script))),
      trace(scheduler, listener ? with_lines(listener) : nullptr),
      ledger(played.workload.size(), trace, pipeline.effects),
      environment{network_, trace, ledger, {}, {}, listener ? &lines_ : nullptr},
      kafka(environment, host(host_of(FixedHost::kafka)), pipeline.topics, pipeline.listeners),
      redis(environment, host(host_of(FixedHost::redis)), played.redis,
            growing_script != nullptr || needs_history(played, Service::redis)),
      database(environment, host(host_of(FixedHost::database)), played.database, storage,
               growing_script != nullptr || needs_history(played, Service::database)),
      gateway(environment, host(host_of(FixedHost::gateway)), played.gateway, played.workload) {
  for (const HandlerSet::PayloadField& field : pipeline.payload())
    environment.payloads.defaults.set(field.name, field.values.front());
  for (const Pipeline::Part& application : pipeline.applications) {
    if (!application.table.empty()) outboxes.push_back({application.table});
    if (application.program->may_read_the_replica || application.program->memory_of == nullptr)
      database.add_a_replica();
    for (const auto& [table, key, fields] : application.program->seed_rows) {
      storage.reserve({table, key});
      storage.write({table, key}, fields);
    }
  }
  if (outboxes.empty()) return;
  database.on_new_row([this](const database::RowKey& row, PaymentId payment) {
    const auto outbox = std::ranges::find(outboxes, row.table, &Outbox::table);
    if (outbox == outboxes.end() || payment == no_payment) return;
    outbox->pending.push_back({row.key, payment});
    if (outbox->on_entry) outbox->on_entry();
  });
}

Outbox& World::outbox_of(const Pipeline::Part& relay) {
  return *std::ranges::find(outboxes, relay.table, &Outbox::table);
}

Duration World::time_for_jobs() const {
  const Duration period = pipeline.longest_period();
  if (period == Duration::zero()) return {};
  Duration longest_limit{};
  for (const auto& [length, limit] : environment.usage.limits) {
    if (limit == Limit::set_by_handler) longest_limit = length;
  }
  return 2 * period + longest_limit;
}

bool World::has_rows_to_relay() const {
  return std::ranges::any_of(outboxes,
                             [](const Outbox& outbox) { return !outbox.pending.empty(); });
}

Trace::Listener World::with_lines(Trace::Listener listener) {
  return [this, inner = std::move(listener)](Trace::Entry entry) {
    entry.line = entry.data.line != 0 ? entry.data.line : lines_.of(entry.event);
    if (!scenario.applications.empty()) entry.source = application_behind(entry.event, scenario);
    if (const auto* fired = get_if<event::StepFired>(&entry.event)) {
      const Step& step = script[fired->step];
      const bool on_the_caller =
          step.when && (!step.consumer || step.consumer == step.when->consumer);
      if (on_the_caller && step.wait == Duration::zero())
        entry.line = lines_.of_last_call(fired->host, step.when->operation);
    }
    inner(entry);
  };
}

std::vector<sim::Server*> World::servers_of(Service service) {
  if (service == Service::redis) return {&redis.endpoint};
  if (service == Service::database) return {&database.endpoint()};
  if (service == Service::gateway) return {&gateway.endpoint()};
  std::vector<sim::Server*> brokers;
  for (const auto& broker : kafka.brokers()) brokers.push_back(&broker->endpoint());
  return brokers;
}

Time World::next_expiry(Time since) const {
  const kafka::BrokerSettings& broker = scenario.kafka.broker;
  const Time first_record_or_fault = std::min(first_arrival_, environment.faults_begin);
  return std::min(next_expiry_outside_kafka(since),
                  first_record_or_fault + std::min(broker.log_retention, broker.offsets_retention));
}

Time World::next_expiry_outside_kafka(Time since) const {
  return std::min({redis.keyspace.next_expiry(since), database.next_purge(since),
                   gateway.next_key_expiry(since)});
}

void World::close_connections_of(const sim::Process& process, bool vanished) {
  for (const Service service : {Service::kafka, Service::redis, Service::gateway}) {
    for (sim::Server* server : servers_of(service)) server->close_connections_of(process);
  }
  if (!vanished) return database.endpoint().close_connections_of(process);
  clock.after(scenario.database.keepalive,
              [this, &process] { database.endpoint().close_connections_of(process); });
}

}  // namespace idemsim::harness
