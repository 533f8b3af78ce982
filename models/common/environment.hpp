// The objects that all models of one run share, and helpers that describe a call to the network.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "models/common/payloads.hpp"
#include "models/ledger/behaviour.hpp"
#include "models/ledger/ledger.hpp"
#include "models/ledger/meter.hpp"
#include "models/ledger/source_lines.hpp"
#include "models/ledger/usage.hpp"
#include "sim/server.hpp"

namespace idemsim {

/// Each run has one Environment, and every model holds a reference to it.
struct Environment {
  sim::Network& network;
  Trace& trace;
  Ledger& ledger;
  Usage usage;
  Meter meter;
  /// Null unless the run's trace has a listener.
  SourceLines* lines = nullptr;
  /// Null unless the run records which lines of the handler it reaches.
  std::vector<bool>* lines_reached = nullptr;
  /// If so, a stored value may hold a time, and it matters what the time is now.
  bool handler_read_the_clock = false;
  /// When the first fault fired, and when the last one that has fired is over.
  Time faults_begin = sim::never;
  Time faults_end;
  /// How often each order has been sent round a cycle of topics, or by a job, since then.
  std::map<PaymentId, std::uint32_t> times_sent_round;
  Payloads payloads;
  /// Until when the lock is held, for each job that runs in one process at a time.
  std::map<std::uint64_t, Time> job_locks;
  /// How many threads have been started to run a handler or a job.
  std::uint32_t handler_threads = 0;
  /// Null unless the run records it.
  Behaviour* behaviour = nullptr;
  /// A jump of the clock over retries, which only a search makes.
  struct Jump {
    /// Since when the run was seen to repeat itself.
    Time loop_began;
    Time from;
    Duration length{};
  };
  Jump last_jump;

  sim::ActivityLog& activity() const { return network.scheduler.activity(); }
};

/// A time limit. An empty value means that there is no limit.
using Timeout = std::optional<Duration>;

constexpr sim::Zone zone_of(Service service) { return static_cast<sim::Zone>(service); }

inline sim::CallSite site_of(Operation operation) {
  return {static_cast<std::uint8_t>(operation), {}};
}

inline bool is_watched(const Environment& environment, Operation operation) {
  return environment.network.faults.watches(static_cast<std::uint8_t>(operation));
}

}  // namespace idemsim
