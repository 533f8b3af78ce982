// What the search of a real service is asked to do, and the settings that it does that under.
#pragma once

#include <span>

#include "base/embedded.hpp"
#include "harness/campaign/shard.hpp"
#include "harness/format/scenario/scenario_file.hpp"
#include "harness/format/scenario/service_finding.hpp"
#include "harness/search/fault_set.hpp"
#include "live/executor/plan.hpp"

namespace idemsim::studies {

struct ServiceRequest {
  live::Plan plan;
  /// These change the world of the search.
  std::vector<harness::Override> settings;
  harness::FaultSet faults = harness::default_faults();
  /// 0 or 1. If empty, it is 1, and a second fault is tried in the recovery from the first.
  std::optional<std::uint32_t> max_faults;
  /// If empty, faults last as long as in a simulated search.
  Timeout longest;
  bool fail_fast = false;
  bool find_fixes = true;
  harness::Shard shard;
  /// They are found and listed, but they neither end the search early nor fail it.
  std::vector<harness::FailedCase> accepted;
};

std::span<const Embedded> search_files();

/// The scenario that every case is made from. Throws an InputError for a setting that `live` cannot
/// play.
harness::Scenario world_of(const ServiceRequest& request);
harness::ScenarioFile world_file();
}  // namespace idemsim::studies
