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

void copy_accounts(RealWorld& real, PlayedCase& played, Ledger& ledger) {
  const Effect& charge = real.plan.service.charge();
  for (std::uint32_t place = 0; place < ledger.accounts().size(); ++place) {
    const PaymentId order{played.first_order + place};
    Ledger::Account& account = ledger[PaymentId{place}] = real.world.ledger[order];
    played.state.charges.push_back(account.charges);
    for (const ExpectedEffect& output : real.world.ledger.effects()) {
      played.state.outputs.resize(place + 1);
      played.state.outputs.back() += real.effects.records_in(output.topic, order);
    }
    if (!charge.is_too_many(account.charges)) account.charges = std::min(account.charges, 1U);
    for (WrongEffect& wrong : wrong_effects_of(real, order, /*only_missing=*/false)) {
      wrong.order = PaymentId{place};
      if (wrong.name != charge.name)
        (wrong.count == 0 ? account.lacks_an_effect : account.repeats_an_effect) = true;
      played.wrong_effects.push_back(std::move(wrong));
    }
  }
}

std::vector<std::pair<const TopicObserver*, Partition>> partitions_read_by_the_service(
    const TrafficObserver& observer) {
  std::vector<std::pair<const TopicObserver*, Partition>> partitions;
  for (const TopicObserver& topic : observer.topics) {
    for (int number = 0; observer.can_hold_up_orders(topic) && number < topic.partitions();
         ++number)
      partitions.emplace_back(&topic, Partition{number});
  }
  return partitions;
}

}  // namespace

std::vector<WrongEffect> wrong_effects_of(RealWorld& real, PaymentId order, bool only_missing) {
  std::vector<WrongEffect> wrong;
  for (const Effect& effect : real.effects.all()) {
    const std::uint32_t count = real.effects.count_of(effect, order);
    if (effect.is_too_few(count) || (!only_missing && effect.is_too_many(count)))
      wrong.push_back({order, effect.name, count});
  }
  return wrong;
}

// The judge looks at a whole world, so it is given one that holds this case alone.
void judge_case(RealWorld& real, const CaseEnd& end, PlayedCase& played) {
  harness::Scenario scenario = played.played.scenario;
  // The accounts already say which effects are wrong, including those of the output topics.
  scenario.topics.clear();
  scenario.effects.clear();
  database::Storage storage;
  harness::TriggerMatcher unused_triggers(scenario.script, nullptr);
  harness::World own(scenario, unused_triggers, storage, nullptr);
  copy_accounts(real, played, own.ledger);

  // The partitions of the other topics follow those of the first topic, in one log.
  const int partitions = scenario.kafka.partitions;
  const auto all_partitions = partitions_read_by_the_service(real.observer);
  kafka::Log log(static_cast<int>(all_partitions.size()));
  std::vector<std::optional<Offset>> committed;
  std::int64_t lag = 0;
  for (int number = 0; number < log.partitions(); ++number) {
    const TopicObserver& topic = *all_partitions[number].first;
    const Partition partition = all_partitions[number].second;
    const Partition in_log{number};
    const Offset first = number < partitions ? end.first_offsets[number] : Offset{0};
    Offset passed{0};
    for (const auto& [offset, order] : topic.between(partition, first, topic.end(partition))) {
      const PaymentId own_order{static_cast<std::uint32_t>(order) - played.first_order};
      if (index(own_order) >= scenario.workload.size()) continue;
      log.append(in_log, {own_order});
      if (offset < topic.committed_or_zero(partition)) passed = log.end(in_log);
    }
    lag += log.end(in_log) - passed;
    committed.push_back(topic.committed[index(partition)] ? std::optional(passed) : std::nullopt);
  }
  played.state.offsets.assign(committed.begin(), committed.begin() + partitions);

  harness::RunResult steps;
  real.injector->account_for_steps(real.triggers, steps);
  const std::size_t step_count = scenario.script.size();
  const auto unfired = own_steps(steps.unfired, end.first_step, step_count);
  const auto without_effect = own_steps(steps.without_effect, end.first_step, step_count);
  const bool had_no_effect = step_count > 0 && unfired.size() + without_effect.size() == step_count;

  harness::RunResult& result = played.state.result;
  result = judge(own, {end.ending, !unfired.empty(), had_no_effect}, log,
                 [&committed](Partition partition) { return committed[index(partition)]; });
  // An effect that could not be counted may be the one that seems to be missing.
  const bool is_unjudged = !played.state.unjudged.empty();
  if (is_unjudged) result.doubt = harness::Doubt::cut_short;
  std::erase_if(result.findings, [&](const harness::Finding& finding) {
    if (finding.violation == Violation::missing_effect) return is_unjudged;
    return finding.violation == Violation::lost_order &&
           (is_unjudged || !real.plan.service.charge().is_too_few(0));
  });
  if (result.findings.empty())
    result.verdict = result.doubt ? Verdict::inconclusive : Verdict::safe;
  if (is_unjudged && result.findings.empty()) result.ending = harness::Ending::interrupted;
  result.unfired = unfired;
  result.without_effect = without_effect;
  result.applicable = steps.applicable || real.plan.service.is_a_file();
  result.no_consumer_left = steps.no_consumer_left;
  result.lag = lag;
  result.metrics = measure(own, real.world.now(), std::nullopt);
  for (const Ledger::Account& account : own.ledger.accounts())
    result.metrics.at_end.dead_letters += account.dead_letters;
}

}  // namespace idemsim::live
