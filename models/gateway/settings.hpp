#pragma once

#include "models/common/environment.hpp"

namespace idemsim::gateway {

/// The timeout is stripe-java's, and the retention the least that Stripe promises.
struct Settings {
  sim::Latency latency = sim::Latency::around(std::chrono::milliseconds(200));
  Timeout timeout = std::chrono::seconds(80);
  Duration key_retention = std::chrono::hours(24);
  /// Whether a key that met a server error always gets that error, as in Stripe's v1 API.
  bool stores_errors = true;
  bool compares_payloads = true;
};

}  // namespace idemsim::gateway
