// What a run cost. Every figure is simulated, from the scenario's latencies.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "idemsim/record.hpp"
#include "models/ledger/meter.hpp"

namespace idemsim::harness {

/// The running totals up to one moment, and the lag and memory at that moment.
struct Sample {
  Time at;
  Meter meter;
  /// By partition.
  std::vector<std::int64_t> lag;
  std::uint64_t charges = 0;
  std::uint32_t rebalances = 0;
  std::uint64_t dead_letters = 0;
  std::int64_t redis_bytes = 0;
  std::uint64_t redis_evictions = 0;
};

struct Metrics {
  /// From an order's arrival in the topic to its first charge.
  struct Latency {
    Duration median{};
    Duration p95{};
    Duration p99{};
    Duration most{};
  };

  Sample at_end;
  std::int64_t peak_redis_bytes = 0;
  Cents overcharged{};
  /// Valid orders that were never charged, parked and dead-lettered ones included.
  Cents uncollected{};
  /// Orders charged per second, from the first arrival to the last first charge.
  double throughput = 0;
  std::optional<Latency> latency;
  /// From the end of the last fault until every order that had arrived by then, and was ever
  /// charged, had been. Empty if no step fired or the run did not drain.
  std::optional<Duration> time_to_recover;
  /// Orders that were both charged and dead-lettered.
  std::uint32_t dead_letters_charged = 0;
  /// Gateway charges beyond the one that a committed row stands for.
  std::uint64_t unrecorded_charges = 0;
  /// Filled in only if `RunOptions::sample_every` is set.
  std::vector<Sample> series;
};

}  // namespace idemsim::harness
