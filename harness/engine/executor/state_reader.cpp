#include "harness/engine/executor/state_reader.hpp"

#include "sim/state_digest.hpp"
#include "strategies/catalogue/program.hpp"

namespace idemsim::harness {
namespace {

void add_network(World& world, const FaultPoint& point, sim::StateDigest& digest) {
  digest.add(point.caller, point.trigger.operation, point.trigger.phase, point.order);
  world.scheduler.add_to(digest);
  for (const Service service :
       {Service::kafka, Service::redis, Service::database, Service::gateway}) {
    for (const sim::Server* server : world.servers_of(service)) server->add_to(digest);
  }
}

// A delivery's number selects its random draws. That matters only if the handler acts on them.
void add_history(const World& world, sim::StateDigest& digest) {
  if (world.pipeline.any(&strategies::Program::may_read_the_clock) ||
      world.environment.handler_read_the_clock)
    digest.add(world.now().time_since_epoch() / std::chrono::seconds(1));
  if (!world.pipeline.any(&strategies::Program::may_draw_random_numbers)) return;
  for (const Ledger::Account& account : world.ledger.accounts()) digest.add(account.deliveries);
}

}  // namespace

std::optional<RunState> StateReader::operator()(const FaultPoint& point) const {
  if (is_handler_operation(point.trigger.operation) || world.has_rows_to_relay())
    return std::nullopt;

  // A run that makes no progress ends one deadline after its last fault.
  const Time undisturbed = std::max(world.now(), injector.last_disturbance());
  sim::StateDigest digest(world.now(),
                          undisturbed + horizon + world.scenario.deadline + world.time_for_jobs());
  RunState state{};
  const auto read = [&](StatePart part, const auto& add) {
    if (digest.refused()) return;
    add();
    state.at(index(part)) = digest.take_hash();
  };

  read(StatePart::consumers, [&] { processes.add_to(digest); });
  read(StatePart::script, [&] {
    injector.add_to(digest);
    // A fault that nothing notices any more still puts off the deadline until it has ended.
    digest.add_wait(undisturbed);
    triggers.add_to(digest);
    orders.add_to(digest);
  });
  read(StatePart::network, [&] { add_network(world, point, digest); });
  read(StatePart::group, [&] {
    for (const auto& subscription : world.kafka.subscriptions())
      subscription->group().add_to(digest);
  });
  read(StatePart::topics, [&] { world.kafka.add_to(digest); });
  read(StatePart::ledger, [&] { world.ledger.add_to(digest); });
  read(StatePart::database, [&] { world.database.add_to(digest); });
  read(StatePart::redis, [&] { world.redis.keyspace.add_to(digest); });
  read(StatePart::gateway, [&] { world.gateway.add_to(digest); });
  read(StatePart::handler_memory, [&] { processes.add_handler_memory_to(digest); });
  read(StatePart::history, [&] { add_history(world, digest); });
  return digest.refused() ? std::nullopt : std::optional(state);
}

}  // namespace idemsim::harness
