// Plays scenarios. A run owns all its state, so runners on different threads share nothing.
#pragma once

#include <optional>

#include "harness/spec/fault_point.hpp"
#include "harness/spec/order_snapshot.hpp"
#include "harness/spec/result.hpp"
#include "models/database/storage.hpp"

namespace idemsim::harness {

/// None of these changes what happens in the run.
struct RunOptions {
  Trace::Listener listener;
  Lookout lookout;
  /// Asked every few thousand events.
  std::function<bool()> interrupted;
  /// The order to make `RunResult::focus`.
  std::optional<PaymentId> follow;
  /// When to take `RunResult::snapshot`. After the run's end, the group is as the run left it.
  std::optional<Time> describe_at;
  bool skip_idle = true;
  /// How often to add to `Metrics::series`.
  std::optional<Duration> sample_every;
  /// Called between events.
  std::function<void(const OrderInspector&)> onlooker;
};

class SimulatedExecutor {
 public:
  RunResult run(const Scenario& scenario, const RunOptions& options = {});

 private:
  database::Storage storage_;
};

}  // namespace idemsim::harness
