#include "live/executor/case_verdict.hpp"

#include "harness/engine/judge/judge.hpp"
#include "harness/engine/judge/measure.hpp"

namespace idemsim::live {
namespace {

// Keeps those of the real world's step numbers that are the case's, as the case numbers them.
std::vector<std::uint32_t> own_steps(const std::vector<std::uint32_t>& steps, std::uint32_t first,
                                     std::size_t count) {
  std::vector<std::uint32_t> own;
  for (const std::uint32_t step : steps) {
    if (step >= first && step - first < count) own.push_back(step - first);
  }
  return own;
}

// The case's accounts, as the judge is to see them. It also fills in what `played` says of the
// effects.
std::vector<Ledger::Account> accounts_of(RealWorld& real, PlayedCase& played) {
  std::vector<Ledger::Account> accounts;
  for (std::uint32_t place = 0; place < played.played.scenario.workload.size(); ++place) {
    const PaymentId order{played.first_order + place};
    Ledger::Account& account = accounts.emplace_back(real.world.ledger[order]);
    played.state.charges.push_back(account.charges);
    // A refund is judged as one of the service's effects, and not by the ledger.
    account.refunds = account.charges;
    account.cancelled = real.effects.was_cancelled_in_time(order);
    account.refunded_too_often =
        account.cancelled && std::ranges::any_of(real.effects.all(), [&](const Effect& effect) {
          return effect.name == "refund" && real.effects.count_of(effect, order) > 0;
        });
    for (const ExpectedEffect& output : real.world.ledger.effects()) {
      played.state.outputs.resize(place + 1);
      played.state.outputs.back() += real.effects.records_in(output.topic, order);
    }
    if (!real.plan.service.charge().is_too_many(account.charges))
      account.charges = std::min(account.charges, 1U);
    for (const WrongEffect& wrong : wrong_effects_of(real, order, /*only_missing=*/false))
      played.wrong_effects.push_back({PaymentId{place}, wrong.name, wrong.count});
  }
  return accounts;
}

// Notes how far the case's records in one partition have come, and returns how many of them are
// committed and how many are not.
std::pair<std::int64_t, std::int64_t> mark_records(const TopicObserver& topic,
                                                   kafka::Position first, std::uint32_t first_order,
                                                   harness::Ending ending,
                                                   std::vector<harness::RecordState>& states) {
  std::pair<std::int64_t, std::int64_t> counts;
  for (const auto& [offset, order] :
       topic.between(first.partition, first.offset, topic.end(first.partition))) {
    const std::uint32_t place = static_cast<std::uint32_t>(order) - first_order;
    if (place >= states.size()) continue;
    const bool is_committed = offset < topic.committed_or_zero(first.partition);
    ++(is_committed ? counts.first : counts.second);
    states[place] = std::max(states[place], harness::state_of_a_record(is_committed, ending));
  }
  return counts;
}

}  // namespace

std::vector<WrongEffect> wrong_effects_of(RealWorld& real, PaymentId order, bool only_missing) {
  std::vector<WrongEffect> wrong;
  for (const Effect& effect : real.effects.all()) {
    const std::uint32_t count = real.effects.count_of(effect, order);
    if ((effect.is_too_few(count) && real.effects.is_due(effect, order)) ||
        (!only_missing && effect.is_too_many(count)))
      wrong.push_back({order, effect.name, count});
  }
  return wrong;
}

void judge_case(RealWorld& real, const CaseEnd& end, PlayedCase& played) {
  const harness::Scenario& scenario = played.played.scenario;
  const Effect& charge = real.plan.service.charge();
  const std::vector<Ledger::Account> accounts = accounts_of(real, played);
  harness::Facts facts{.scenario = scenario,
                       .accounts = accounts,
                       .records = std::vector<harness::RecordState>(accounts.size()),
                       .charge_is_optional = !charge.is_too_few(0)};
  for (const auto& [order, name, count] : played.wrong_effects) {
    if (name == charge.name) continue;
    harness::Facts::WrongEffects& wrong = facts.wrong_effects[order];
    (count == 0 ? wrong.missing : wrong.repeated).push_back(name);
  }

  // An effect that could not be counted may be the one that seems to be missing. So, as in a run
  // that was cut short, no order counts as finished.
  const harness::Ending for_the_orders =
      played.state.unjudged.empty() ? end.ending : harness::Ending::interrupted;
  std::int64_t lag = 0;
  for (const TopicObserver& topic : real.observer.topics) {
    if (!real.observer.can_hold_up_orders(topic)) continue;
    const bool is_the_first = &topic == &real.observer.topic;
    for (int number = 0; number < topic.partitions(); ++number) {
      const kafka::Position first{Partition{number},
                                  is_the_first ? end.first_offsets[number] : Offset{0}};
      const auto [committed, uncommitted] =
          mark_records(topic, first, played.first_order, for_the_orders, facts.records);
      lag += uncommitted;
      if (is_the_first)
        played.state.offsets.push_back(topic.committed[number] ? std::optional(Offset{committed})
                                                               : std::nullopt);
    }
  }

  for (std::uint32_t place = 0; place < accounts.size(); ++place) {
    if (accounts[place].arrived == sim::never) continue;
    if (!scenario.workload.is_a_payment(PaymentId{place})) {
      facts.records[place] = harness::RecordState::passed_by_the_group;
    } else if (real.observer.topic.positions_of(PaymentId{played.first_order + place}).empty()) {
      // The record was committed, and then deleted with its topic.
      facts.records[place] = std::max(
          facts.records[place], harness::state_of_a_record(/*is_committed=*/true, for_the_orders));
    }
  }

  harness::RunResult steps;
  real.injector->account_for_steps(real.triggers, steps);
  const std::size_t step_count = scenario.script.size();
  const auto unfired = own_steps(steps.unfired, end.first_step, step_count);
  const auto without_effect = own_steps(steps.without_effect, end.first_step, step_count);
  const bool had_no_effect = step_count > 0 && unfired.size() + without_effect.size() == step_count;

  harness::RunResult& result = played.state.result;
  const harness::Ending ending =
      end.ending == harness::Ending::drained ? for_the_orders : end.ending;
  result = judge(facts, {.ending = ending,
                         .step_unfired = !unfired.empty(),
                         .script_had_no_effect = had_no_effect,
                         .broken_invariants = end.broken_invariants});
  result.unfired = unfired;
  result.without_effect = without_effect;
  result.applicable = steps.applicable || real.plan.service.is_a_file();
  result.no_consumer_left = steps.no_consumer_left;
  result.lag = lag;
  result.metrics = harness::measure_orders(scenario, accounts, std::nullopt);
  for (const Ledger::Account& account : accounts)
    result.metrics.at_end.dead_letters += account.dead_letters;
}

}  // namespace idemsim::live
