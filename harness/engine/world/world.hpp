// The part of a run that needs no consumer: the clock, the hosts, the ledger and the servers.
#pragma once

#include <deque>
#include <vector>

#include "harness/spec/scenario.hpp"
#include "models/application/outbox.hpp"
#include "models/database/server.hpp"
#include "models/gateway/server.hpp"
#include "models/kafka/broker/cluster.hpp"
#include "models/redis/server.hpp"

namespace idemsim::harness {

class World {
 public:
  World(const Scenario& played, sim::CallInterceptor& faults, database::Storage& storage,
        const Trace::Listener& listener, bool script_may_grow = false);

  sim::Host& host(sim::HostId id) { return hosts_[index(id)]; }
  /// It lasts as long as the run, since late calls may still name it as their caller.
  sim::Process& spawn(sim::HostId id) { return processes_.emplace_back(scheduler, host(id)); }
  std::vector<sim::Server*> servers_of(Service service);
  /// The database hears of a vanished host only when its keepalive gives up.
  void close_connections_of(const sim::Process& process, bool vanished);
  Time now() const { return scheduler.now(); }

  const Scenario& scenario;
  sim::Scheduler scheduler;

 private:
  Trace::Listener with_lines(Trace::Listener listener);

  std::vector<sim::Host> hosts_;
  std::deque<sim::Process> processes_;
  sim::Network network_;
  SourceLines lines_;

 public:
  /// Runs the script's own timers. No fault touches it.
  sim::Process& clock;
  Trace trace;
  Ledger ledger;
  Environment environment;
  kafka::Cluster kafka;
  redis::Server redis;
  database::Server database;
  gateway::Server gateway;
  Outbox outbox;
};

}  // namespace idemsim::harness
