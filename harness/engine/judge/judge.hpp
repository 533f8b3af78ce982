// Works out each order's fate from plain facts, and asks the checkers for a verdict. The facts may
// come from the simulator or from real servers.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "harness/spec/result.hpp"
#include "harness/spec/scenario.hpp"
#include "models/ledger/ledger.hpp"

namespace idemsim::harness {

/// What the judge needs to know of how the run ended.
struct EndOfRun {
  Ending ending{};
  /// A step of the script never fired.
  bool step_unfired = false;
  /// The script has steps, and none of them had any effect.
  bool script_had_no_effect = false;
  /// The orders that a running consumer has polled and not yet finished with.
  std::vector<PaymentId> in_progress;
  /// The order to make `RunResult::focus`. If empty, the judge picks the most telling one.
  std::optional<PaymentId> follow;
  std::vector<std::string> broken_invariants;
  /// The message of the Lua error that ended the run, or the check of its invariants.
  std::optional<std::string> lua_error;
};

/// How far an order's records have come. If it has several, the last of these that fits one counts.
enum class RecordState : std::uint8_t { never_arrived, passed_by_the_group, still_to_come };

/// A run that was cut short proves no loss. A drained group has read past every record, whatever it
/// has committed.
inline RecordState state_of_a_record(bool is_committed, Ending ending) {
  const bool is_passed = !was_cut_short(ending) && (is_committed || ending == Ending::drained);
  return is_passed ? RecordState::passed_by_the_group : RecordState::still_to_come;
}

/// What had become of the orders when a run ended.
struct Facts {
  /// The names of the effects, other than the charge, that an order has had too often or too
  /// seldom.
  struct WrongEffects {
    std::vector<std::string> repeated;
    std::vector<std::string> missing;
  };

  const Scenario& scenario;
  /// Both are indexed by order.
  std::span<const Ledger::Account> accounts;
  std::vector<RecordState> records;
  std::map<PaymentId, WrongEffects> wrong_effects;
  /// An order with no charge is not lost, as for a charge that is at-most-once.
  bool charge_is_optional = false;
};

/// Fills in the parts of the result that follow from the orders' fates.
RunResult judge(const Facts& facts, const EndOfRun& end);

}  // namespace idemsim::harness
