// A checker decides whether a finished run shows one violation. Each is in a file of its own in
// this folder. To add one, add the violation to harness/spec/violations.hpp, and its checker below.
#pragma once

#include <array>
#include <cstdint>

#include "harness/spec/result.hpp"
#include "models/ledger/ledger.hpp"

namespace idemsim::harness {

/// What became of one order that reached the topic.
struct OrderFacts {
  PaymentId payment{};
  Fate fate{};
  /// The order ought to be acted on: it is not malformed, and its card is not declined.
  bool valid = false;
  Ledger::Account account;
  /// What the payment has had one too many of, if anything.
  std::optional<Surplus> surplus;
  /// An effect other than the charge has happened too often, or is due and has not happened.
  bool repeats_an_effect = false;
  bool lacks_an_effect = false;
};

struct RunFacts {
  Ending ending{};
  /// The orders that reached the topic.
  std::uint32_t orders = 0;
  /// The share of orders that the scenario allows to be charged more than once.
  double tolerance = 0;
  bool broke_an_invariant = false;
  bool hit_a_lua_error = false;
};

struct Checker {
  /// Whether this order shows the violation.
  bool (*is_shown_by)(const OrderFacts& order, Ending ending) = nullptr;
  /// Whether the run has the violation, given how many of its orders show it.
  bool (*is_violated)(std::uint32_t orders_showing_it, const RunFacts& run) = nullptr;
  /// Whether a report should tell the story of `later` rather than of `earlier`. If this is null,
  /// it tells that of the first order to show the violation.
  bool (*is_better_example)(const OrderFacts& later, const OrderFacts& earlier) = nullptr;
};

/// An `is_violated` for which one order is enough.
inline bool if_any_order_shows_it(std::uint32_t orders_showing_it, const RunFacts& /*run*/) {
  return orders_showing_it > 0;
}

/// An `is_shown_by` for a violation of the whole run.
inline bool by_no_order(const OrderFacts& /*order*/, Ending /*ending*/) { return false; }

Checker double_charge_checker();
Checker lost_order_checker();
Checker stall_checker();
Checker rejected_order_checker();
Checker repeated_effect_checker();
Checker missing_effect_checker();
Checker broken_invariant_checker();
Checker lua_error_checker();

/// Indexed by violation.
inline std::array<Checker, violation_count> all_checkers() {
  return std::to_array({double_charge_checker(), lost_order_checker(), stall_checker(),
                        rejected_order_checker(), repeated_effect_checker(),
                        missing_effect_checker(), broken_invariant_checker(), lua_error_checker()});
}

}  // namespace idemsim::harness
