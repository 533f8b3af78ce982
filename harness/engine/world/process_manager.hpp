// Starts, stops, kills and restarts the consumer processes and the relays, as an orchestrator
// such as Kubernetes does. A method that returns a bool says whether it had any effect.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "harness/engine/world/consumer_process.hpp"
#include "harness/engine/world/world.hpp"
#include "harness/spec/fault_point.hpp"

namespace idemsim::harness {

class ProcessManager {
 public:
  /// Starts the scenario's members as stable groups.
  explicit ProcessManager(World& world);
  /// Starts the members through `launcher`, as `live` does. They then form their group themselves.
  using Launcher = std::function<std::unique_ptr<ConsumerProcess>(sim::Process&)>;
  ProcessManager(World& world, Launcher launcher);
  ProcessManager(const ProcessManager&) = delete;
  ProcessManager& operator=(const ProcessManager&) = delete;
  ~ProcessManager();

  /// A consumer that is shutting down starts again once it has ended.
  bool start(ConsumerId consumer);
  bool stop(ConsumerId consumer);
  /// If the host `vanishes`, as in a power cut, the process's sockets are not closed.
  bool crash(ConsumerId consumer, Timeout restart_after, bool vanishes);
  /// Asks the consumer to stop, and kills it if it is still there after `grace`. It starts again
  /// `restart_after` later.
  void redeploy(ConsumerId consumer, Duration grace, Duration restart_after);
  bool pause(ConsumerId consumer, Duration duration, bool timeout_wins);

  /// Stops every consumer of the first application, and kills those that are still there after
  /// `grace`. None starts until the matching `reopen`, and then those that were running do too.
  void shut_down(Duration grace);
  void reopen();
  bool any_alive() const;
  /// Whether the script has left some application with no consumer running or about to.
  bool no_consumer_left() const;
  ConsumerStatus status_of(ConsumerId consumer) const;
  /// Fills in one status for each consumer.
  void report_statuses(std::span<ConsumerStatus> statuses) const;

  /// The orders that live consumers have polled and not yet dealt with.
  std::vector<PaymentId> in_progress() const;

  void add_to(sim::StateDigest& digest) const;
  void add_handler_memory_to(sim::StateDigest& digest) const;

 private:
  struct Slot;

  void add_slots();
  void start_members(std::uint32_t application);
  void create_process(Slot& slot);
  void run(Slot& slot);
  bool may_launch(const Slot& slot) const;
  void launch_if_wanted(Slot& slot);
  void launch(Slot& slot);
  void end(Slot& slot, event::ProcessChanged::To how, bool vanishes = false);
  void kill_after(Slot& slot, Duration grace);

  World& world_;
  Launcher launcher_;
  std::vector<std::unique_ptr<Slot>> slots_;
  /// Processes that have died, and whose coroutines have yet to be unwound.
  std::vector<std::unique_ptr<ConsumerProcess>> dying_;
  int shutdowns_ = 0;
  /// A consumer has stopped of its own accord, because its error policy said so.
  bool stopped_by_policy_ = false;
};

}  // namespace idemsim::harness
