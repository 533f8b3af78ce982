// The results of trials. A trial is one cell of a comparison, or one point of a sweep.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "harness/search/search.hpp"
#include "studies/story.hpp"
#include "studies/trials/figures.hpp"

namespace idemsim::studies {

struct TrialLabel {
  /// Only in a sweep: the value of each varied setting.
  std::vector<std::string> values;
  std::string scenario;
  std::string strategy;
  ChargeKind charge{};
};

/// The verdict of several runs taken together.
struct Outcome {
  Verdict verdict{};
  std::vector<Violation> violations;
  /// False if no record was delivered twice, so that the deduplication was never tested.
  bool exercised = true;
  /// False if the script waited for a call that the strategy never makes.
  bool applicable = true;
  /// In some run, a valid order was parked or dead-lettered.
  bool parks = false;

  bool only_parks() const { return verdict == Verdict::safe && parks; }
};

/// What is kept of every run.
struct RunSummary {
  std::uint64_t seed = 0;
  Verdict verdict{};
  std::vector<Violation> violations;
  /// In the order of `figures()`.
  std::vector<double> figures;
};

RunSummary summary_of(std::uint64_t seed, const harness::RunResult& result);

struct LabelledRuns {
  TrialLabel label;
  std::vector<RunSummary> runs;
};

struct LagSample {
  std::chrono::milliseconds at{};
  std::int64_t lag = 0;
};

/// The first run with the worst verdict, which stands for all the seeds in a report.
struct WorstRun {
  TrialLabel label;
  /// This covers all the seeds. The members below describe the one run.
  Outcome outcome;
  std::uint64_t seed = 0;
  /// The verdict in one sentence.
  std::string summary;
  /// The command that repeats the run.
  std::string command;
  /// Only for TrialKind::lag.
  std::vector<LagSample> lag;
  harness::Metrics metrics;
  /// Only for TrialKind::story.
  std::optional<reports::Diagram> diagram;
  std::optional<CheckedFix> fix;
};

/// Some of a trial's seeds. The violations are listed in `runs`, and not in `outcome`.
struct SeedRuns : WorstRun {
  std::vector<RunSummary> runs;
};

/// All of a trial's seeds.
struct TrialResult : WorstRun {
  std::uint64_t violated_runs = 0;
  Spreads spreads;
};

struct FaultExample {
  /// Such as "a fault crashes the consumer after charge".
  std::string fault;
  /// The flag that adds it to `CrashWindowMap::run_command`.
  std::string flag;
  /// Only for a run with a violation.
  std::optional<reports::Diagram> diagram;
};

/// What each single fault does at one step of the handler or the client.
struct CrashWindowRow {
  /// Such as "after db-insert".
  std::string step;
  /// Only the faults that were tried at this step.
  std::map<harness::Action, Outcome> faults;
  /// In a comparison: the simplest run of each fault that shows its outcome.
  std::map<harness::Action, FaultExample> examples;
};

std::vector<CrashWindowRow> rows_of(std::span<const harness::CrashWindow> windows);
std::vector<Violation> violations_in(const harness::ViolationSet& set);

/// The result of searching one strategy with every single fault.
struct CrashWindowMap {
  TrialLabel label;
  Outcome outcome;
  std::uint64_t runs = 0;
  std::vector<CrashWindowRow> rows;
  /// The command that repeats the search.
  std::string command;
  /// The command that plays the scenario with no fault.
  std::string run_command;
  /// The retry policy and the timeouts that the search ran with, as clauses.
  std::vector<std::string> settings;
};

/// What `verify` says of one strategy. It stops at the first violation.
struct VerifiedStrategy {
  TrialLabel label;
  Verdict verdict{};
  /// The verdict with its bound or, if that is "violated", the finding.
  std::string summary;
  /// Empty for a handler that has no file of its own.
  std::string command;
  /// As for a crash-window map.
  std::vector<std::string> settings;
  /// As `Verification::depends_on`.
  std::vector<std::string> depends_on;
  /// As `Verification::parked_by`.
  std::vector<std::string> parked_by;
  bool default_policy_loses_an_order = false;
};

/// The result of one work unit, which is what threads and shards share out and a store keeps.
using TrialUnit = std::variant<SeedRuns, CrashWindowMap, VerifiedStrategy>;

/// Joins the units of one trial, which are all SeedRuns, in the order of their seeds.
TrialResult combine_seeds(std::vector<TrialUnit> units);

}  // namespace idemsim::studies
