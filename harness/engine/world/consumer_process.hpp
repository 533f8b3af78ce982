// One life of a consumer process or of the outbox relay, simulated or real.
#pragma once

#include <functional>

#include "models/kafka/common/protocol.hpp"
#include "sim/process.hpp"

namespace idemsim::harness {

class ConsumerProcess {
 public:
  explicit ConsumerProcess(sim::Process& spawned) : process(spawned) {}
  ConsumerProcess(const ConsumerProcess&) = delete;
  ConsumerProcess& operator=(const ConsumerProcess&) = delete;
  virtual ~ConsumerProcess() = default;

  /// `on_finish` is called if it ends without being killed.
  virtual void run(std::function<void()> on_finish) = 0;
  virtual void stop() = 0;
  /// Destroys what was running, among the scheduler's deferred work.
  virtual void unwind() = 0;
  virtual kafka::Positions in_progress() const = 0;

  sim::Process& process;
  bool stopping = false;
};

}  // namespace idemsim::harness
