// Names each call of a run by a trigger that matches it alone, for a search.
#pragma once

#include <vector>

#include "harness/engine/faults/fault_injector.hpp"

namespace idemsim::harness {

class FaultPointRecorder {
 public:
  FaultPointRecorder(const World& world, const ProcessManager& processes,
                     const FaultInjector& injector, const Lookout& lookout);

  void see(sim::Phase phase, const sim::CallSite& site, const sim::Process& caller);

 private:
  struct Count {
    sim::Phase phase;
    Operation operation;
    std::uint32_t matches;
  };
  using Counts = std::vector<Count>;

  static std::uint32_t count(Counts& counts, sim::Phase phase, Operation operation);

  const World& world_;
  const FaultInjector& injector_;
  const Lookout& lookout_;
  const std::function<Presence(ConsumerId)> presence_;
  std::vector<Counts> by_order_;
  std::vector<Counts> by_consumer_;
  std::optional<PaymentId> last_order_;
};

}  // namespace idemsim::harness
