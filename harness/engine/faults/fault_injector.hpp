// Carries out a step of the script when it fires, and keeps track of what became of each step.
#pragma once

#include <algorithm>
#include <vector>

#include "harness/engine/faults/topic_recreation.hpp"
#include "harness/engine/faults/trigger_matcher.hpp"
#include "harness/engine/world/order_producer.hpp"
#include "harness/engine/world/process_manager.hpp"
#include "harness/spec/result.hpp"

namespace idemsim::harness {

class FaultInjector {
 public:
  FaultInjector(World& world, ProcessManager& processes, OrderProducer& orders);
  FaultInjector(const FaultInjector&) = delete;
  FaultInjector& operator=(const FaultInjector&) = delete;
  virtual ~FaultInjector() = default;

  /// Takes on a step that was added to the script. It fires by itself if it has no trigger.
  void add(std::uint32_t step);
  void fire(const Firing& firing);

  bool has_unfired_step() const { return steps_fired_ < steps_.size(); }
  /// Whether the script has steps, and none of them has had any effect.
  bool had_no_effect() const {
    return !steps_.empty() && std::ranges::none_of(steps_, &StepStatus::took_effect);
  }
  /// Fills in which steps never fired, and which fired without effect.
  void account_for_steps(const TriggerMatcher& triggers, RunResult& result) const;
  std::uint32_t steps_fired() const { return steps_fired_; }
  /// The total length of the timed faults that have fired, with each step counted once.
  Duration time_in_faults() const { return time_in_faults_; }
  /// When the last step that has fired was over.
  std::optional<Time> faults_end() const { return faults_end_; }
  /// The stall deadline counts from here: the last order, the last first firing of a step, or the
  /// end of the last timed fault, whichever is latest.
  Time last_disturbance() const { return last_disturbance_; }
  /// Whether something is still to come that could end a retry loop: an order, a timed step, or the
  /// end of a fault that does not recur.
  bool recovery_to_come() const { return last_recovery_ > world_.now(); }

  void add_to(sim::StateDigest& digest) const {
    // These only go into the result.
    digest.leave_out(steps_, steps_fired_, time_in_faults_, faults_end_);
    // StateReader adds the wait for the first, which the second never exceeds.
    digest.leave_out(last_disturbance_, last_recovery_);

    if (world_.now() <= acting_until_ || recreation_.is_under_way()) digest.refuse();
  }

 protected:
  // `live` overrides these, to do them on the real servers.
  virtual void lose_data(const Step& step);
  /// Returns false, and does nothing, while the group has members.
  virtual bool reset_offsets(std::optional<Offset> to);
  /// Returns whether that had any effect.
  virtual bool crash_broker(const Step& step);
  virtual void add_a_partition() { world_.kafka.add_a_partition(kafka::TopicId::first); }
  /// As `TopicRecreation::begin`.
  virtual bool recreate_the_topic() { return recreation_.begin(); }

 private:
  struct StepStatus {
    bool fired = false;
    bool took_effect = false;
  };

  void act(const Firing& firing);
  /// Returns whether the step had any effect.
  bool apply(const Step& step, const Firing& firing, std::optional<ConsumerId> target);

  bool deploy(const Step& step);
  /// Without `to`, the offsets are removed.
  void reset_offsets_when_empty(std::optional<Offset> to);
  /// The time from the step's action until the last timer that the action starts has run out.
  Duration span_of(const Step& step, bool recurs) const;

  World& world_;
  ProcessManager& processes_;
  OrderProducer& orders_;
  TopicRecreation recreation_;
  std::vector<StepStatus> steps_;
  std::uint32_t steps_fired_ = 0;
  Duration time_in_faults_{};
  std::optional<Time> faults_end_;
  Time last_disturbance_;
  Time last_recovery_;
  /// Until then, some step has more to do than the models know of.
  Time acting_until_;
};

}  // namespace idemsim::harness
