// The result of one run.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "harness/spec/metrics.hpp"
#include "harness/spec/scenario.hpp"
#include "harness/spec/violations.hpp"
#include "idemsim/verdict.hpp"
#include "models/kafka/group/group.hpp"

namespace idemsim::harness {

/// What became of an order. It is counted under the first of these that fits.
enum class Fate : std::uint8_t {
  double_charged,
  charged_once,
  parked,
  dead_lettered,
  stuck,
  lost,
  invalid,
  /// It was cancelled, or is no payment, or the scenario has no charge.
  no_charge_due,
};
inline constexpr std::size_t fate_count = index(Fate::no_charge_due) + 1;

/// Why a run ended.
enum class Ending : std::uint8_t {
  /// Every record was dealt with, and nothing was left to happen.
  drained,
  /// The group made no progress for the scenario's `deadline`.
  deadline,
  /// The budget of events was used up on a record that would have been retried for ever.
  livelock,
  /// The budget of events was used up while there was progress, or a fault had yet to end.
  budget,
  /// The caller stopped the run, as on Ctrl-C.
  interrupted,
  /// After a fault, a handler in Lua ran into a bug of its own, so the run could not go on.
  lua_error,
};

/// Whether the run was ended early, so that it proves nothing about what it did not reach.
constexpr bool was_cut_short(Ending ending) {
  return ending == Ending::budget || ending == Ending::interrupted || ending == Ending::lua_error;
}

/// Why a run does not show what it was meant to. A run with no violation is then inconclusive.
enum class Doubt : std::uint8_t {
  cut_short,
  step_unfired,
  no_valid_order,
  script_had_no_effect,
  not_understood
};

/// What a double charge has one too many of.
enum class Surplus : std::uint8_t { charge, refund, charge_after_cancellation };

struct Finding {
  Violation violation{};
  /// How many orders show the violation, the best example among them, and how often that one was
  /// charged.
  std::uint32_t orders = 0;
  std::optional<PaymentId> first;
  std::uint32_t first_charges = 0;
  /// The first few orders that show the violation. They may have gone wrong in different ways.
  std::vector<PaymentId> examples;
  /// The names of the effects or the invariants that went wrong, or the message of a Lua error.
  std::vector<std::string> subjects;
  Surplus first_surplus{};
};

/// What kafka-consumer-groups.sh --describe would learn.
struct GroupSnapshot {
  struct Row {
    Partition partition{};
    std::optional<Offset> committed;
    Offset end{};
    std::optional<ConsumerId> owner;
    kafka::MemberId member{};
  };
  kafka::GroupState state{};
  std::vector<Row> rows;
  /// As `Group::outdated_commits`. The tool does not show this.
  std::uint32_t outdated_commits = 0;
};

struct RunResult {
  Verdict verdict{};
  /// In order of violation.
  std::vector<Finding> findings;
  Ending ending{};
  /// The first that applies. It is set for a violated run too.
  std::optional<Doubt> doubt;
  /// The parts of the user's configuration that could change the verdict, and that the run lacked.
  std::vector<std::string> not_understood;

  /// The orders that reached the topic, by fate.
  std::uint32_t orders = 0;
  std::array<std::uint32_t, fate_count> fates{};
  std::uint32_t unsent = 0;
  /// Of the orders that reached the topic: those that ought to be charged, and how many of those
  /// were parked or dead-lettered, whether or not they were charged as well.
  std::uint32_t valid_orders = 0;
  std::uint32_t valid_orders_set_aside = 0;
  /// The order that best tells the run's story.
  std::optional<PaymentId> focus;
  /// The violations that this order shows, in order.
  std::vector<Violation> focus_violations;

  std::uint64_t charges = 0;
  std::uint64_t redeliveries = 0;
  std::uint32_t rebalances = 0;
  std::int64_t lag = 0;
  Metrics metrics;

  /// Positions in the script, of the steps that never fired and of those that fired without effect.
  std::vector<std::uint32_t> unfired;
  std::vector<std::uint32_t> without_effect;
  /// False if a step waited for a handler operation that the strategy never made.
  bool applicable = true;
  /// The script left no consumer running, and none about to start.
  bool no_consumer_left = false;
  Usage usage;
  /// With `PlayOptions::record_lines`: for each token of a Lua handler, whether it ran.
  std::vector<bool> lines_reached;
  /// With `PlayOptions::record_behaviour`: a hash of each sequence of calls that a handler made,
  /// and of each state that it left a row or a key in. They are in order of value.
  std::vector<std::uint64_t> behaviour;
  /// If the run had a listener: the line of the last call or return of a Lua handler.
  int last_handler_line = 0;

  Duration simulated{};
  /// How much of that time was jumped over in retry loops, which only a search asks for. If any
  /// was, the counts of deliveries are estimates.
  Duration skipped{};
  std::uint64_t events = 0;
  /// Idle heartbeats, empty fetches and unchanged auto-commits that were played and not skipped.
  std::uint64_t idle_events = 0;
  std::uint64_t trace_hash = 0;
  std::optional<GroupSnapshot> snapshot;

  /// A violation still stands, but a run that lacked a part of the configuration is never safe.
  void note_not_understood(const std::vector<std::string>& parts) {
    not_understood = parts;
    if (parts.empty()) return;
    if (!doubt) doubt = Doubt::not_understood;
    verdict = std::max(verdict, Verdict::inconclusive);
  }

  std::uint32_t count(Fate fate) const { return fates[index(fate)]; }
  /// Null if the run does not show it.
  const Finding* find(Violation violation) const {
    const auto found = std::ranges::find(findings, violation, &Finding::violation);
    return found == findings.end() ? nullptr : &*found;
  }
  std::vector<Violation> violations() const {
    std::vector<Violation> all;
    all.reserve(findings.size());
    for (const Finding& finding : findings) all.push_back(finding.violation);
    return all;
  }
};

}  // namespace idemsim::harness
