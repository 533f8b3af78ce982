// Turns each call of a run into a fault point, with a trigger that matches that call alone. It
// offers the point to the hook, and lists the points for `Playback`.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "harness/engine/executor/executor.hpp"
#include "harness/engine/faults/fault_injector.hpp"
#include "harness/engine/faults/fault_point_list.hpp"

namespace idemsim::harness {

class FaultPointRecorder {
 public:
  /// Whether a run with these options needs a recorder at all.
  static bool is_needed_for(const PlayOptions& options) {
    return options.hook || options.record_points_from;
  }

  /// From now on it observes the calls that pass `triggers`. The hook's steps go to the end of
  /// `script`, which is the run's own.
  FaultPointRecorder(const World& world, const ProcessManager& processes,
                     const FaultInjector& injector, TriggerMatcher& triggers,
                     std::vector<Step>& script, const PlayOptions& options);
  FaultPointRecorder(const FaultPointRecorder&) = delete;
  FaultPointRecorder& operator=(const FaultPointRecorder&) = delete;
  ~FaultPointRecorder() = default;

  /// From now on, each recorded point gets its state from `reader`.
  using ReadState = std::function<std::optional<RunState>(const FaultPoint&)>;
  void read_states_with(ReadState reader) { read_state_ = std::move(reader); }

  /// Fills in the points and the added steps, once the run is over.
  void finish(Playback& playback);

 private:
  struct CallCount {
    sim::Phase phase;
    Operation operation;
    std::uint32_t calls;
  };
  using CallCounts = std::vector<CallCount>;

  /// Counts one more call, and returns how many there have been.
  static std::uint32_t count(CallCounts& counts, sim::Phase phase, Operation operation);
  /// Empty for a call that no trigger can single out.
  std::optional<Trigger> trigger_for(sim::Phase phase, const sim::CallSite& site,
                                     ConsumerId caller);
  std::uint64_t situation_at(sim::Phase phase, const sim::CallSite& site) const;
  void observe(sim::Phase phase, const sim::CallSite& site, const sim::Process& caller);

  const World& world_;
  const ProcessManager& processes_;
  const FaultInjector& injector_;
  std::vector<Step>& script_;
  const PlayOptions& options_;
  ReadState read_state_;
  std::vector<CallCounts> by_order_;
  std::vector<CallCounts> by_consumer_;
  std::optional<PaymentId> last_order_;
  std::uint64_t points_passed_ = 0;
  /// The current point. It is a member so that its vector is allocated only once.
  FaultPoint point_;
  FaultPointList list_;
};

}  // namespace idemsim::harness
