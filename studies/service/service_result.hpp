// What a search of a real service has found.
#pragma once

#include <map>
#include <set>

#include "harness/format/scenario/service_finding.hpp"
#include "harness/spec/fault_kind.hpp"
#include "live/executor/case_summary.hpp"
#include "studies/service/accounted_call.hpp"
#include "studies/verify/verification.hpp"

namespace idemsim::studies {

struct ServiceFinding {
  Violation violation{};
  std::string summary;
  /// Equal for two findings that one search would have taken for the same.
  std::string kind;
  /// The name of the world in which it was found.
  std::string world;
  /// The case that confirmed it: alone, and in fine steps of the clock.
  live::PlayedCase confirmation;
  /// The order whose story shows it.
  PaymentId order{};
  /// The scenario file that `live --service` replays.
  std::string scenario_text;
  /// Set if the replay needs a longer --settle than the default.
  std::optional<Duration> settle;
  /// What to play to see it again, and the harm that it is about.
  live::PlannedCase planned;
  live::Harm harm;
  /// Where the service's own code makes the call that does the harm, as in a `VerifyFinding`.
  std::string file;
  int line = 0;
  /// It has no command yet.
  std::optional<Fix> fix;
  /// Every case that it stands for, and whether --accept accepts them.
  std::vector<harness::FailedCase> cases;
  bool is_accepted = false;
};

/// What the cases have had, counting only the faults that struck as planned.
struct PlayedBound {
  harness::FaultSet faults;
  /// Every call has had its faults this many at a time: 1, or 0 if no fault was played.
  std::uint32_t most_at_once = 0;
  /// The longest outage, delay or pause.
  Duration longest{};
  /// With a gateway, a pause ends before the keys' retention. Empty if there was no pause.
  Timeout longest_pause;
  /// Each of these had a second fault, in the recovery from its first.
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

  /// The names of the first cases, which the shards of a search share out: those that fell to this
  /// search, and those that it left to others. Each shard plans from the calls that it sees itself,
  /// so one may leave a case to another that never plans it.
  std::set<std::string> own_cases;
  std::set<std::string> cases_left_to_others;

  /// The lines of the listener that no case ran, in order. Empty if that is not known.
  std::vector<SourceLine> unreached_lines;
};

struct ServiceResult {
  /// In the order in which they were found.
  std::vector<ServiceFinding> findings;
  ServiceCoverage coverage;
};

}  // namespace idemsim::studies
