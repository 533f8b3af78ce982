// The part of a run that needs no consumer: the clock, the hosts, the servers and the ledger.
#pragma once

#include <deque>
#include <vector>

#include "harness/spec/pipeline.hpp"
#include "models/application/outbox.hpp"
#include "models/database/server.hpp"
#include "models/gateway/server.hpp"
#include "models/kafka/broker/cluster.hpp"
#include "models/redis/server.hpp"

namespace idemsim::harness {

class World {
 public:
  /// If steps may be added while it runs, `growing_script` is the script that they are added to.
  World(const Scenario& played, sim::CallInterceptor& faults, database::Storage& storage,
        const Trace::Listener& listener, const std::vector<Step>* growing_script = nullptr);

  sim::Host& host(sim::HostId id) { return hosts_[index(id)]; }
  /// Starts a process on a host. The object is kept until the run ends, even if the process dies,
  /// because a late request may still name it as its caller.
  sim::Process& spawn(sim::HostId id) { return processes_.emplace_back(scheduler, host(id)); }
  std::vector<sim::Server*> servers_of(Service service);
  /// The database hears of a vanished host only when its keepalive gives up.
  void close_connections_of(const sim::Process& process, bool vanished);
  /// The first time from `since` on at which a store may forget something, for which it keeps no
  /// timer. Kafka's retentions start at several moments. From the first at which one could end, the
  /// result is that moment, even though it is before `since`.
  Time next_expiry(Time since) const;
  Time next_expiry_outside_kafka(Time since) const;
  Outbox& outbox_of(const Pipeline::Part& relay);
  bool has_rows_to_relay() const;
  /// How much longer than the scenario's `deadline` a run goes on for its jobs: two periods, and
  /// the longest time limit that a handler has declared, such as the age at which it reconciles a
  /// row.
  Duration time_for_jobs() const;
  Time now() const { return scheduler.now(); }

  const Scenario& scenario;
  /// The scenario's script, and any steps that have been added to it during the run.
  const std::vector<Step>& script;
  const Pipeline pipeline;
  sim::Scheduler scheduler;

 private:
  /// Wraps a listener, so that each entry gets the line of the handler that caused it.
  Trace::Listener with_lines(Trace::Listener listener);

  Time first_arrival_;
  std::vector<sim::Host> hosts_;
  std::deque<sim::Process> processes_;
  sim::Network network_;
  SourceLines lines_;

 public:
  /// The process that runs the script's own timers. No fault strikes it.
  sim::Process& clock;
  Trace trace;
  Ledger ledger;
  Environment environment;
  kafka::Cluster kafka;
  redis::Server redis;
  database::Server database;
  gateway::Server gateway;
  /// One for each relay.
  std::vector<Outbox> outboxes;
};

}  // namespace idemsim::harness
