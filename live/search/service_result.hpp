// What a search of a real service has found.
#pragma once

#include <map>
#include <set>

#include "harness/spec/fault_kind.hpp"
#include "live/executor/case.hpp"
#include "live/search/accounted_call.hpp"

namespace idemsim::live {

struct ServiceFinding {
  Violation violation{};
  std::string summary;
  /// The name of the world in which it was found.
  std::string world;
  /// The case that confirmed it: alone, and with no shortcut.
  PlayedCase confirmation;
  /// The order whose story shows it.
  PaymentId order{};
  /// The scenario file that `live --service` replays.
  std::string scenario_text;
  /// Set if the replay needs a longer --settle than the default.
  std::optional<Duration> settle;
};

/// What the cases have had, counting only the faults that struck as planned.
struct PlayedBound {
  harness::FaultSet faults;
  /// Every call has had its faults this many at a time: 1, or 0 if no fault was played.
  std::uint32_t most_at_once = 0;
  /// The longest outage, delay or pause.
  Duration longest{};
  /// Each of these had a second fault, at a call that only its first led to.
  std::uint64_t cases_with_two_faults = 0;
};

/// What a search has played, and what it has not.
struct ServiceCoverage {
  ChargeKind charge{};
  /// Besides the `calls` that are not covered.
  std::vector<std::string> not_covered;
  std::vector<std::string> assumptions;
  /// The single faults that get an order parked or dead-lettered, as "fail before charge".
  std::set<std::string> parked_by;
  /// How many cases were played, by the name of their world.
  std::map<std::string, std::uint64_t> cases;
  PlayedBound bound;
  /// False for --max-faults 0, which only tries whether the service works.
  bool was_asked_for_faults = true;
  std::vector<AccountedCall> calls;
  /// Ctrl-C or the time limit cut the search short.
  bool interrupted = false;
};

struct ServiceResult {
  /// In the order in which they were found.
  std::vector<ServiceFinding> findings;
  ServiceCoverage coverage;
};

}  // namespace idemsim::live
