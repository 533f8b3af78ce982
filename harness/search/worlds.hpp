// The worlds that `verify` searches, in the simulator and on real servers. Each is one file in
// worlds/: a scenario whose description says why it is there, with the further keys "needs",
// "covered_by" and "passes".
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/embedded.hpp"
#include "harness/format/scenario/scenario_file.hpp"
#include "harness/spec/fault_kind.hpp"
#include "harness/spec/scenario.hpp"

namespace idemsim::harness {

/// One search of a world. The keys in the file are named in the comments.
struct WorldPass {
  /// "turn": the passes of all the worlds are played in this order, the likeliest to fail first.
  int turn = 0;
  /// "faults", as for --faults, or "none". It narrows what the user has chosen. By default it lacks
  /// only outages of Kafka, which are costly to play, and which reach a handler as a redelivery.
  FaultSet faults = all_faults_but_kafka_outages();
  /// "long": it has the faults of over ten minutes, in place of the shorter ones.
  bool has_long_faults = false;
  /// "several_faults": a run may have as many faults as --max-faults says, and not just one.
  bool has_several_faults = false;
  /// "longest"
  Duration longest = Duration::max();
  /// "parts": how many work units it is cut into.
  std::uint32_t parts = 1;

  static FaultSet all_faults_but_kafka_outages();
};

struct SearchWorld {
  /// What must be true of a handler or a service for the world to make sense.
  enum class Needs : std::uint8_t { nothing, gateway_charge, second_payments, cancellations };

  /// Without those keys.
  ScenarioFile file;
  /// The file as it reads with nobody's handler or settings.
  Scenario scenario;
  Needs needs = Needs::nothing;
  /// The name of a world that shows the same bugs in a real service, where a case costs far more.
  std::string covered_by;
  std::vector<WorldPass> passes;

  const std::string& name() const { return file.source(); }
  /// The first sentence of its description.
  std::string summary() const;
  /// A world's own step is a fault too, so the world is left out if the user has ruled that out.
  bool has_only(const FaultSet& chosen) const;
};

/// In the order of their first turns.
const std::vector<SearchWorld>& all_worlds();
const SearchWorld& world_named(std::string_view name);

std::span<const Embedded> world_files();

}  // namespace idemsim::harness
