#include "harness/engine/judge/judge.hpp"

#include <algorithm>
#include <array>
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

std::vector<RecordState> record_states(const World& world, const EndOfRun& end,
                                       const kafka::Log& log, const CommittedOffsets& committed) {
  std::vector<RecordState> all(world.scenario.workload.size());
  const auto mark = [&](Partition partition, Offset offset, RecordState state) {
    RecordState& known = all[index(log.at(partition, offset).payment)];
    known = std::max(known, state);
  };
  for (int number = 0; number < log.partitions(); ++number) {
    const Partition partition{number};
    const Offset passed = passed_up_to(partition, end.ending, log, committed);
    for (Offset offset{0}; offset < log.end(partition); offset = offset + 1) {
      mark(partition, offset,
           offset < passed ? RecordState::passed_by_the_group : RecordState::still_to_come);
    }
  }
  for (const auto& [partition, offset] : end.in_progress)
    mark(partition, offset, RecordState::still_to_come);
  for (const Outbox::Entry& entry : world.outbox.pending)
    all[index(entry.payment)] = RecordState::still_to_come;
  return all;
}

Fate fate_of(const Ledger::Account& account, RecordState state, bool valid) {
  if (account.charges > 1) return Fate::double_charged;
  if (account.charges == 1) return Fate::charged_once;
  if (account.parked) return Fate::parked;
  if (account.dead_letters > 0) return Fate::dead_lettered;
  if (state == RecordState::still_to_come) return Fate::stuck;
  return valid ? Fate::lost : Fate::invalid;
}

OrderFacts facts_of(const World& world, PaymentId payment, RecordState state) {
  const Ledger::Account& account = world.ledger.accounts()[index(payment)];
  const bool valid = world.scenario.is_valid(payment);
  return {.payment = payment,
          .fate = fate_of(account, state, valid),
          .valid = valid,
          .account = account};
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

  Finding finding(Violation violation) const {
    if (!example) return {.violation = violation};
    return {.violation = violation,
            .orders = orders,
            .first = example->payment,
            .first_charges = example->account.charges,
            .examples = first_few};
  }
};

// With no violation to show, a report tells the story of the order that had the most trouble.
std::pair<bool, std::uint32_t> trouble_of(const OrderFacts& order) {
  return {order.fate != Fate::charged_once, order.account.attempts};
}

std::optional<Doubt> doubt_about(const EndOfRun& end, std::uint32_t valid_orders) {
  if (was_cut_short(end.ending)) return Doubt::cut_short;
  if (end.step_unfired) return Doubt::step_unfired;
  if (valid_orders == 0) return Doubt::no_valid_order;
  if (end.script_had_no_effect) return Doubt::script_had_no_effect;
  return std::nullopt;
}

}  // namespace

RunResult judge(const World& world, const EndOfRun& end) {
  return judge(world, end, world.kafka.log(),
               [&world](Partition partition) { return world.kafka.group().committed(partition); });
}

RunResult judge(const World& world, const EndOfRun& end, const kafka::Log& log,
                const CommittedOffsets& committed) {
  RunResult result{.ending = end.ending, .lag = world.environment.meter.lag};
  const std::vector<RecordState> states = record_states(world, end, log, committed);
  const auto checkers = all_checkers();
  std::array<Evidence, violation_count> evidence;
  std::pair<bool, std::uint32_t> most_trouble;

  for (std::uint32_t number = 0; number < states.size(); ++number) {
    if (states[number] == RecordState::never_arrived) {
      ++result.unsent;
      continue;
    }
    const OrderFacts order = facts_of(world, PaymentId{number}, states[number]);
    ++result.orders;
    ++result.fates.at(index(order.fate));
    if (order.valid) {
      ++result.valid_orders;
      if (order.account.parked || order.account.dead_letters > 0) ++result.valid_orders_set_aside;
    }
    result.charges += order.account.charges;
    result.redeliveries += std::max(order.account.deliveries, 1U) - 1;
    if (!result.focus || trouble_of(order) > most_trouble) {
      result.focus = order.payment;
      most_trouble = trouble_of(order);
    }
    for (std::size_t violation = 0; violation < violation_count; ++violation) {
      const Checker& checker = checkers.at(violation);
      if (checker.is_shown_by(order, end.ending)) evidence.at(violation).add(order, checker);
    }
  }

  const RunFacts run{end.ending, result.orders, world.scenario.tolerance};
  for (std::size_t violation = 0; violation < violation_count; ++violation) {
    if (checkers.at(violation).is_violated(evidence.at(violation).orders, run))
      result.findings.push_back(evidence.at(violation).finding(static_cast<Violation>(violation)));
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
    const OrderFacts focus = facts_of(world, *result.focus, states[index(*result.focus)]);
    for (const Finding& finding : result.findings) {
      if (checkers.at(index(finding.violation)).is_shown_by(focus, end.ending))
        result.focus_violations.push_back(finding.violation);
    }
  }
  return result;
}

}  // namespace idemsim::harness
