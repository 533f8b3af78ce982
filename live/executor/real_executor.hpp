// Plays a scenario against real servers and a real consumer.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "harness/engine/executor/executor.hpp"
#include "harness/spec/result.hpp"
#include "harness/spec/scenario.hpp"
#include "live/executor/outcome.hpp"

namespace idemsim::live {

struct Plan {
  /// Starts one consumer.
  std::vector<std::string> command;
  /// How long a run may take, counted from when the group is first stable.
  Duration time_limit{};
  /// How long the consumers must have been quiet for the run to be over.
  Duration settle{};
  std::optional<Time> describe_at;
  /// Gets a line of news for the user: what is being waited for, and where the logs were kept.
  std::function<void(const std::string&)> say;
};

/// Each play starts its own servers and consumers. Every process that it starts is gone when it
/// returns or throws. Ctrl-C ends a run as inconclusive.
class RealExecutor final : public harness::Executor {
 public:
  explicit RealExecutor(Plan plan);

  harness::Capabilities capabilities() const override;
  harness::Playback play(const harness::Scenario& scenario,
                         const harness::PlayOptions& options) override;

  /// Plays the scenario in the simulator too, and returns all that `idemsim live` shows of both.
  Outcome compare(const harness::Scenario& scenario);

 private:
  Outcome play(const harness::Scenario& scenario, const harness::PlayOptions& options,
               harness::Playback& playback);

  Plan plan_;
};

}  // namespace idemsim::live
