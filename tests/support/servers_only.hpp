// Sets up the servers of a run without any consumers, so that a test can call them directly.
#pragma once

#include "harness/engine/faults/trigger_matcher.hpp"
#include "harness/engine/world/world.hpp"
#include "tests/support/play.hpp"

namespace idemsim::test {

struct ServersOnly {
  explicit ServersOnly(Settings settings = {})
      : scenario(
            scenario_from(R"("group": {"members": ["A", "B", "C"]},)" + batch_of(3), settings)),
        triggers(scenario.script, nullptr),
        world(scenario, triggers, storage, nullptr) {}

  void wait(Duration duration) {
    bool over = false;
    world.clock.after(duration, [&over] { over = true; });
    while (!over) world.scheduler.step();
  }

  sim::Host& host(char name) {
    return world.host(harness::host_of(static_cast<harness::ConsumerId>(name - 'A')));
  }
  std::uint32_t charges(std::uint32_t payment = 0) {
    return world.ledger[PaymentId{payment}].charges;
  }

  harness::Scenario scenario;
  harness::TriggerMatcher triggers;
  database::Storage storage;
  harness::World world;
};

}  // namespace idemsim::test
