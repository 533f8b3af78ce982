// Plays scenarios. A run owns all its state, so runners on different threads share nothing.
#pragma once

#include <optional>

#include "harness/result.hpp"
#include "models/database/storage.hpp"

namespace idemsim::harness {

/// None of these changes the result.
struct RunOptions {
  Trace::Listener listener;
  /// When to take `RunResult::snapshot`. After the run's end, the group is as the run left it.
  std::optional<Time> describe_at;
  bool skip_idle = true;
};

class Runner {
 public:
  RunResult run(const Scenario& scenario, const RunOptions& options = {});

 private:
  database::Storage storage_;
};

}  // namespace idemsim::harness
