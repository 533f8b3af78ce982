// The settings of the payment gateway and of its client.
#pragma once

#include "models/common/environment.hpp"

namespace idemsim::gateway {

/// The default timeout is that of stripe-java. The default retention is the minimum that Stripe
/// promises.
struct Settings {
  sim::Latency latency = sim::Latency::around(std::chrono::milliseconds(200));
  Timeout timeout = std::chrono::seconds(80);
  Duration key_retention = std::chrono::hours(24);
  /// Whether a key whose request ended in a server error keeps returning that error, as in Stripe's
  /// v1 API.
  bool stores_errors = true;
  bool compares_payloads = true;
  /// How many times the HTTP client itself repeats a request that was answered with 429 or 503.
  int http_retries = 0;
};

}  // namespace idemsim::gateway
