// Plays a scenario against real servers and a real consumer.
#pragma once

#include <set>
#include <span>

#include "live/executor/outcome.hpp"
#include "live/executor/plan.hpp"

namespace idemsim::live {

class RealWorld;

/// How long to wait for a consumer that behaves as the scenario's settings say.
Patience patience_for(const RealWorld& real, const harness::Scenario& scenario,
                      const std::set<Service>& stores, Duration settle);

/// A saved scenario, to which the service file has been applied.
struct Replay {
  std::string source;
  harness::Scenario scenario;
  /// In place of `Plan::settle`.
  Duration settle{};
};

/// Each play starts its own servers and consumers. Every process that it starts is gone when it
/// returns or throws. Ctrl-C ends a run as inconclusive.
class ScenarioPlayer {
 public:
  explicit ScenarioPlayer(Plan plan) : plan_(std::move(plan)) {}

  /// Returns all that `idemsim live` shows. The simulator plays the scenario too, and its result is
  /// kept if the scenario's strategy `describes_the_service`.
  Outcome compare(const harness::Scenario& scenario, bool describes_the_service);
  /// Plays each on one start of the servers, so they must differ only in their orders and scripts.
  /// The servers start again only after a script that changes the topic.
  /// After Ctrl-C, this and every later call give the remaining ones as interrupted.
  std::vector<harness::RunResult> replay(std::span<const Replay> replays);

 private:
  std::vector<harness::RunResult> replay_in_one_session(std::span<const Replay> replays);

  Plan plan_;
  bool was_signalled_ = false;
};

}  // namespace idemsim::live
