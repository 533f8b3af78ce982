#pragma once

#include "models/environment.hpp"

namespace idemsim::redis {

struct Settings {
  sim::Latency latency = sim::Latency::around(std::chrono::milliseconds(1));
  /// Lettuce's default.
  Timeout timeout = std::chrono::seconds(60);
};

}  // namespace idemsim::redis
