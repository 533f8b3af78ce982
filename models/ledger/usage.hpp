// Records which operations a run used, and which time limits the strategy set. A search uses this
// to choose where to inject faults and how long they last.
#pragma once

#include <algorithm>
#include <bitset>
#include <cstdint>
#include <optional>
#include <utility>

#include <boost/container/static_vector.hpp>

#include "idemsim/time.hpp"
#include "models/common/operation.hpp"

namespace idemsim {

enum class Limit : std::uint8_t {
  redis_timeout,
  redis_ttl,
  lock_timeout,
  idle_timeout,
  key_retention,
  set_by_handler
};

struct Usage {
  std::bitset<operation_count> operations;
  /// Sorted by duration. If a strategy uses more limits than fit, the longest ones are kept.
  boost::container::static_vector<std::pair<Duration, Limit>, 16> limits;

  void note(Limit limit, std::optional<Duration> duration) {
    if (!duration || *duration <= Duration::zero()) return;
    const std::pair entry(*duration, limit);
    if (std::ranges::find(limits, entry) != limits.end()) return;
    if (limits.size() < limits.capacity()) {
      limits.push_back(entry);
    } else {
      limits.front() = std::max(limits.front(), entry);
    }
    std::ranges::sort(limits);
  }

  void merge(const Usage& other) {
    operations |= other.operations;
    for (const auto& [duration, limit] : other.limits) note(limit, duration);
  }

  friend bool operator==(const Usage&, const Usage&) = default;
};

}  // namespace idemsim
