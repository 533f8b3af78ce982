// What `verify` is asked, and what it answers.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/journal.hpp"
#include "base/source_line.hpp"
#include "harness/format/settings/overrides.hpp"
#include "harness/search/fault_set.hpp"
#include "harness/search/search_unit.hpp"
#include "harness/spec/diagnosis.hpp"
#include "harness/spec/names.hpp"
#include "studies/explore.hpp"
#include "studies/verify/effort.hpp"

namespace idemsim::studies {

enum class Cause : std::uint8_t {
  handler,
  /// The failure disappears under the recommended settings.
  settings,
  /// The failure disappears if the gateway and Kafka never forget anything, and the same faults
  /// defeat the shipped handler too.
  limit,
};

/// A failure that a saved finding shows with the handler as it is now, and that the user accepts.
struct AcceptedFailure {
  Violation violation{};
  harness::Diagnosis diagnosis;
  Cause cause{};
  harness::Complexity complexity;
};

/// Everything that defines a verification. A store keeps it, so that `merge` can finish the work.
struct VerifyRequest {
  /// As --strategy takes it: a recipe's name, or a Lua file that `with_handler_read` has read.
  harness::Value strategy;
  /// A handler in C++, which takes the place of `strategy`. It cannot be stored.
  std::optional<harness::Strategy> own_handler;
  /// The settings of --config, followed by those of --set.
  std::vector<harness::Override> settings;
  /// As `Import::not_understood`, for --config. The verdict cannot be safe unless this is empty.
  std::vector<std::string> not_understood;
  /// Whether some of `settings` are the real application's, from --config.
  bool has_config = false;
  /// Each flag that affects the result, such as "--set charge=database", quoted for a shell. They
  /// go into the commands that a report prints.
  std::vector<std::string> flags;

  harness::FaultSet faults = harness::default_faults();
  /// If empty, every single fault is played, and `effort` says how many more a run may have.
  std::optional<std::uint32_t> max_faults;
  std::optional<Duration> longest;
  /// Stop at the first finding that is not a limit.
  bool fail_fast = false;
  bool find_fixes = true;
  /// As `SearchPlan::plain`.
  bool plain = false;
  /// The scenario file that `strategy` and the first of `settings` were taken from, if any.
  std::string scenario_path;
  Effort effort = Effort::normal;
  /// They are found and listed, but they neither end the search early nor fail it.
  std::vector<AcceptedFailure> accepted;
};

struct VerifyProgress {
  /// Such as "Searching" or "Checking a fix".
  std::string_view stage;
  /// The work units of that stage.
  std::uint64_t done = 0;
  std::uint64_t total = 0;
};

struct VerifyUnit;
struct Verification;

/// None of these changes what a verification that runs to its end finds.
struct VerifyControl {
  unsigned jobs = 1;
  /// Once this returns true, no further run is searched, and nothing more is shrunk or tried as a
  /// fix. It is called on every thread, and so is `out_of_time`.
  std::function<bool()> interrupted;
  /// This returns true a little later. Until then, the failures that are known get their stories.
  std::function<bool()> out_of_time;
  std::function<void(const VerifyProgress&)> progress;
  /// Gets each violation that is no limit, with the handler's line or zero, whenever the main
  /// search comes upon it. It is not shrunk yet.
  std::function<void(Violation, int)> on_violation;
  /// Gets the verdict and the findings before the search for a fix, which may take longer.
  std::function<void(const Verification&)> before_fixes;
  /// If set, it shards and records the main search. What follows from that search, such as
  /// shrinking and looking for a fix, is done by the process that has all of its units.
  Journal<VerifyUnit>* journal = nullptr;
};

struct Fix {
  /// One or two sentences.
  std::string description;
  /// The name of a shipped handler to use instead, or empty.
  std::string handler;
  /// Each as KEY=VALUE.
  std::vector<std::string> settings;
  /// The command that verifies again with the change.
  std::string command;
  /// What to write in the real application, and the call of `settings` that says so in a Lua
  /// handler. Either may be empty.
  std::string java;
  std::string lua;
  /// Normally the whole verification was run again with the change, and came out safe. A partial
  /// fix was only seen to remove the findings that the settings cause.
  bool is_partial = false;
  /// If the fix edits the user's Lua handler: the whole new file, and the change as a unified diff.
  std::string source;
  std::string diff;
  /// Only for a real service, whose code idemsim cannot change: whether the finding was gone when a
  /// proxy made the change, and the sentences that say what was or was not tried.
  std::optional<bool> is_checked;
  std::string evidence;

  friend bool operator==(const Fix&, const Fix&) = default;
};

struct VerifyFinding {
  Violation violation{};
  Cause cause{};
  std::string summary;
  /// What causes it, and the change with which that was tested. It may be empty.
  std::string reason;
  /// The position of an earlier finding, if this one is only another way to the same bug.
  std::optional<std::size_t> same_cause_as;
  /// The effect or the invariant that it is about, if any.
  std::string subject;
  /// The line of the Lua handler that causes it, or zero.
  int line = 0;
  /// The application whose handler that line is in.
  std::uint32_t application = 0;
  /// The name of the world in which it was found.
  std::string world;
  /// The shrunk scenario, its result and its file. If the time ran out first, the scenario is not
  /// shrunk, and the result may be empty.
  Counterexample counterexample;
  std::optional<Fix> fix;
  bool is_accepted = false;
};

struct SearchedWorld {
  std::string name;
  std::string description;
  std::uint64_t runs = 0;
};

/// Faults that were played to their end in some worlds.
struct PlayedFaults {
  std::vector<std::string> worlds;
  /// As --faults names them.
  std::vector<std::string> faults;
  /// The most in one run.
  std::uint32_t max_faults = 0;
  Duration longest{};
};

/// The runs that were chosen by what the handler does. They are no exhaustive search of a bound.
struct GuidedRuns {
  std::uint64_t runs = 0;
  /// The most in one run.
  std::uint32_t max_faults = 0;
  /// The runs that were planned, and for which the budget was too small.
  std::uint64_t left_out = 0;
};

struct Verification {
  /// The handler's name.
  std::string handler;
  ChargeKind charge{};
  Verdict verdict{};
  /// The verdict in a sentence or two, which for SAFE states the bound and the shortest limit.
  std::string summary;
  /// Those of the findings that are not limits, in order of violation.
  std::vector<Violation> violations;
  /// In the order of `findings_from`.
  std::vector<VerifyFinding> findings;

  /// Everything within the bound was played. If not, `not_covered` says what was not.
  bool complete = false;
  std::vector<std::string> not_covered;
  /// What the verdict holds for. A fault that is long enough to be a limit is not in it.
  std::vector<PlayedFaults> bound;
  /// Empty for a real service.
  std::optional<Effort> effort;
  std::optional<GuidedRuns> recoveries;
  std::optional<GuidedRuns> generated;
  /// The bound, and what is taken for granted. Each is a clause with no full stop.
  std::vector<std::string> assumptions;
  /// For a safe handler: what it states about the application's libraries, and would fail without.
  std::vector<std::string> depends_on;
  /// For a safe handler that has an error policy: whether Spring's default error handler, which
  /// skips a record after ten attempts, would lose an order.
  std::optional<bool> default_policy_loses_an_order;
  /// The single faults that get a valid order parked or dead-lettered, as "fail before charge".
  std::vector<std::string> parked_by;
  /// The lines of a Lua handler, or of a JVM service's listener, that no run reached, in order.
  std::vector<SourceLine> unreached_lines;
  /// Why the search for a fix did not come to its end, as a sentence. Empty if it did.
  std::string fix_search_ended;

  std::vector<SearchedWorld> worlds;
  std::uint64_t runs = 0;
  /// A real service was searched on real servers, so another search may differ.
  bool on_real_servers = false;
  /// This process played only its shard of the main search.
  bool is_one_shard = false;
  /// Ctrl-C or the time limit cut the main search short.
  bool interrupted = false;

  /// There are violations, and --accept has accepted each of them.
  bool is_accepted = false;

  /// The verdict as a release is gated on it, which is apart from the accepted findings.
  Verdict verdict_on_the_rest() const {
    if (!is_accepted) return verdict;
    return complete ? Verdict::safe : Verdict::inconclusive;
  }

  /// Sets `complete` and `verdict` from `not_covered` and `violations`. `did_what_was_asked` is
  /// false if faults were asked for and none struck.
  void decide(bool did_what_was_asked) {
    complete = not_covered.empty();
    verdict = complete && did_what_was_asked ? Verdict::safe : Verdict::inconclusive;
    if (!violations.empty()) verdict = Verdict::violated;
  }
};

}  // namespace idemsim::studies

template <>
inline constexpr auto idemsim::harness::names<idemsim::studies::Cause> =
    idemsim::harness::spellings("handler", "settings", "limit");
