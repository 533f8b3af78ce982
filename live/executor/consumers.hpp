// The real consumer processes. Each one mirrors a simulated process: when the script pauses,
// resumes or crashes the simulated process, the real one gets SIGSTOP, SIGCONT or SIGKILL.
#pragma once

#include <functional>

#include "harness/engine/world/consumer_process.hpp"
#include "live/servers/child_process.hpp"
#include "live/servers/workspace.hpp"
#include "live/traffic/traffic_observer.hpp"

namespace idemsim::live {

class Consumers {
 public:
  /// Gives a consumer's command, folder and environment.
  using HowToLaunch = std::function<LaunchOptions(harness::ConsumerId)>;
  /// Called when a consumer has exited unasked. It returns what is wrong with that, if anything.
  using OnExit = std::function<std::optional<std::string>(harness::ConsumerId)>;

  Consumers(TrafficObserver& observer, const Workspace& workspace, HowToLaunch how_to_launch,
            OnExit on_exit)
      : observer_(observer),
        workspace_(workspace),
        how_to_launch_(std::move(how_to_launch)),
        on_exit_(std::move(on_exit)) {}

  /// Starts the consumer's command for a ProcessManager, which must not outlive this object.
  std::unique_ptr<harness::ConsumerProcess> launch(sim::Process& process);
  /// Sends the signals that are due, and detects consumers that have exited. Throws an InputError
  /// for an exit that `on_exit` finds fault with.
  void sync_with_world();

  sim::Process* process_of(harness::ConsumerId consumer) const;
  std::vector<sim::HostId> running() const;
  /// The real processes of the consumer on that host.
  std::vector<pid_t> process_ids_on(sim::HostId host) const;
  /// Whether some consumer has been launched and has yet to join a group.
  bool is_one_starting() const;

  /// While this is set, a consumer's command starts only once the earlier ones have joined a group.
  bool start_one_at_a_time = false;
  /// The log of each consumer's latest process.
  std::map<sim::HostId, std::filesystem::path> logs;

 private:
  class RealProcess;

  TrafficObserver& observer_;
  const Workspace& workspace_;
  HowToLaunch how_to_launch_;
  OnExit on_exit_;
  std::vector<RealProcess*> processes_;
  int launches_ = 0;
  bool uses_the_consumer_protocol_ = false;
};

}  // namespace idemsim::live
