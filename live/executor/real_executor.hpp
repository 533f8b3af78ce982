// Plays a scenario against real servers and a real consumer.
#pragma once

#include <functional>
#include <map>

#include "harness/engine/executor/executor.hpp"
#include "harness/spec/result.hpp"
#include "harness/spec/scenario.hpp"

namespace idemsim::live {

struct Plan {
  std::vector<std::string> command;
  /// From time 0.
  Duration time_limit{};
  /// How long the consumers must have been quiet for the run to be over.
  Duration settle{};
  std::optional<Time> describe_at;
  /// Told what is being waited for, and where logs were kept.
  std::function<void(const std::string&)> say;
};

/// What a simulated run and a real one are compared by.
struct Books {
  harness::RunResult result;
  /// By payment.
  std::vector<std::uint32_t> charges;
  /// Committed at the end, by partition.
  std::vector<std::optional<Offset>> offsets;

  bool agree_with(const Books& other) const {
    return result.verdict == other.result.verdict &&
           result.violations() == other.result.violations() && result.fates == other.result.fates &&
           result.metrics.at_end.dead_letters == other.result.metrics.at_end.dead_letters &&
           charges == other.charges && offsets == other.offsets;
  }
};

struct Outcome {
  Books real;
  Books simulated;
  std::vector<Trace::Entry> trace;
  /// What Kafka's own tool printed.
  std::string description;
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
