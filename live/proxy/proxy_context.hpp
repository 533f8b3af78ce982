// What the proxies and the gateway need from the live run that owns them.
#pragma once

#include "live/clock.hpp"
#include "live/proxy/sockets.hpp"
#include "live/wire/protocol.hpp"

namespace idemsim::live {

class CertificateAuthority;
struct ServerKind;

class ProxyContext {
 public:
  /// A proxy measures its delays by this, so that a test need not wait for them.
  virtual Clock::time_point now() const = 0;
  /// Ends when some time may have passed, or the world may have changed.
  virtual Awaitable<> next_turn() = 0;
  /// Keeps the clock from stepping over the end of a delay.
  virtual void stop_after(Duration delay) = 0;
  /// The clock does not jump while the result exists.
  virtual std::shared_ptr<void> hold_the_clock() = 0;
  /// Advances the world to `now`, and applies what happened meanwhile to the real processes and the
  /// proxies.
  virtual void catch_up() = 0;
  /// Fires the script's steps that this call triggers, and returns the fault to inject into it.
  virtual sim::Interference intercept(sim::Phase phase, const Call& call, sim::Process& caller) = 0;
  /// How long a dropped call may hang before the proxy closes its connection. If it is empty, the
  /// call hangs until the service gives up by itself.
  virtual Timeout longest_hang(Service service) const = 0;
  /// Null if the service has not been made to trust one, as without a private network.
  virtual CertificateAuthority* authority() = 0;
  /// The host and port that the service has asked for, if its connection from that port was
  /// forwarded.
  virtual std::string address_dialled_from(std::uint16_t port) const = 0;

  /// Null if the consumer is not running.
  virtual sim::Process* process_of(harness::ConsumerId consumer) = 0;
  /// The port of the real server for that consumer, or nothing until the server is ready. The first
  /// call starts the server. `broker` matters only for Kafka.
  virtual std::optional<std::uint16_t> upstream(const ServerKind& kind,
                                                harness::ConsumerId consumer,
                                                std::size_t broker) = 0;

 protected:
  ~ProxyContext() = default;
};

}  // namespace idemsim::live
