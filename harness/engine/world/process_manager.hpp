// The consumer processes and the outbox relay, as an orchestrator runs them. Each order returns
// whether it had any effect.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "harness/engine/world/consumer_process.hpp"
#include "harness/engine/world/world.hpp"
#include "harness/spec/fault_point.hpp"

namespace idemsim::harness {

class ProcessManager {
 public:
  /// Starts the scenario's members as a stable group.
  explicit ProcessManager(World& world);
  /// Starts them as processes of another kind, which form their group themselves.
  using Launcher = std::function<std::unique_ptr<ConsumerProcess>(sim::Process&)>;
  ProcessManager(World& world, Launcher launcher);
  ProcessManager(const ProcessManager&) = delete;
  ProcessManager& operator=(const ProcessManager&) = delete;
  ~ProcessManager();

  /// One that is shutting down starts again once it is gone.
  bool start(ConsumerId consumer);
  bool stop(ConsumerId consumer);
  /// A host that vanishes closes no socket.
  bool crash(ConsumerId consumer, Timeout restart_after, bool vanishes);
  /// Stops it, kills it after `grace`, and starts it again `restart_after` it is gone.
  void redeploy(ConsumerId consumer, Duration grace, Duration restart_after);
  bool pause(ConsumerId consumer, Duration duration);

  /// Stops every consumer but the relay, and kills those that are still there after `grace`. None
  /// starts until the matching `reopen`, and then those that were running do too.
  void shut_down(Duration grace);
  void reopen();
  bool any_alive() const;
  /// Whether the script has left no consumer but the relay running or about to.
  bool no_consumer_left() const;
  Presence presence(ConsumerId consumer) const;

  /// The records that live consumers have polled and not yet dealt with.
  kafka::Positions in_progress() const;

 private:
  struct Slot;

  void add_slots();
  void incarnate(Slot& slot);
  void run(Slot& slot);
  void launch_if_wanted(Slot& slot);
  void end(Slot& slot, event::ProcessChanged::To how, bool vanishes = false);
  void kill_after(Slot& slot, Duration grace);

  World& world_;
  Launcher launcher_;
  std::vector<std::unique_ptr<Slot>> slots_;
  /// Dead, and waiting for their coroutines to unwind.
  std::vector<std::unique_ptr<ConsumerProcess>> dying_;
  int shutdowns_ = 0;
  /// An error policy has stopped a consumer.
  bool one_gave_up_ = false;
};

}  // namespace idemsim::harness
