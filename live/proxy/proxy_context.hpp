// What a proxy, or the gateway, needs of the run around it.
#pragma once

#include "live/wire/protocol.hpp"

namespace idemsim::live {

class ProxyContext {
 public:
  /// Brings the world up to the wall clock, and the processes and proxies up to the world.
  virtual void catch_up() = 0;
  /// Fires the steps that wait for this call.
  virtual sim::Interference intercept(sim::Phase phase, const Exchange& exchange,
                                      sim::Process& caller) = 0;
  /// Null if the consumer is not running.
  virtual sim::Process* process_of(harness::ConsumerId consumer) = 0;
  /// Where the real server listens for that consumer, once it does. Asking starts it.
  virtual std::optional<std::uint16_t> upstream(Service service, harness::ConsumerId consumer) = 0;

 protected:
  ~ProxyContext() = default;
};

}  // namespace idemsim::live
