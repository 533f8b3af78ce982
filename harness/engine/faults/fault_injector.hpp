// Carries out the script's actions.
#pragma once

#include <vector>

#include "harness/engine/faults/trigger_matcher.hpp"
#include "harness/engine/world/order_producer.hpp"
#include "harness/engine/world/process_manager.hpp"
#include "harness/spec/result.hpp"

namespace idemsim::harness {

class FaultInjector {
 public:
  struct Tally {
    bool fired = false;
    bool took_effect = false;
  };

  FaultInjector(World& world, ProcessManager& processes, OrderProducer& orders);
  FaultInjector(const FaultInjector&) = delete;
  FaultInjector& operator=(const FaultInjector&) = delete;
  virtual ~FaultInjector() = default;

  void fire(const Firing& firing);

  /// By step.
  const std::vector<Tally>& tallies() const { return tallies_; }
  bool has_unfired_step() const { return steps_fired_ < tallies_.size(); }
  /// Fills in what became of the script.
  void account_for_steps(const TriggerMatcher& triggers, RunResult& result) const;
  std::uint32_t steps_fired() const { return steps_fired_; }
  /// The lengths of the timed faults that have fired, each step counted once.
  Duration time_in_faults() const { return time_in_faults_; }
  /// When the last step that has fired was over.
  std::optional<Time> faults_end() const { return faults_end_; }
  /// The latest of the last order, a step's first firing, and the end of a timed fault.
  Time last_disturbance() const { return last_disturbance_; }
  /// Whether an order, a timed step or the end of a fault that does not recur is still ahead.
  bool recovery_to_come() const { return last_recovery_ > world_.now(); }

 protected:
  virtual void lose_data(const Step& step);
  /// False while the group has members.
  virtual bool reset_offsets(std::optional<Offset> to);

 private:
  void act(const Firing& firing);
  bool apply(const Step& step, const Firing& firing, std::optional<ConsumerId> target);

  bool deploy(const Step& step);
  /// Without `to`, the offsets are removed.
  void reset_offsets_when_empty(std::optional<Offset> to);
  /// From its action to the end of all that it causes by a timer.
  Duration span_of(const Step& step, bool recurs) const;

  World& world_;
  ProcessManager& processes_;
  OrderProducer& orders_;
  std::vector<Tally> tallies_;
  std::uint32_t steps_fired_ = 0;
  Duration time_in_faults_{};
  std::optional<Time> faults_end_;
  Time last_disturbance_;
  Time last_recovery_;
};

}  // namespace idemsim::harness
