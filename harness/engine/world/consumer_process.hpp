// A consumer process or a relay, from one start until it ends. It may be simulated or
// real.
#pragma once

#include <functional>
#include <vector>

#include "idemsim/record.hpp"
#include "sim/process.hpp"

namespace idemsim::harness {

class ConsumerProcess {
 public:
  explicit ConsumerProcess(sim::Process& spawned) : process(spawned) {}
  ConsumerProcess(const ConsumerProcess&) = delete;
  ConsumerProcess& operator=(const ConsumerProcess&) = delete;
  virtual ~ConsumerProcess() = default;

  /// `on_finish` is called if the process ends without being killed.
  virtual void run(std::function<void()> on_finish) = 0;
  /// Asks for a graceful shutdown, as SIGTERM does.
  virtual void stop() = 0;
  /// Destroys the coroutines of a dead process. It must be called from the scheduler's deferred
  /// work.
  virtual void unwind() = 0;
  /// Appends the orders that it has polled and not yet finished with, if that can be known.
  virtual void list_in_progress(std::vector<PaymentId>& /*orders*/) const {}
  /// The state of a real process cannot be read.
  virtual void add_to(sim::StateDigest& digest) const {
    digest.leave_out(stopping);
    digest.refuse();
  }
  virtual void add_handler_memory_to(sim::StateDigest& digest) const { digest.refuse(); }

  sim::Process& process;
  bool stopping = false;
};

}  // namespace idemsim::harness
