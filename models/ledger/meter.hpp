// Running totals of what a run costs. Nothing in a run depends on them.
#pragma once

#include <cstdint>

#include "idemsim/time.hpp"

namespace idemsim {

struct Meter {
  /// Records past the committed offsets, in all partitions.
  std::int64_t lag = 0;
  std::int64_t peak_lag = 0;
  std::uint64_t database_operations = 0;
  /// Spent by handlers waiting for a connection.
  Duration pool_wait{};
  Duration longest_pool_wait{};
  std::uint64_t pool_timeouts = 0;
  std::uint64_t redis_operations = 0;
  /// Members that overran max.poll.interval.ms, and members that the coordinator gave up on.
  std::uint64_t poll_evictions = 0;
  std::uint64_t session_evictions = 0;
};

}  // namespace idemsim
