// The servers of a run with no consumers, for a test to call by hand.
#pragma once

#include "harness/engine/faults/trigger_matcher.hpp"
#include "harness/engine/world/world.hpp"
#include "tests/support/play.hpp"

namespace idemsim::test {

struct BenchStage {
  explicit BenchStage(Settings settings = {})
      : scenario(
            scenario_from(R"("group": {"members": ["A", "B", "C"]},)" + batch_of(3), settings)),
        triggers(scenario.script, nullptr),
        stage(scenario, triggers, storage, nullptr) {}

  void wait(Duration duration) {
    bool over = false;
    stage.clock.after(duration, [&over] { over = true; });
    while (!over) stage.scheduler.step();
  }

  sim::Host& host(char name) {
    return stage.host(harness::host_of(static_cast<harness::ConsumerId>(name - 'A')));
  }
  std::uint32_t charges(std::uint32_t payment = 0) {
    return stage.ledger[PaymentId{payment}].charges;
  }

  harness::Scenario scenario;
  harness::Triggers triggers;
  database::Storage storage;
  harness::Stage stage;
};

}  // namespace idemsim::test
