// Plays scenarios in the simulator. A run owns all its state, so executors on different threads
// share nothing.
#pragma once

#include <exception>
#include <functional>
#include <optional>
#include <utility>

#include "harness/engine/executor/executor.hpp"
#include "harness/spec/order_snapshot.hpp"
#include "harness/spec/result.hpp"
#include "models/database/storage.hpp"
#include "models/ledger/events.hpp"

namespace idemsim::harness {

/// Ways to observe a simulated run. None of them changes what happens in it.
struct RunOptions {
  /// Gets every event of the trace.
  Trace::Listener listener;
  /// Asked every few events. If it returns true, the run ends as `Ending::interrupted`.
  std::function<bool()> interrupted;
  /// The order to make `RunResult::focus`.
  std::optional<PaymentId> follow;
  /// When to take `RunResult::snapshot`. After the run's end, the group is as the run left it.
  std::optional<Time> describe_at;
  /// Whether to jump over heartbeats and empty fetches while nothing else happens.
  bool skip_idle = true;
  /// How often to add a sample to `Metrics::series`.
  std::optional<Duration> sample_every;
  /// Called between events, with a way to look at what the servers hold.
  std::function<void(const OrderInspector&)> between_events;
};

/// An executor has given up a run, because the time limit has passed or Ctrl-C was pressed.
struct OutOfTime : std::exception {};

class SimulatedExecutor final : public Executor {
 public:
  SimulatedExecutor() = default;
  /// Once `out_of_time` returns true, each run throws OutOfTime. That is for work that has no use
  /// for a part of a run, such as telling its story.
  explicit SimulatedExecutor(std::function<bool()> out_of_time)
      : out_of_time_(std::move(out_of_time)) {}

  Playback play(const Scenario& scenario, const PlayOptions& options) override;

  /// Plays the scenario with the means of observation that only the simulator has.
  RunResult run(const Scenario& scenario, const RunOptions& options = {});
  Playback play(const Scenario& scenario, const PlayOptions& play_options,
                const RunOptions& run_options);
  const std::function<bool()>& out_of_time() const { return out_of_time_; }

 private:
  std::function<bool()> out_of_time_;
  /// Opening an SQLite database costs more than a small run, so one is emptied and used again.
  database::Storage storage_;
};

}  // namespace idemsim::harness
