#include "harness/engine/judge/judge.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>
#include <vector>

#include "harness/engine/judge/checker.hpp"

namespace idemsim::harness {
namespace {

// How far an order's records have come. If it has several, the last of these that fits one counts.
enum class RecordState : std::uint8_t { never_arrived, passed_by_the_group, still_to_come };

// The offset below which the group will never read this partition again.
Offset passed_up_to(Partition partition, Ending ending, const kafka::Log& log,
                    const CommittedOffsets& committed) {
  // A run that was cut short proves no loss.
  if (was_cut_short(ending)) return Offset{0};
  // A drained group has read past every record, whatever it has committed.
  if (ending == Ending::drained) return log.end(partition);
  return committed(partition).value_or(Offset{0});
}

void mark_records(const kafka::Log& log, kafka::Isolation isolation,
                  const CommittedOffsets& committed, Ending ending,
                  std::vector<RecordState>& states) {
  for (int number = 0; number < log.partitions(); ++number) {
    const Partition partition{number};
    const Offset passed = passed_up_to(partition, ending, log, committed);
    for (Offset offset{0}; offset < log.end(partition); offset = offset + 1) {
      if (log.is_hidden(partition, offset, isolation)) continue;
      RecordState& known = states[index(log.at(partition, offset).payment)];
      known = std::max(
          known, offset < passed ? RecordState::passed_by_the_group : RecordState::still_to_come);
    }
  }
}

// Which payments a person is going to look at, because the payment or a cancellation of it is
// parked or dead-lettered. Nothing counts as missing for such an order. It is indexed by payment.
using SetAside = std::vector<bool>;

SetAside orders_set_aside(const World& world) {
  const Workload& workload = world.scenario.workload;
  SetAside set_aside(workload.size());
  for (std::uint32_t number = 0; number < workload.size(); ++number) {
    const Ledger::Account& account = world.ledger.accounts()[number];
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
bool is_owed_something(const World& world, PaymentId record, const SetAside& set_aside) {
  const Scenario& scenario = world.scenario;
  const PaymentId payment = scenario.workload.payment_of(record);
  if (set_aside[index(payment)]) return false;
  const Ledger::Account& paid = world.ledger.accounts()[index(payment)];
  if (!scenario.workload.is_a_cancellation(record))
    return scenario.is_to_be_charged(record) && !paid.cancelled;
  return scenario.charge == ChargeKind::gateway && scenario.is_valid(record) && paid.charges > 0 &&
         paid.refunds == 0 && !paid.charged_since_cancellation;
}

Fate fate_of(const World& world, PaymentId payment, RecordState state, const SetAside& set_aside) {
  const Ledger::Account& account = world.ledger.accounts()[index(payment)];
  if (account.charges > 1) return Fate::double_charged;
  if (account.charges == 1) return Fate::charged_once;
  if (account.parked) return Fate::parked;
  if (account.dead_letters > 0) return Fate::dead_lettered;
  if (state == RecordState::still_to_come) return Fate::stuck;
  if (is_owed_something(world, payment, set_aside)) return Fate::lost;
  return world.scenario.is_valid(payment) ? Fate::no_charge_due : Fate::invalid;
}

// A cancellation whose payment is not in the workload has no charge to be judged against.
std::optional<Surplus> surplus_of(const World& world, PaymentId payment) {
  const Ledger::Account& account = world.ledger.accounts()[index(payment)];
  if (account.charges > 1) return Surplus::charge;
  if (!world.scenario.workload.is_a_payment(payment)) return std::nullopt;
  if (account.refunded_too_often) return Surplus::refund;
  if (account.charged_since_cancellation && account.refunds < account.charges && !account.parked)
    return Surplus::charge_after_cancellation;
  return std::nullopt;
}

// The names of the order's effects that show this violation, which is about too many or too few.
std::vector<std::string> wrong_effects(const World& world, PaymentId payment, Violation violation) {
  std::vector<std::string> names;
  const auto effects = world.ledger.effects();
  for (std::uint32_t number = 0; number < effects.size(); ++number) {
    const std::uint32_t count = world.ledger.count_of(EffectId{number}, payment);
    if ((violation == Violation::repeated_effect && effects[number].is_too_many(count)) ||
        (violation == Violation::missing_effect && effects[number].is_too_few(count)))
      names.push_back(effects[number].name);
  }
  return names;
}

OrderFacts facts_of(const World& world, PaymentId payment, RecordState state,
                    const SetAside& set_aside) {
  OrderFacts facts{.payment = payment,
                   .fate = fate_of(world, payment, state, set_aside),
                   .valid = world.scenario.is_valid(payment),
                   .account = world.ledger.accounts()[index(payment)],
                   .surplus = surplus_of(world, payment)};
  if (world.ledger.effects().empty()) return facts;
  const bool needs_its_effects = state == RecordState::passed_by_the_group &&
                                 world.scenario.workload.is_a_payment(payment) &&
                                 !facts.account.cancelled && !set_aside[index(payment)];
  facts.account.repeats_an_effect =
      !wrong_effects(world, payment, Violation::repeated_effect).empty();
  facts.account.lacks_an_effect =
      needs_its_effects && !wrong_effects(world, payment, Violation::missing_effect).empty();
  return facts;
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

  Finding finding(Violation violation, const World& world, const EndOfRun& end) const {
    if (violation == Violation::broken_invariant)
      return {.violation = violation, .subjects = end.broken_invariants};
    if (violation == Violation::lua_error)
      return {.violation = violation, .subjects = {*end.lua_error}};
    if (!example) return {.violation = violation};
    std::vector<std::string> subjects;
    for (const PaymentId order : first_few) {
      for (std::string& name : wrong_effects(world, order, violation)) {
        if (std::ranges::count(subjects, name) == 0) subjects.push_back(std::move(name));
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

RunResult judge_orders(const World& world, const EndOfRun& end,
                       const std::vector<RecordState>& states) {
  RunResult result{.ending = end.ending, .lag = world.environment.meter.lag};
  const auto checkers = all_checkers();
  const SetAside set_aside = orders_set_aside(world);
  std::array<Evidence, violation_count> evidence;
  std::pair<bool, std::uint32_t> most_trouble;

  for (std::uint32_t number = 0; number < states.size(); ++number) {
    if (states[number] == RecordState::never_arrived) {
      ++result.unsent;
      continue;
    }
    const OrderFacts order = facts_of(world, PaymentId{number}, states[number], set_aside);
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

  const RunFacts run{end.ending, result.orders, world.scenario.tolerance,
                     !end.broken_invariants.empty(), end.lua_error.has_value()};
  for (std::size_t violation = 0; violation < violation_count; ++violation) {
    if (checkers.at(violation).is_violated(evidence.at(violation).orders, run))
      result.findings.push_back(
          evidence.at(violation).finding(static_cast<Violation>(violation), world, end));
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
    const OrderFacts focus =
        facts_of(world, *result.focus, states[index(*result.focus)], set_aside);
    for (const Finding& finding : result.findings) {
      if (checkers.at(index(finding.violation)).is_shown_by(focus, end.ending))
        result.focus_violations.push_back(finding.violation);
    }
  }
  return result;
}

}  // namespace

RunResult judge(const World& world, const EndOfRun& end) {
  std::vector<RecordState> states(world.scenario.workload.size());
  // An election can cut off a record that has arrived, so that it is in no log.
  for (std::size_t order = 0; order < states.size(); ++order) {
    if (world.ledger.accounts()[order].arrived != sim::never)
      states[order] =
          was_cut_short(end.ending) ? RecordState::still_to_come : RecordState::passed_by_the_group;
  }
  for (const auto& subscription : world.kafka.subscriptions()) {
    const auto committed = [&subscription](Partition partition) {
      return subscription->group().committed(partition);
    };
    mark_records(subscription->log(), subscription->settings().consumer.isolation, committed,
                 end.ending, states);
  }
  for (const PaymentId order : end.in_progress) states[index(order)] = RecordState::still_to_come;
  for (const Outbox& outbox : world.outboxes) {
    for (const Outbox::Entry& entry : outbox.pending)
      states[index(entry.payment)] = RecordState::still_to_come;
  }
  return judge_orders(world, end, states);
}

RunResult judge(const World& world, const EndOfRun& end, const kafka::Log& log,
                const CommittedOffsets& committed) {
  std::vector<RecordState> states(world.scenario.workload.size());
  mark_records(log, kafka::Isolation::read_uncommitted, committed, end.ending, states);
  return judge_orders(world, end, states);
}

}  // namespace idemsim::harness
