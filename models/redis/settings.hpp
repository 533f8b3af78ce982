// The settings of the Redis server and of its client.
#pragma once

#include <cstdint>

#include "models/common/environment.hpp"

namespace idemsim::redis {

enum class Eviction : std::uint8_t {
  noeviction,
  allkeys_lru,
  volatile_lru,
  allkeys_random,
  volatile_random,
  volatile_ttl,
};
enum class Persistence : std::uint8_t { none, snapshots, aof };
enum class ClientKind : std::uint8_t { lettuce, jedis };

/// The defaults are those of Redis 7 and Lettuce.
struct Settings {
  sim::Latency latency = sim::Latency::around(std::chrono::milliseconds(1));
  ClientKind client = ClientKind::lettuce;
  Timeout timeout = std::chrono::seconds(60);
  /// The memory limit in bytes. Zero means that there is no limit.
  std::int64_t maxmemory = 0;
  Eviction eviction = Eviction::noeviction;
  Persistence persistence = Persistence::snapshots;
};

}  // namespace idemsim::redis
