#include "harness/engine/judge/judge.hpp"

#include <algorithm>

namespace idemsim::harness {
namespace {

enum class Whereabouts : std::uint8_t { never_arrived, passed, still_to_come };

std::vector<Whereabouts> locate(const World& world, const Circumstances& circumstances,
                                const kafka::Log& log, const Committed& committed) {
  std::vector<Whereabouts> all(world.scenario.workload.size());

  const auto mark = [&](Partition partition, Offset offset, Whereabouts where) {
    Whereabouts& known = all[index(log.at(partition, offset).payment)];
    known = std::max(known, where);
  };

  for (int number = 0; number < log.partitions(); ++number) {
    const Partition partition{number};
    // A drained group has read past everything, whatever it committed. A run that was cut short
    // proves no loss.
    Offset passed = committed(partition).value_or(Offset{0});
    if (circumstances.ending == Ending::drained) passed = log.end(partition);
    if (circumstances.ending >= Ending::budget) passed = Offset{0};
    for (Offset offset{0}; offset < log.end(partition); offset = offset + 1) {
      mark(partition, offset, offset < passed ? Whereabouts::passed : Whereabouts::still_to_come);
    }
  }
  for (const auto& [partition, offset] : circumstances.in_progress) {
    mark(partition, offset, Whereabouts::still_to_come);
  }
  for (const Outbox::Entry& entry : world.outbox.pending)
    all[index(entry.payment)] = Whereabouts::still_to_come;
  return all;
}

Fate fate_of(const Ledger::Account& account, Whereabouts where, bool valid) {
  if (account.charges > 1) return Fate::double_charged;
  if (account.charges == 1) return Fate::charged_once;
  if (account.parked) return Fate::parked;
  if (account.dead_letters > 0) return Fate::dead_lettered;
  if (where == Whereabouts::still_to_come) return Fate::stuck;
  return valid ? Fate::lost : Fate::invalid;
}

bool shows(Violation violation, Fate fate, bool rejected, bool stalled) {
  const std::array shown{fate == Fate::double_charged, fate == Fate::lost,
                         stalled && fate == Fate::stuck, rejected};
  return shown.at(index(violation));
}

}  // namespace

RunResult judge(const World& world, const Circumstances& circumstances) {
  return judge(world, circumstances, world.kafka.log(),
               [&world](Partition partition) { return world.kafka.group().committed(partition); });
}

RunResult judge(const World& world, const Circumstances& circumstances, const kafka::Log& log,
                const Committed& committed) {
  RunResult result{.ending = circumstances.ending};
  const bool stalled = result.ending == Ending::deadline || result.ending == Ending::livelock;
  const std::vector<Whereabouts> whereabouts = locate(world, circumstances, log, committed);
  const std::vector<Ledger::Account>& accounts = world.ledger.accounts();

  std::array findings{Finding{Violation::double_charge}, Finding{Violation::lost_order},
                      Finding{Violation::stall}, Finding{Violation::rejected_order}};
  // With no violation to show, the story is that of the order that had the hardest time.
  std::pair<bool, std::uint32_t> most_trouble;
  for (std::uint32_t place = 0; place < accounts.size(); ++place) {
    if (whereabouts[place] == Whereabouts::never_arrived) {
      ++result.unsent;
      continue;
    }
    const PaymentId payment{place};
    const Ledger::Account& account = accounts[place];
    const bool valid = world.scenario.is_valid(payment);
    const Fate fate = fate_of(account, whereabouts[place], valid);
    ++result.orders;
    ++result.fates.at(index(fate));
    result.charges += account.charges;
    result.redeliveries += std::max(account.deliveries, 1U) - 1;

    const std::pair trouble(fate != Fate::charged_once, account.attempts);
    if (!result.focus || trouble > most_trouble) {
      result.focus = payment;
      most_trouble = trouble;
    }
    for (Finding& finding : findings) {
      const Violation violation = finding.violation;
      if (!shows(violation, fate, valid && account.rejected, stalled)) continue;
      // A stall is best told by the record that the others are stuck behind.
      const bool blocks = violation == Violation::stall && finding.first &&
                          account.attempts > accounts[index(*finding.first)].attempts;
      if (finding.orders++ == 0 || blocks)
        finding = {violation, finding.orders, payment, account.charges};
    }
  }

  Finding& duplicates = findings.at(index(Violation::double_charge));
  if (duplicates.orders <= world.scenario.tolerance * result.orders) duplicates.orders = 0;
  std::ranges::copy_if(
      findings, std::back_inserter(result.findings), [stalled](const Finding& finding) {
        return finding.orders > 0 || (stalled && finding.violation == Violation::stall);
      });
  if (!result.findings.empty()) {
    result.verdict = Verdict::violated;
    if (result.findings.front().first) result.focus = result.findings.front().first;
  } else if (circumstances.step_unfired || result.ending >= Ending::budget) {
    result.verdict = Verdict::inconclusive;
  }

  if (circumstances.follow) result.focus = circumstances.follow;
  if (result.focus && whereabouts[index(*result.focus)] != Whereabouts::never_arrived) {
    const Ledger::Account& account = accounts[index(*result.focus)];
    const bool valid = world.scenario.is_valid(*result.focus);
    const Fate fate = fate_of(account, whereabouts[index(*result.focus)], valid);
    for (const Finding& finding : result.findings) {
      if (shows(finding.violation, fate, valid && account.rejected, stalled)) {
        result.focus_violations.push_back(finding.violation);
      }
    }
  }

  result.lag = world.environment.meter.lag;
  return result;
}

}  // namespace idemsim::harness
