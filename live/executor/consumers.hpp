// The real consumer processes. Each follows a simulated process of the world: it freezes, wakes and
// dies when that does.
#pragma once

#include "harness/engine/world/process_manager.hpp"
#include "live/executor/contract.hpp"
#include "live/proxy/traffic_observer.hpp"

namespace idemsim::live {

class Consumers {
 public:
  using Environment = std::function<EnvironmentVariables(harness::ConsumerId)>;

  Consumers(TrafficObserver& observer, const Workspace& workspace, std::vector<std::string> command,
            Environment environment)
      : observer_(observer),
        workspace_(workspace),
        command_(std::move(command)),
        environment_(std::move(environment)) {}

  /// For a ProcessManager, which must not outlive this.
  std::unique_ptr<harness::ConsumerProcess> launch(sim::Process& process);
  /// Sends the signals that are due, and notices who has exited. An exit that neither the script
  /// nor the error policy calls for is an InputError.
  void sync_with_world(bool begun);

  sim::Process* process_of(harness::ConsumerId consumer) const;
  std::vector<sim::HostId> running() const;

 private:
  class RealProcess;

  TrafficObserver& observer_;
  const Workspace& workspace_;
  std::vector<std::string> command_;
  Environment environment_;
  std::vector<RealProcess*> processes_;
  int launches_ = 0;
};

}  // namespace idemsim::live
