// Running totals of a run's lag, load and waiting time. They are only reported, and never affect
// the run.
#pragma once

#include <cstdint>

#include "idemsim/time.hpp"

namespace idemsim {

struct Meter {
  /// The number of records after the committed offsets, summed over all partitions.
  std::int64_t lag = 0;
  std::int64_t peak_lag = 0;
  std::uint64_t database_operations = 0;
  /// The total time that handlers waited for a database connection.
  Duration pool_wait{};
  Duration longest_pool_wait{};
  std::uint64_t pool_timeouts = 0;
  std::uint64_t redis_operations = 0;
  /// How many members exceeded max.poll.interval.ms, and how many the coordinator removed after a
  /// timeout.
  std::uint64_t poll_evictions = 0;
  std::uint64_t session_evictions = 0;
};

}  // namespace idemsim
