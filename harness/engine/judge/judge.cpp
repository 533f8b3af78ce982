#include "harness/engine/judge/judge.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>
#include <vector>

#include "harness/engine/judge/checker.hpp"

namespace idemsim::harness {
namespace {

// Which payments a person is going to look at, because the payment or a cancellation of it is
// parked or dead-lettered. Nothing counts as missing for such an order. It is indexed by payment.
using SetAside = std::vector<bool>;

SetAside orders_set_aside(const Facts& facts) {
  const Workload& workload = facts.scenario.workload;
  SetAside set_aside(workload.size());
  for (std::uint32_t number = 0; number < workload.size(); ++number) {
    const Ledger::Account& account = facts.accounts[number];
    if (!account.parked && account.dead_letters == 0) continue;
    const PaymentId record{number};
    set_aside[number] = true;
    // Nobody can tell which order a malformed record is about.
    if (workload.is_a_cancellation(record) && !workload.malformed(record))
      set_aside[index(workload.payment_of(record))] = true;
  }
  return set_aside;
}

// Whether the record still needs its charge or, if it is a cancellation, its refund.
bool is_owed_something(const Facts& facts, PaymentId record, const SetAside& set_aside) {
  const Scenario& scenario = facts.scenario;
  const PaymentId payment = scenario.workload.payment_of(record);
  if (set_aside[index(payment)]) return false;
  const Ledger::Account& paid = facts.accounts[index(payment)];
  if (!scenario.workload.is_a_cancellation(record))
    return scenario.is_to_be_charged(record) && !paid.cancelled && !facts.charge_is_optional;
  return scenario.charge == ChargeKind::gateway && scenario.is_valid(record) && paid.charges > 0 &&
         paid.refunds == 0 && !paid.charged_since_cancellation;
}

Fate fate_of(const Facts& facts, PaymentId payment, RecordState state, const SetAside& set_aside) {
  const Ledger::Account& account = facts.accounts[index(payment)];
  if (account.charges > 1) return Fate::double_charged;
  if (account.charges == 1) return Fate::charged_once;
  if (account.parked) return Fate::parked;
  if (account.dead_letters > 0) return Fate::dead_lettered;
  if (state == RecordState::still_to_come) return Fate::stuck;
  if (is_owed_something(facts, payment, set_aside)) return Fate::lost;
  return facts.scenario.is_valid(payment) ? Fate::no_charge_due : Fate::invalid;
}

// A cancellation whose payment is not in the workload has no charge to be judged against.
std::optional<Surplus> surplus_of(const Facts& facts, PaymentId payment) {
  const Ledger::Account& account = facts.accounts[index(payment)];
  if (account.charges > 1) return Surplus::charge;
  if (!facts.scenario.workload.is_a_payment(payment)) return std::nullopt;
  if (account.refunded_too_often) return Surplus::refund;
  if (account.charged_since_cancellation && account.refunds < account.charges && !account.parked)
    return Surplus::charge_after_cancellation;
  return std::nullopt;
}

// The names of the order's effects that show this violation, which is about too many or too few.
std::span<const std::string> wrong_effects(const Facts& facts, PaymentId payment,
                                           Violation violation) {
  const auto wrong = facts.wrong_effects.find(payment);
  if (wrong == facts.wrong_effects.end()) return {};
  if (violation == Violation::repeated_effect) return wrong->second.repeated;
  if (violation == Violation::missing_effect) return wrong->second.missing;
  return {};
}

OrderFacts facts_of(const Facts& facts, PaymentId payment, const SetAside& set_aside) {
  const RecordState state = facts.records[index(payment)];
  const Ledger::Account& account = facts.accounts[index(payment)];
  const bool needs_its_effects = state == RecordState::passed_by_the_group &&
                                 facts.scenario.workload.is_a_payment(payment) &&
                                 !account.cancelled && !set_aside[index(payment)];
  return {.payment = payment,
          .fate = fate_of(facts, payment, state, set_aside),
          .valid = facts.scenario.is_valid(payment),
          .account = account,
          .surplus = surplus_of(facts, payment),
          .repeats_an_effect = !wrong_effects(facts, payment, Violation::repeated_effect).empty(),
          .lacks_an_effect = needs_its_effects &&
                             !wrong_effects(facts, payment, Violation::missing_effect).empty()};
}

// The orders that show one violation.
struct Evidence {
  std::uint32_t orders = 0;
  std::optional<OrderFacts> example;
  std::vector<PaymentId> first_few;

  void add(const OrderFacts& order, const Checker& checker) {
    constexpr std::uint32_t most_examples = 8;
    if (++orders <= most_examples) first_few.push_back(order.payment);
    if (!example || (checker.is_better_example && checker.is_better_example(order, *example)))
      example = order;
  }

  Finding finding(Violation violation, const Facts& facts, const EndOfRun& end) const {
    if (violation == Violation::broken_invariant)
      return {.violation = violation, .subjects = end.broken_invariants};
    if (violation == Violation::lua_error)
      return {.violation = violation, .subjects = {*end.lua_error}};
    if (!example) return {.violation = violation};
    std::vector<std::string> subjects;
    for (const PaymentId order : first_few) {
      for (const std::string& name : wrong_effects(facts, order, violation)) {
        if (std::ranges::count(subjects, name) == 0) subjects.push_back(name);
      }
    }
    return {.violation = violation,
            .orders = orders,
            .first = example->payment,
            .first_charges = example->account.charges,
            .examples = first_few,
            .subjects = std::move(subjects),
            .first_surplus = example->surplus.value_or(Surplus::charge)};
  }
};

// With no violation to show, a report tells the story of the order that had the most trouble.
std::pair<bool, std::uint32_t> trouble_of(const OrderFacts& order) {
  return {order.fate != Fate::charged_once && order.fate != Fate::no_charge_due,
          order.account.attempts};
}

std::optional<Doubt> doubt_about(const EndOfRun& end, std::uint32_t valid_orders) {
  if (was_cut_short(end.ending)) return Doubt::cut_short;
  if (end.step_unfired) return Doubt::step_unfired;
  if (valid_orders == 0) return Doubt::no_valid_order;
  if (end.script_had_no_effect) return Doubt::script_had_no_effect;
  return std::nullopt;
}

}  // namespace

RunResult judge(const Facts& facts, const EndOfRun& end) {
  const std::vector<RecordState>& states = facts.records;
  RunResult result{.ending = end.ending};
  const auto checkers = all_checkers();
  const SetAside set_aside = orders_set_aside(facts);
  std::array<Evidence, violation_count> evidence;
  std::pair<bool, std::uint32_t> most_trouble;

  for (std::uint32_t number = 0; number < states.size(); ++number) {
    if (states[number] == RecordState::never_arrived) {
      ++result.unsent;
      continue;
    }
    const OrderFacts order = facts_of(facts, PaymentId{number}, set_aside);
    ++result.orders;
    ++result.fates.at(index(order.fate));
    if (order.valid) {
      ++result.valid_orders;
      if (order.account.parked || order.account.dead_letters > 0) ++result.valid_orders_set_aside;
    }
    result.charges += order.account.charges;
    const auto first_deliveries =
        static_cast<std::uint32_t>(std::max(std::popcount(order.account.applications), 1));
    result.redeliveries += std::max(order.account.deliveries, first_deliveries) - first_deliveries;
    if (!result.focus || trouble_of(order) > most_trouble) {
      result.focus = order.payment;
      most_trouble = trouble_of(order);
    }
    for (std::size_t violation = 0; violation < violation_count; ++violation) {
      const Checker& checker = checkers.at(violation);
      if (checker.is_shown_by(order, end.ending)) evidence.at(violation).add(order, checker);
    }
  }

  const RunFacts run{end.ending, result.orders, facts.scenario.tolerance,
                     !end.broken_invariants.empty(), end.lua_error.has_value()};
  for (std::size_t violation = 0; violation < violation_count; ++violation) {
    if (checkers.at(violation).is_violated(evidence.at(violation).orders, run))
      result.findings.push_back(
          evidence.at(violation).finding(static_cast<Violation>(violation), facts, end));
  }
  result.doubt = doubt_about(end, result.valid_orders);
  if (!result.findings.empty()) {
    result.verdict = Verdict::violated;
    if (result.findings.front().first) result.focus = result.findings.front().first;
  } else if (result.doubt) {
    result.verdict = Verdict::inconclusive;
  }

  if (end.follow) result.focus = end.follow;
  if (result.focus && states[index(*result.focus)] != RecordState::never_arrived) {
    const OrderFacts focus = facts_of(facts, *result.focus, set_aside);
    for (const Finding& finding : result.findings) {
      if (checkers.at(index(finding.violation)).is_shown_by(focus, end.ending))
        result.focus_violations.push_back(finding.violation);
    }
  }
  return result;
}

}  // namespace idemsim::harness
